"""Rolling upgrades, proved with a second protocol version that exists only here."""

from datetime import timedelta

import pytest
from django.utils import timezone

from agents import versions
from graphs.models import Attempt, WorkerProcess
from graphs.workers import roster
from tests.support.tasks import GOAL, finish, start, statuses

SENT = []


def rename(old, new):
    return lambda wire: {new if name == old else name: value for name, value in wire.items()}


def write_second(wire):
    SENT.append(rename("work", "result")(rename("goal", "objective")(wire)))
    return SENT[-1]


FIRST = versions.CODECS[1]
SECOND = versions.Codec(
    write_second, lambda wire: rename("result", "work")(rename("objective", "goal")(wire))
)
OLD, NEW, NEWEST = {1: FIRST}, {1: FIRST, 2: SECOND}, {2: SECOND}


@pytest.fixture
def release(model, monkeypatch):
    """Makes this process play another release."""
    SENT.clear()

    def become(codecs):
        monkeypatch.setattr(versions, "CODECS", codecs)
        roster.register()

    return become


@pytest.mark.parametrize(
    ("server", "worker", "agreed"), [(NEW, OLD, 1), (OLD, NEW, 1), (NEW, NEW, 2), (NEW, NEWEST, 2)]
)
def test_the_newest_version_that_both_sides_know_is_used(model, release, server, worker, agreed):
    release(server)
    task = start()
    release(worker)
    assert roster.why_unserved(task) == ""
    assert finish(task).status == "completed"
    assert set(Attempt.objects.values_list("protocol_version", flat=True)) == {agreed}
    assert (
        any("objective" in wire for wire in SENT) == any("result" in wire for wire in SENT) == (agreed == 2)
    )
    assert model.asked("planner")[0].brief["goal"] == GOAL


def test_with_no_version_in_common_the_task_waits_and_says_why(release):
    release(NEWEST)
    task = start()
    release(OLD)
    assert statuses(finish(task)) == {"plan": "ready"}
    assert "protocol (version 2)" in roster.why_unserved(task)
    release(NEW)
    assert finish(task).status == "completed"


def test_a_worker_takes_only_its_roles(model, settings):
    settings.FLOWNEX_WORKER_ROLES = ["planner", "researcher"]
    roster.register()
    task = finish(start())
    assert (statuses(task)["facts"], statuses(task)["meaning"]) == ("completed", "ready")
    assert "role reasoner" in roster.why_unserved(task)


def test_a_silent_worker_is_presumed_dead(model):
    roster.register()
    WorkerProcess.objects.update(seen_at=timezone.now() - timedelta(minutes=1))
    assert "No worker is running" in roster.why_unserved(start())
