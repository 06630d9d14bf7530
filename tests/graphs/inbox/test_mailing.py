"""Email about what waits and what is done, through a real mail server on loopback."""

import pytest
from django.utils import timezone

from graphs.inbox.assignees import assign_items
from graphs.inbox.items import items_for
from graphs.inbox.mailing import send_notices
from graphs.models import Notice
from graphs.tasks import create_task
from tenants.members import add_member
from tests.flownex.web.accounts.conftest import letters  # noqa: F401
from tests.flownex.web.stuck import failed_request, paused_request
from tests.support.reviewing import approve_until
from tests.support.servers import free_port
from tests.support.tasks import NOTES, finish, upload


@pytest.fixture
def ana(working):
    return add_member(tenant=working, email="ana@example.com", role="analyst")


@pytest.fixture
def sent(letters):  # noqa: F811
    def sent():
        letters.clear()
        send_notices()
        return [(*letter.to, letter.subject, letter.link) for letter in letters]

    return sent


def begin(member, review):
    goal = "Summarise the harbour project.\nBcc: eve@example.com"
    return finish(create_task(creator=member.user, goal=goal, sources=upload({"a.md": NOTES}), review=review))


def test_reviewers_hear_once_of_what_waits_and_the_creator_of_the_end(sent, ana, rita, raj):
    task, title = begin(ana, "each"), "Summarise the harbour project. Bcc: eve@example.com"
    waiting = (f"[FlowNex] Waiting for you: {title}", f"/t/acme/inbox/?task={task.pk}")
    assert (sent(), sent()) == ([("raj@example.com", *waiting), ("rita@example.com", *waiting)], [])

    assign_items(items=items_for(rita)[:1], to=raj, member=rita)
    assert sent() == [("raj@example.com", *waiting)]

    approve_until(rita, task)  # what was settled before the mail went out is not mentioned
    assert sent() == [("ana@example.com", f"[FlowNex] Done: {title}", f"/t/acme/tasks/{task.pk}/")]


def test_a_call_for_help_goes_to_the_creator_and_an_alert_to_the_admins(sent, ana, rita, working):
    add_member(tenant=working, email="admin@example.com", role="admin")
    failed_request(ana)
    assert [letter[0] for letter in sent()] == ["ana@example.com"]
    paused_request(ana, "model")
    assert [letter[0] for letter in sent()] == ["ana@example.com", "admin@example.com"]


def test_a_notice_outlasts_a_mail_server_that_is_away(sent, ana, settings):
    port, settings.EMAIL_PORT = settings.EMAIL_PORT, free_port()
    assert (begin(ana, "none").status, sent()) == ("completed", [])

    settings.EMAIL_PORT = port
    assert sent() == []
    Notice.objects.update(due_at=timezone.now().replace(year=2000))
    assert (len(sent()), Notice.objects.count()) == (1, 0)


def test_with_no_mail_server_nothing_is_kept(ana):
    assert (begin(ana, "none").status, Notice.objects.count()) == ("completed", 0)
