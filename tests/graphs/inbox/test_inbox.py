import pytest

from agfs.disk import DiskFull
from graphs.control import cancel_task
from graphs.inbox.help import alert_admins, open_requests
from graphs.tasks import create_task
from tenants.members import add_member
from tests.support.model_server import Text
from tests.support.tasks import GOAL, NOTES, events, finish, start, upload


@pytest.fixture
def join(working):
    return lambda name, role: add_member(tenant=working, email=f"{name}@example.com", role=role)


def stuck(model, member):
    model.script["planner"] = lambda asked: Text("nonsense")
    return finish(create_task(creator=member.user, goal=GOAL, sources=upload({"notes.md": NOTES})))


def test_a_request_reaches_its_analyst_and_the_reviewers_until_it_is_closed(model, join):
    members = [join("owner", "analyst"), join("other", "analyst"), join("teammate", "reviewer")]
    task = stuck(model, members[0])
    assert [open_requests(member).count() for member in members] == [1, 0, 1]
    assert not events(task, "admin_alerted")
    cancel_task(task=task, actor=None)
    assert not open_requests(members[0]).exists()


def test_when_the_only_person_who_could_answer_leaves_an_admin_is_alerted_once(model, join):
    admin, stays, leaves = join("admin", "admin"), join("stays", "analyst"), join("leaves", "analyst")
    attended, orphaned = stuck(model, stays), stuck(model, leaves)
    leaves.delete()
    alert_admins()
    alert_admins()
    assert [len(events(task, "admin_alerted")) for task in (attended, orphaned)] == [0, 1]
    assert [request.task for request in open_requests(admin)] == [orphaned, attended]


def test_a_nearly_full_disk_refuses_uploads_and_pauses_work_until_there_is_room(model, settings):
    task = start()
    settings.FLOWNEX_MIN_FREE_MB = 10**12
    with pytest.raises(DiskFull):
        upload({"more.md": "More."})
    assert finish(task).pause_reason == "disk"
    settings.FLOWNEX_MIN_FREE_MB = 0
    assert finish(task).status == "completed"
    assert not events(task, "node_failure")
