"""Each kind of failure, and each remedy, forced."""

import threading
from dataclasses import replace

import pytest
from django.utils import timezone

from agents.models import Profile
from agents.tools import TOOLS
from agfs import spaces
from graphs.attempts import run_attempt
from graphs.control import resume_task, retry_node, skip_node
from graphs.models import Claim, HelpRequest, TaskNode
from graphs.scheduler import claim_next
from graphs.workers.foreground import run_in_foreground
from tenants.refusal import Refusal
from tests.support.model_server import Raw, Text
from tests.support.tasks import add_backup, events, finish, node, remedies, start, statuses


def planned():
    task = start()
    run_attempt(claim_next())
    return task


def spoil(model, reply, *, title="Risks", times=1_000):
    """One sub-task gets `reply` for its first requests."""
    left = iter(range(times))
    model.script["researcher"] = lambda asked: (
        reply if asked.brief["subtask"]["title"] == title and next(left, None) is not None else None
    )


def failures(task):
    return [event["data"]["kind"] for event in events(task, "node_failure")]


def test_a_retry_backs_off_and_does_not_replay_the_bad_replies(model, settings):
    settings.FLOWNEX_BACKOFF_SECONDS = 30
    spoil(model, Text("nonsense"), times=3)
    task = finish(start())
    assert (failures(task), remedies(task)) == (["tool_failure"], ["retry"])
    assert node(task, "risks").ready_at > timezone.now()
    assert statuses(task)["facts"] == "completed"
    TaskNode.objects.update(ready_at=None)
    assert finish(task).status == "completed"
    assert statuses(task)["risks"] == "completed"


def test_work_goes_to_the_backup_profile_and_its_model(model):
    task = start()
    add_backup("planner")
    model.script["planner"] = lambda asked: Text("nonsense") if asked.body["model"] == "scripted" else None
    assert finish(task).status == "completed"
    assert remedies(task) == ["retry", "switch_profile"]
    assert node(task, "plan").attempts.last().profile == "spare"


def test_a_timeout_is_retried_and_then_given_less_context(model, settings):
    task = planned()
    settings.FLOWNEX_MODEL_TIMEOUT = 1.5
    Profile.objects.update(timeout_seconds=600)
    TaskNode.objects.update(failure_policy={"timeout": ["less_context"]})

    def slow_unless_short(asked):
        if asked.brief["subtask"]["title"] == "Risks" and asked.body["max_tokens"] == 8_000:
            model.closing.wait()

    model.script["researcher"] = slow_unless_short
    assert finish(task).status == "completed"
    assert (failures(task), remedies(task)) == (["timeout"], ["less_context"])


def test_a_deadline_holds_against_a_tool_that_never_returns(model, monkeypatch):
    search, unstuck, first = TOOLS["search"], threading.Event(), threading.Lock()

    def run(arguments, access):
        if first.acquire(blocking=False):
            unstuck.wait()
        return search.run(arguments, access)

    monkeypatch.setitem(TOOLS, "search", replace(search, run=run, timeout=2))
    task = run_in_foreground(start(reserved=True), watch=lambda task: task.ended and unstuck.set())
    assert task.status == "completed"
    assert "The tool search passed its deadline" in events(task, "node_failure")[0]["summary"]


def test_a_profiles_deadline_ends_a_model_call(model):
    task = start(reserved=True)
    Profile.objects.filter(role="planner").update(timeout_seconds=1)
    TaskNode.objects.update(failure_policy={"timeout": []})
    model.delay = 600
    task = run_in_foreground(task)
    assert task.status == "failed"
    assert "The profile planner passed its deadline of 1 s" in task.problem


def test_too_little_evidence_ends_in_a_skip_that_the_report_names(model):
    spoil(model, {"claims": [{"text": "Made up.", "quotes": [{"passage": "p999999", "text": "made up"}]}]})
    task = finish(start())
    assert (failures(task), remedies(task)) == (["too_little_evidence"] * 2, ["retry", "skip"])
    assert "no passage of this task" in model.asked("researcher")[-1].brief["feedback"][0]
    assert task.status == "completed"
    assert [gap["title"] for gap in task.reports.get().missing] == ["Risks"]


def test_a_file_conflict_rolls_back_and_overwrites_nothing_silently(model):
    task, lease = planned(), claim_next()
    spaces.commit(
        base=task.root_checkpoint, author="other", files=[spaces.stage("nodes/facts/claims.json", b"[]")]
    )
    run_attempt(lease)
    assert (failures(task), remedies(task)) == (["file_conflict"], ["roll_back"])
    assert spaces.read(spaces.files(task.space_id).get(path="nodes/facts/claims.json")) == b"[]"
    assert not Claim.objects.exists()
    assert finish(task).status == "completed"


def test_an_outcome_for_outdated_inputs_is_refused(model):
    task, lease = planned(), claim_next()
    TaskNode.objects.filter(key="facts").update(intent="Something else")
    run_attempt(lease)
    assert "inputs changed" in events(task, "node_failure")[0]["summary"]
    assert not Claim.objects.exists()


def test_the_reviewer_sends_work_back_as_often_as_the_profile_allows(model):
    rework = [
        {"subtask": key, "reason": "Name the supplier."} for key in ("risks", "meaning", "plan", "ghost")
    ]
    model.script["reviewer"] = lambda asked: {"rework": rework}
    task = finish(start())
    assert task.status == "completed"
    assert (failures(task), remedies(task)) == (["rejection"] * 2, ["roll_back"] * 2)
    assert [node(task, key).fence for key in ("facts", "risks", "meaning", "review")] == [1, 2, 2, 2]
    assert "Name the supplier." in model.asked("researcher")[-1].brief["feedback"][0]
    assert {(claim.attempt.fence, claim.current) for claim in node(task, "risks").claims.all()} == {
        (1, False),
        (2, True),
    }
    assert len(events(task, "rollback")) == 2


def test_a_failed_merge_ends_by_asking_a_person(model):
    model.script["synthesizer"] = lambda asked: {
        "paragraphs": [{"sentences": [{"text": "x", "claims": ["no.1"]}]}]
    }
    task = finish(start())
    assert (set(failures(task)), remedies(task)) == ({"failed_merge"}, ["retry", "less_context", "ask"])
    assert (task.status, task.pause_reason) == ("paused", "person")
    with pytest.raises(Refusal, match="cannot do without"):
        skip_node(node=node(task, "report"), actor=None)

    del model.script["synthesizer"]
    retry_node(node=node(task, "report"), actor=None)
    assert finish(task).status == "completed"
    assert HelpRequest.objects.get().closed_at


def test_a_branch_that_waits_for_a_person_does_not_stop_the_others(model):
    task = planned()
    TaskNode.objects.update(failure_policy={"tool_failure": ["ask"]})
    spoil(model, Text("nonsense"), title="Facts")
    assert finish(task).pause_reason == "person"
    assert [statuses(task)[key] for key in ("facts", "risks", "meaning")] == [
        "failed",
        "completed",
        "pending",
    ]
    assert run_in_foreground(task).status == "completed"
    assert statuses(task)["facts"] == "skipped"


def test_an_outage_pauses_the_task_and_it_resumes_by_itself(model):
    model.script["*"] = lambda asked: Raw(503, {"error": {"message": "overloaded"}})
    task = finish(start())
    assert "is failing (HTTP 503)" in events(task, "task_status")[0]["summary"]
    del model.script["*"]
    task = finish(task)
    assert (task.status, task.problem, failures(task)) == ("completed", "", [])


def test_a_refused_key_pauses_the_task_until_it_is_resumed(model):
    model.script["*"] = lambda asked: Raw(401, {"error": {"message": "bad key"}})
    task = finish(start())
    assert (task.status, task.resume_at, len(model.requests)) == ("paused", None, 1)
    del model.script["*"]
    resume_task(task=task, actor=None)
    assert finish(task).status == "completed"


def test_two_nodes_that_are_sent_back_each_get_their_own_remedy(model):
    task = planned()
    TaskNode.objects.filter(key="risks").update(failure_policy={"rejection": ["skip"]})
    rework = [{"subtask": key, "reason": "Name the supplier."} for key in ("facts", "risks")]
    model.script["reviewer"] = lambda asked: {"rework": rework}
    assert finish(task).status == "completed"
    assert remedies(task) == ["roll_back", "skip"]


def test_the_reviewer_waits_for_a_node_that_is_redone_behind_a_skipped_one(model):
    task = planned()
    TaskNode.objects.filter(key="meaning").update(failure_policy={"rejection": ["skip"]})
    rework = [{"subtask": key, "reason": "Name the supplier."} for key in ("facts", "meaning")]
    model.script["reviewer"] = lambda asked: {"rework": rework}
    while statuses(task)["meaning"] != "skipped":
        run_attempt(claim_next())
    assert (statuses(task)["facts"], statuses(task)["review"]) == ("ready", "stale")
    assert finish(task).status == "completed"
