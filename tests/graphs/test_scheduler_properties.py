"""Random graphs under random failures, lost leases and people's actions, one move at a time."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta
from random import Random

import pytest
from django.utils import timezone

from agents.failures import Conflict, Failure, Interrupted, ModelDown, TimedOut, TooLittleEvidence
from agents.models import Profile
from agents.protocol import Heading, Plan, Review, Rework, SubTask, Work
from agents.runner import AGENTS
from agfs import spaces
from audit import log
from graphs.attempts import run_attempt
from graphs.control import cancel_task, resume_task, retry_node, skip_node
from graphs.dag import reachable
from graphs.models import Attempt, HelpRequest, TaskEdge, TaskNode
from graphs.recovery import Remedy
from graphs.scheduler import claim_next, claim_within
from graphs.workers.sweeper import sweep
from tenants.refusal import Refusal
from tests.support.tasks import check_replay, events, finish, start, statuses

TROUBLES = (Failure, TimedOut, TooLittleEvidence, Conflict, ModelDown, Interrupted)
MOVES = 90


class Game:
    def __init__(self, seed):
        self.random, self.leases, self.trouble = Random(seed), [], 0.3
        keys = [f"n{number}" for number in range(self.random.randint(1, 7))]
        self.subtasks = [
            SubTask(
                key=key,
                role="researcher",
                title=key,
                intent="",
                critical=self.random.random() < 0.4,
                depends_on=[other for other in keys[:place] if self.random.random() < 0.4],
            )
            for place, key in enumerate(keys)
        ]
        self.task = start()
        Profile.objects.update(max_rework=3)

    def agent(self, desk):
        assignment, keys = desk.assignment, [subtask.key for subtask in self.subtasks]
        if self.random.random() < self.trouble:
            raise self.random.choice(TROUBLES)("Staged.")
        if assignment.receiver == "planner":
            fields = {"playbook": assignment.playbooks[0].name, "title": "Game", "acceptance": ()}
            outline = [Heading(title="All", subtasks=keys)]
            return Work(plan=Plan(subtasks=self.subtasks, outline=outline, **fields))
        if assignment.receiver == "reviewer":
            sent = [
                Rework(subtask=key, reason="Again.") for key in keys if self.random.random() < self.trouble
            ]
            return Work(review=Review(rework=sent))
        # Each attempt writes something new, so an input from an undone attempt shows in a manifest.
        desk.sandbox.written[f"nodes/{assignment.node_key}/own.txt"] = str(assignment.id)
        return Work()

    def move(self):
        moves = {self.claim: 12, self.run: 14, self.expire: 2, self.change_policy: 3, self.intervene: 3}
        self.random.choices(list(moves), list(moves.values()))[0]()

    def claim(self):
        self.leases += filter(None, [claim_next()])

    def run(self):
        if self.leases:
            lease = self.leases.pop(self.random.randrange(len(self.leases)))
            self.leases += filter(None, [run_attempt(lease, then=claim_within)])

    def expire(self):
        chosen = TaskNode.objects.filter(pk=self.any_node().pk).exclude(lease_until=None)
        chosen.update(lease_until=timezone.now() - timedelta(seconds=1))
        sweep()

    def change_policy(self):
        kinds = ("timeout", "tool_failure", "too_little_evidence", "file_conflict", "rejection")
        policy = {kind: self.random.sample(list(Remedy), self.random.randint(0, 2)) for kind in kinds}
        TaskNode.objects.filter(pk=self.any_node().pk).update(failure_policy=policy)

    def intervene(self):
        on_node = self.random.choice([retry_node, skip_node, None])
        with suppress(Refusal):
            if on_node:
                on_node(node=self.any_node(), actor=None)
            else:
                self.random.choice([cancel_task, resume_task, resume_task])(task=self.task, actor=None)

    def any_node(self):
        return self.random.choice(list(TaskNode.objects.all()))

    def settle(self):
        self.trouble = 0
        while self.leases:
            self.run()
        self.task.refresh_from_db()
        type(self.task).objects.update(outages=0)
        self.task = finish(self.task)


def check_log(task):
    """Replay the events: each node starts after its inputs, and the replay ends in the stored state."""
    check_replay(task)
    log.verify(task, tenant_id=task.tenant_id, task_id=task.pk)
    inputs, state, task_status = {}, {}, "pending"
    for event in events(task):
        node, data = event["node"], event["data"]
        if event["type"] == "node_added":
            inputs[node], state[node] = data["depends_on"], "pending"
        elif event["type"] == "task_status":
            task_status = data["status"]
        elif "status" in data:
            if data["status"] in ("running", "completed"):
                assert {state[other] for other in inputs[node]} <= {"completed", "skipped"}, event
            state[node] = data["status"]
    assert task_status == task.status
    assert state == {str(node.pk): node.status for node in TaskNode.objects.all()}


def check_commits(task):
    passes = Counter(event["data"]["attempt"] for event in events(task, "verification_pass"))
    assert passes == Counter(str(each.pk) for each in Attempt.objects.filter(ending="committed"))
    assert not Attempt.objects.filter(finished_at=None).exists()


def check_files(task):
    """The space holds what the completed nodes made, and each of them rests on just that."""
    nodes = {node.pk: node for node in TaskNode.objects.filter(status="completed")}
    stored = {(file.path, file.digest) for file in spaces.files(task.space_id) if "manifest" not in file.path}
    arrows = list(TaskEdge.objects.values_list("target_id", "source_id"))

    def outputs(ids):
        made = (nodes[each].output_manifest for each in ids if each in nodes)
        return {(file["path"], file["digest"]) for manifest in made for file in manifest}

    assert stored == outputs(nodes)
    for node in nodes.values():
        direct = [source for target, source in arrows if target == node.pk]
        handed = reachable(node.pk, arrows) if node.key in ("review", "report", "final-check") else direct
        assert {(file["path"], file["digest"]) for file in node.input_manifest} == outputs(handed)


@pytest.mark.parametrize("seed", range(12))
def test_whatever_happens_a_task_keeps_its_rules_and_ends_or_says_why(working, monkeypatch, caplog, seed):
    game = Game(seed)
    monkeypatch.setitem(AGENTS, "extractive", dict.fromkeys(AGENTS["extractive"], game.agent))
    monkeypatch.setattr("graphs.attempts.read_sources", lambda lease, journal: [])
    for _ in range(MOVES):
        game.move()
    game.settle()

    task = game.task
    assert not caplog.get_records("call")
    assert task.status in ("completed", "cancelled") or task.problem
    assert task.status != "paused" or HelpRequest.objects.filter(closed_at=None).exists()
    check_log(task), check_commits(task), check_files(task)

    with suppress(Refusal):
        resume_task(task=task, actor=None)
    task = finish(task)
    assert task.status == "completed", statuses(task)
    check_log(task), check_commits(task), check_files(task)
