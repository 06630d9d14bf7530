"""A Researcher with three rounds, and a Reasoner on a `streams` edge.

The stand-in model runs whatever is ready before it answers a round, so the overlap is the same every time.
"""

from datetime import timedelta

import pytest
from django.utils import timezone

from graphs import control
from graphs.models import Batch, Claim, TaskEdge, TaskNode
from graphs.workers.sweeper import sweep
from graphs.workers.worker import Worker
from tenants.members import add_member
from tenants.scope import tenant_scope
from tests.support.model_server import Raw, Text, judge, plan
from tests.support.tasks import events, finish, node, report_text, start, statuses

FACTS = {
    "cranes": "Twelve cranes will be replaced before the winter.",
    "steel": "The steel supplier has confirmed no date.",
    "permits": "Two permits are still outstanding.",
}
FILES = {f"{word}.md": text for word, text in FACTS.items()}
CLAIMS = [f"On record: {text}" for text in FACTS.values()]
CONCLUSIONS = [f"It follows that: {claim}" for claim in CLAIMS]


def two_layers(asked):
    subtasks = [
        {"key": "facts", "role": "researcher", "title": "Facts", "intent": "Find", "queries": ["cranes"]},
        {"key": "meaning", "role": "reasoner", "title": "Meaning", "intent": "Why", "depends_on": ["facts"]},
    ]
    outline = [{"title": "All", "subtasks": ["facts", "meaning"]}]
    return plan(asked) | {"subtasks": subtasks, "outline": outline}


class Scene:
    """`before[n]` may act, or answer, in the Researcher's place in its round n, once."""

    def __init__(self, model, tenant):
        self.model, self.tenant, self.before, self.prefix = model, tenant, {}, "On record: "
        self.busy = ()  # the rounds in which no thread is free for the Reasoner
        self.seen = []  # the nodes' states as each round is answered
        model.script |= {"planner": two_layers, "researcher": self.research}

    def start(self, **options):
        self.task = start(files=FILES, **options)
        return self.task

    def research(self, asked):
        number = len(asked.brief["calls_made"])
        with tenant_scope(self.tenant.pk):
            if number not in self.busy:
                Worker(task_id=self.task.pk).work()
            self.seen.append((statuses(self.task)["facts"], len(self.model.asked("reasoner"))))
            if answer := self.before.pop(number, lambda: None)():
                return answer
        quotes = [{"passage": item["passage"], "text": item["text"]} for item in asked.material]
        return {
            "claims": [{"text": self.prefix + quote["text"], "quotes": [quote]} for quote in quotes],
            "calls": [{"tool": "search", "arguments": {"query": word}} for word in list(FACTS)[number:][:1]],
        }

    def shown(self):
        """What each of the Reasoner's requests held."""
        return [[item["text"] for item in asked.material] for asked in self.model.asked("reasoner")]

    def current(self, key):
        return list(Claim.objects.filter(node__key=key, current=True).order_by("position"))

    def conclusions(self):
        claims = self.current("meaning")
        assert all(premise.current for claim in claims for premise in claim.premises.all())
        assert not Batch.objects.exists()
        return [claim.text for claim in claims if claim.verdict == "verified"]


@pytest.fixture
def scene(model, working):
    return Scene(model, working)


def test_each_batch_is_an_assignment_begun_during_the_research_and_a_last_one_merges_them(scene, model):
    task = finish(scene.start())

    assert TaskEdge.objects.get(target__key="meaning").kind == "streams"
    assert scene.seen == [("running", 0), ("running", 1), ("running", 2)]
    assert scene.shown() == [*([claim] for claim in CLAIMS), CLAIMS]
    assert [attempt.ending for attempt in node(task, "meaning").attempts.all()] == ["committed"] * 4
    assert scene.conclusions() == CONCLUSIONS
    assert [claim.premises.get().text for claim in scene.current("meaning")] == CLAIMS
    assert task.status == "completed" and CONCLUSIONS[2] in report_text(task)
    assert len(events(task, "batch_handed_over")) == len(events(task, "batch_taken")) == 3
    judged = [item["claim"] for asked in model.asked("judge")[:3] for item in asked.material]
    assert judged == CLAIMS


@pytest.mark.parametrize("busy", [(3,), (2, 3)])
def test_a_reasoner_that_the_research_has_outrun_still_takes_each_batch_by_itself(scene, busy):
    scene.busy = busy
    assert (finish(scene.start()).status, scene.conclusions()) == ("completed", CONCLUSIONS)
    assert scene.shown() == [*([claim] for claim in CLAIMS), CLAIMS]


def test_only_verified_claims_are_handed_over(scene, model):
    model.script["judge"] = lambda asked: (
        {"rulings": [{"id": 1, "verdict": "contradicted"}]}
        if asked.material[0]["claim"] == CLAIMS[0]
        else judge(asked)
    )
    finish(scene.start())
    assert scene.shown() == [[CLAIMS[1]], [CLAIMS[2]], CLAIMS[1:]]


def test_the_merge_keeps_what_it_names_and_adds_what_spans_batches(scene, model):
    across = {"text": "Both the steel and the permits are unsettled.", "premises": ["facts.2", "facts.3"]}
    merge = {"keep": ["d3", "d3", "d9"], "claims": [across]}
    model.script["reasoner"] = lambda asked: merge if "drafts" in asked.brief else None
    finish(scene.start())
    assert scene.conclusions() == [CONCLUSIONS[2], across["text"]]


@pytest.mark.parametrize("review", ["each", "final", "one node"])
def test_under_human_review_the_edge_acts_as_requires(scene, working, review):
    add_member(tenant=working, email="reviewer@example.com", role="reviewer")
    scene.start(review="none" if review == "one node" else review)
    if review == "one node":
        scene.before[1] = lambda: not TaskNode.objects.filter(key="facts").update(needs_review=True)
    finish(scene.task)
    assert scene.shown() == ([CLAIMS] if review == "final" else [])
    assert not events(scene.task, "batch_handed_over")


def test_after_a_crash_no_batch_is_handed_over_or_reasoned_on_twice(scene):
    def crash():
        TaskNode.objects.filter(key="facts").update(lease_until=timezone.now() - timedelta(minutes=1))
        sweep(task_id=scene.task.pk)

    scene.before[3] = crash
    task = finish(scene.start())
    assert len(events(task, "lease_expired")) == 1
    assert scene.shown() == [*([claim] for claim in CLAIMS), CLAIMS]
    assert (task.status, scene.conclusions()) == ("completed", CONCLUSIONS)


def test_an_outage_in_a_batch_pauses_the_task_and_loses_nothing(scene, model):
    model.script["reasoner"] = lambda asked: Raw(503) if len(model.asked("reasoner")) == 2 else None
    assert (finish(scene.start()).status, scene.conclusions()) == ("completed", CONCLUSIONS)


def test_nothing_drawn_from_a_failed_attempt_survives_its_retry(scene):
    def fail():
        scene.prefix = "Afresh: "
        return Raw(400)

    scene.before[3] = fail
    task = finish(scene.start())
    assert scene.shown()[:2] == [[CLAIMS[0]], [CLAIMS[1]]]
    assert scene.conclusions() == [f"It follows that: Afresh: {text}" for text in FACTS.values()]
    assert "On record" not in report_text(task)


def test_a_draft_goes_if_its_premise_does_not_reach_the_ledger(scene, model):
    """As when a person rejects it, which the batch cannot know."""

    def reword():
        first = Batch.objects.earliest("pk")
        first.findings[0]["text"] = "Words that the ledger never had."
        first.save()

    scene.before[3] = reword
    finish(scene.start())
    assert scene.conclusions() == CONCLUSIONS[1:]


def test_a_skipped_source_leaves_no_conclusion(scene):
    def give_up():
        TaskNode.objects.filter(key="facts").update(failure_policy={"tool_failure": ["skip"]})
        return Raw(400)

    scene.before[3] = give_up
    task = finish(scene.start())
    assert (len(scene.shown()), statuses(task)["facts"]) == (2, "skipped")
    assert (task.status, scene.conclusions()) == ("completed", [])


def test_a_batch_that_the_model_botches_costs_the_node_nothing(scene, model):
    model.script["reasoner"] = lambda asked: Text("no") if asked.material[-1]["text"] == CLAIMS[0] else None
    task = finish(scene.start())
    assert (task.status, events(task, "remedy")) == ("completed", [])
    assert scene.shown()[-1] == CLAIMS and scene.conclusions() == CONCLUSIONS[1:]


def test_a_cancelled_stream_resumes(scene):
    scene.before[3] = lambda: not control.cancel_task(task=scene.task, actor=None)
    task = finish(scene.start())
    assert task.status == "cancelled"
    control.resume_task(task=task, actor=None)
    assert (finish(task).status, scene.conclusions()) == ("completed", CONCLUSIONS)
    assert len(scene.shown()) == 4


@pytest.mark.parametrize("by", ["person", "reviewer"])
def test_a_source_that_is_sent_back_takes_its_conclusions_with_it(scene, model, by):
    def send_back(asked):
        scene.prefix = "Afresh: "
        return {
            "rework": [{"subtask": "facts", "reason": "Again."}] if len(model.asked("reviewer")) == 1 else []
        }

    if by == "reviewer":
        model.script["reviewer"] = send_back
    task = finish(scene.start())
    if by == "person":
        scene.prefix = "Afresh: "
        control.roll_back_node(node=node(task, "facts"), actor=None, reason="Again.")
        task = finish(task)
    assert task.status == "completed" and "On record" not in report_text(task)
    assert scene.conclusions() == [f"It follows that: Afresh: {FACTS['cranes']}"]


def test_research_that_comes_in_one_piece_is_read_in_one_piece(model):
    task = finish(start())
    assert TaskEdge.objects.filter(kind="streams").count() == 2
    assert (task.status, len(model.asked("reasoner"))) == ("completed", 1)
    assert not (events(task, "batch_handed_over") or Batch.objects.exists())
