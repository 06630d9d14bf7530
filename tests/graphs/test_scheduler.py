import threading
from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import OperationalError, connections
from django.utils import timezone

from agents.failures import Interrupted
from agents.journal import Call, Result
from graphs.attempts import run_attempt
from graphs.changes import changing
from graphs.control import cancel_task, resume_task, retry_node
from graphs.journal import FencedJournal
from graphs.models import Attempt, Claim, Step, TaskGraph, TaskNode
from graphs.scheduler import claim_next
from graphs.states import IllegalMove
from graphs.workers import worker
from graphs.workers.foreground import run_in_foreground
from graphs.workers.sweeper import sweep
from tenants.members import ensure_tenant
from tenants.refusal import Refusal
from tenants.scope import across_tenants, tenant_scope
from tests.support import model_server as plays
from tests.support.tasks import events, eventually, finish, node, start, statuses

CALL = Call(kind="model", name="planner", summary="", inputs=0)


@pytest.fixture
def workers(model):
    worker.start()
    yield
    model.closing.set()
    worker.stop()


def expire_leases():
    TaskNode.objects.exclude(lease_until=None).update(lease_until=timezone.now() - timedelta(seconds=1))
    sweep()


def hold(model, title):
    """Keep one sub-task's model call waiting until the returned event is set."""
    go = threading.Event()

    def wait(asked):
        while asked.brief["subtask"]["title"] == title and not (go.wait(0.02) or model.closing.is_set()):
            pass

    model.script["researcher"] = wait
    return go


def test_a_node_starts_when_its_own_inputs_are_done_not_its_layer(model, workers):
    def plan(asked):
        reply = plays.plan(asked)
        reply["subtasks"][2]["depends_on"] = ["facts"]
        return reply

    model.script["planner"], go = plan, hold(model, "Risks")
    task = start()
    eventually(lambda: statuses(task).get("meaning") == "completed")
    assert (statuses(task)["risks"], statuses(task)["review"]) == ("running", "pending")
    go.set()
    eventually(lambda: TaskGraph.objects.get().status == "completed")


def test_a_stale_worker_commits_nothing(model):
    task = start()
    run_attempt(claim_next())
    stale = claim_next()
    expire_leases()
    fresh = claim_next()
    assert (fresh.node.pk, fresh.attempt.fence) == (stale.node.pk, 2)
    logged = len(events(task))
    run_attempt(stale)
    assert (len(events(task)), Claim.objects.count()) == (logged, 0)
    run_attempt(fresh)
    assert finish(task).status == "completed"


def test_a_resumed_attempt_repeats_no_stored_call(model, monkeypatch):
    uninterrupted = finish(start()).model_calls
    task, step, seen = start(), FencedJournal.step, set()

    def die_after_each_new_model_call(journal, call, run):
        value = step(journal, call, run)
        if call.kind == "model" and (key := str(call.inputs)) not in seen:
            seen.add(key)
            raise Interrupted
        return value

    monkeypatch.setattr(FencedJournal, "step", die_after_each_new_model_call)
    task = finish(task)
    assert (task.status, task.model_calls, len(model.requests)) == (
        "completed",
        uninterrupted,
        2 * uninterrupted,
    )
    assert events(task, "step_replayed")


def test_a_node_that_keeps_killing_its_worker_is_stopped(model):
    task = start()
    while claim_next():
        expire_leases()
    task.refresh_from_db()
    assert (task.status, node(task, "plan").fence) == ("paused", 5)
    assert "stopped 5 times" in task.problem


def test_cancel_frees_the_workers_and_resume_keeps_finished_work(model, workers):
    go, task = hold(model, "Risks"), start()
    eventually(lambda: statuses(task).get("facts") == "completed" and len(model.asked("researcher")) == 2)
    assert cancel_task(task=task, actor=None).status == "cancelled"
    eventually(lambda: not worker._process.pool._alive)
    assert set(statuses(task).values()) == {"completed", "cancelled"}
    go.set()
    resume_task(task=task, actor=None)
    eventually(lambda: TaskGraph.objects.get().status == "completed")
    assert node(task, "facts").attempts.count() == 1


def test_shutdown_hands_nodes_back_at_once(model, workers):
    hold(model, "Risks")
    task = start()
    eventually(lambda: statuses(task).get("facts") == "completed" and len(model.asked("researcher")) == 2)
    worker.stop()
    assert statuses(task)["risks"] == "ready"


def test_a_retry_redoes_only_what_rests_on_the_node(model):
    task = finish(start())
    retry_node(node=node(task, "risks"), actor=None, reason="Look at the supplier.")
    assert finish(task).status == "completed"
    assert {each.key: each.fence for each in task.nodes.all()} == {
        "plan": 1, "facts": 1, "risks": 2, "meaning": 2, "review": 2, "report": 2, "final-check": 2,
    }  # fmt: skip
    assert model.asked("researcher")[-1].brief["feedback"] == ["Look at the supplier."]
    assert task.reports.count() == 2
    with pytest.raises(Refusal, match="plan is already in use"):
        retry_node(node=node(task, "plan"), actor=None)


def test_an_illegal_move_changes_nothing(model):
    task = start()
    with pytest.raises(IllegalMove), changing(task.pk) as change:
        change.move_node(node(task, "plan"), "completed")
    assert statuses(task) == {"plan": "ready"}


def test_a_busy_tenant_does_not_starve_another(model):
    for _ in range(3):
        start()
    with tenant_scope(ensure_tenant(code="late").pk):
        late = start()
    assert [claim_next().task.pk == late.pk for _ in range(3)] == [False, True, False]


def test_a_foreground_run_and_other_workers_keep_to_their_own_tasks(model):
    mine, theirs = start(reserved=True), start()
    assert run_in_foreground(mine).status == "completed"
    assert statuses(theirs) == {"plan": "ready"}
    start(reserved=True)
    assert claim_next().task == theirs
    assert claim_next() is None


def test_tenants_take_turns_even_on_one_thread(model):
    for code in ("first", "second", "third"):
        with tenant_scope(ensure_tenant(code=code).pk):
            start()
    worker.Worker().work()
    turns = list(across_tenants(Attempt).order_by("started_at").values_list("tenant_id", flat=True))
    assert len(set(turns[:3])) == 3
    assert turns == turns[:3] * 7


def test_no_transaction_or_pooled_connection_is_held_across_a_model_call(model):
    database, held = connections["default"], []
    pooled = database.vendor == "postgresql"
    model.script["*"] = lambda asked: held.append(
        (pooled and database.connection) or database.in_atomic_block
    )
    assert finish(start()).status == "completed"
    assert set(held) == {False}


def test_a_worker_that_has_lost_its_node_pays_for_no_call(model):
    start()
    stale = claim_next()
    expire_leases()
    with pytest.raises(Interrupted):
        FencedJournal(stale).step(CALL, lambda: pytest.fail("The call was made."))


@pytest.mark.parametrize("committed", [False, True])
def test_a_reply_outlasts_a_lost_connection_and_is_charged_once(model, monkeypatch, committed):
    task, store = start(), FencedJournal._store

    def lose_connection(*arguments):
        monkeypatch.undo()
        if committed:
            store(*arguments)
        raise OperationalError

    monkeypatch.setattr(FencedJournal, "_store", lose_connection)
    assert FencedJournal(claim_next()).step(CALL, lambda: Result("paid")) == "paid"
    task.refresh_from_db()
    assert (task.model_calls, Step.objects.count()) == (1, 1)


def test_a_node_that_gets_further_between_crashes_is_not_stopped(model):
    task = start()
    for number in range(7):
        FencedJournal(claim_next()).step(replace(CALL, inputs=number), lambda: Result("paid"))
        expire_leases()
    assert finish(task).status == "completed"
