from datetime import timedelta

import pytest
from django.utils import timezone

from agents.models import Profile
from graphs.models import Attempt
from tests.support import model_server as plays
from tests.support.model_server import Text
from tests.support.tasks import add_backup, events, finish, start


def loop(asked):
    return {"calls": [{"tool": "search", "arguments": {"query": "again"}}]}


def mostly_false(asked):
    false = [{"text": f"Lie {n}.", "quotes": [{"passage": "p0", "text": "none"}]} for n in range(9)]
    return {"claims": plays.research(asked)["claims"] + false}


def profiles_used(task):
    return set(
        Attempt.objects.filter(node__task=task, node__role="researcher").values_list("profile", flat=True)
    )


def trip(model, misbehave):
    model.script["researcher"] = lambda asked: misbehave(asked) if asked.body["model"] == "scripted" else None
    task = start()
    add_backup("researcher")
    tasks = [finish(task), finish(start())]
    assert [event["summary"] for task in tasks for event in events(task, "breaker_opened")] == ["researcher"]


def end_the_rest():
    Profile.objects.exclude(open_until=None).update(open_until=timezone.now() - timedelta(seconds=1))


@pytest.mark.parametrize("misbehave", [loop, mostly_false, lambda asked: Text("nonsense")])
def test_a_profile_that_keeps_going_wrong_loses_its_work_to_its_backup(model, misbehave):
    trip(model, misbehave)
    assert profiles_used(finish(start())) == {"spare"}


def test_it_is_tried_again_later_and_rests_longer_if_it_still_fails(model):
    trip(model, loop)
    end_the_rest()
    assert profiles_used(finish(start())) == {"researcher", "spare"}
    assert Profile.objects.get(name="researcher").open_until > timezone.now() + timedelta(seconds=61)

    end_the_rest()
    del model.script["researcher"]
    task = finish(start())
    assert (profiles_used(task), len(events(task, "breaker_closed"))) == ({"researcher"}, 1)


def test_with_no_backup_the_work_still_gets_done(model):
    task = start()
    Profile.objects.update(strikes=3, open_until=timezone.now() + timedelta(hours=1))
    assert finish(task).status == "completed"
