import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.html import escape

from agents.models import Profile
from agents.profiles import ensure_profiles
from graphs.limits.budgets import Limits, set_tenant_limits
from graphs.models import DailySpend, HelpRequest, TaskGraph
from graphs.scheduler import claim_next
from graphs.workers import roster
from tests.flownex.web.stuck import failed_request, paused_request
from tests.flownex.web.visiting import HOSTILE, signed_in
from tests.support.tasks import add_backup, statuses

pytestmark = pytest.mark.usefixtures("scoped")

INBOX = "/t/acme/inbox/"


def action(client, name):
    """Where the Inbox's first form of that name posts."""
    return re.search(rf'(?:action|href)="([^"]*/{name}/\?request=[^"]*)"', client.get(INBOX).text)[1]


def banner(client, task):
    found = re.search(r'id="banner".*?id="tab-', client.get(f"/t/acme/tasks/{task.pk}/").text, re.DOTALL)
    return found[0] if found else ""


def test_an_item_says_why_it_is_here_and_what_it_blocks(analyst, owner):
    assert "Nothing is waiting for you" in analyst.get(INBOX).text
    failed_request(owner, title=HOSTILE, problem=HOSTILE)

    page = analyst.get(INBOX).text
    for text in (f"“{escape(HOSTILE)}” has failed", "Blocks 1 other node", "Write it up"):
        assert text in page
    assert "<img src=x" not in page
    assert "Costs" not in page
    assert '<b class="count">1</b>' in analyst.get("/t/acme/").text


def test_alerts_stand_first_and_more_items_take_no_more_queries(administrator, owner):
    def visit(query=""):
        with CaptureQueriesContext(connection) as queries:
            return administrator.get(INBOX + query).text, len(queries)

    failed_request(owner)
    _page, few = visit()
    for _pair in range(10):
        failed_request(owner)
        paused_request(owner, "budget")
    paused_request(owner, "model")

    page, many = visit()
    assert many == few
    assert re.findall(r'class="card item( alert)?"', page) == [" alert"] + [""] * 19
    assert visit("?page=2")[0].count("<article") == 2


def test_a_retry_takes_its_reason_and_another_profile_to_the_next_attempt(analyst, owner):
    ensure_profiles()
    add_backup("researcher")
    failed_request(owner)
    assert '<option value="spare">' in analyst.get(INBOX).text

    page = analyst.post(
        action(analyst, "retry"), {"reason": "Try the annex.", "profile": "spare"}, follow=True
    )
    assert "Nothing is waiting for you" in page.text
    lease = claim_next()
    assert (lease.profile.name, lease.node.feedback) == ("spare", ["Try the annex."])


@pytest.mark.parametrize(
    ("profile", "message"),
    [("spare", "is resting"), ("planner", "no such profile"), ("research\0er", "no such profile")],
)
def test_a_profile_that_would_not_get_the_node_is_refused(analyst, owner, profile, message):
    ensure_profiles()
    add_backup("researcher")
    Profile.objects.filter(name="spare").update(open_until=timezone.now() + timedelta(hours=1))
    request = failed_request(owner)

    page = analyst.post(action(analyst, "retry"), {"reason": "Try the annex.", "profile": profile}).text
    assert message in page
    assert "Try the annex.</textarea>" in page
    assert statuses(request.task)["rivals"] == "failed"


def test_skip_is_offered_only_where_the_task_can_do_without(analyst, owner):
    failed_request(owner, critical=True)
    assert "/skip/" not in analyst.get(INBOX).text

    request = failed_request(owner)
    analyst.post(action(analyst, "skip"))
    assert statuses(request.task) == {"costs": "completed", "rivals": "skipped", "report": "ready"}


def test_an_inbox_left_open_does_not_undo_a_colleagues_decision(analyst, owner, teammate):
    request, reviewer = failed_request(owner), signed_in(teammate)
    retry = action(analyst, "retry")
    reviewer.post(action(reviewer, "skip"))

    assert "already settled" in analyst.post(retry, follow=True).text
    assert statuses(request.task)["rivals"] == "skipped"


def test_a_reviewer_who_settles_a_private_task_is_led_to_the_inbox(owner, teammate):
    request = paused_request(owner, "model", audience="private")

    assert signed_in(teammate).post(f"/t/acme/tasks/{request.task_id}/resume/").url == INBOX


def test_a_colleague_cannot_cancel_a_task(owner, teammate):
    request = failed_request(owner)

    page = signed_in(teammate).post(f"/t/acme/tasks/{request.task_id}/cancel/", follow=True)
    assert "creator or an admin" in page.text
    assert TaskGraph.objects.get().status == "paused"


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("900", "already used up"),
        ("1,000", "caps that it has now"),
        ("1,5", "whole number"),
        ("-1", "greater"),
    ],
)
def test_a_cap_that_would_not_help_is_refused_and_kept(analyst, owner, typed, message):
    paused_request(owner, "budget", max_tokens=1_000, input_tokens=950)

    page = analyst.post(action(analyst, "budget"), {"max_tokens": typed}).text
    assert message in page
    assert f'value="{typed}"' in page
    assert TaskGraph.objects.get().status == "paused"


def test_raising_a_budget_resumes_the_task_and_its_header_shows_the_new_cap(analyst, owner):
    estimate = {"model_calls": 9, "tokens": 8_000, "verification_tokens": 1, "cost": "0.25", "seconds": 90}
    task = paused_request(
        owner, "budget", max_tokens=1_000, max_seconds=9, input_tokens=950, estimate=estimate
    ).task

    analyst.post(action(analyst, "budget"), {"max_tokens": "50,000", "max_cost": "1.5"})
    task.refresh_from_db()
    assert (task.status, task.max_tokens, task.max_cost, task.max_seconds) == (
        "dispatched",
        50_000,
        1.5,
        None,
    )
    assert not HelpRequest.objects.filter(closed_at=None)
    page = analyst.get(f"/t/acme/tasks/{task.pk}/").text
    for text in ("950</strong> of 50,000", "estimate 8,000", "0.00</strong> of 1.50", "estimate 1 min 30 s"):
        assert text in page


def test_the_months_budget_resumes_its_tasks_once_it_has_room(administrator, analyst, admin, owner):
    set_tenant_limits(period="month", limits=Limits(max_tokens=100), actor=admin.user)
    DailySpend.objects.create(day=timezone.now().date(), tokens=150)
    for reason in ("month_budget", "month_budget", "budget"):
        paused_request(owner, reason)
    url = action(administrator, "month-budget")
    assert "month-budget" not in analyst.get(INBOX).text
    assert "2 tasks wait for it" in administrator.get(url).text

    administrator.post(url, {"max_tokens": "120"})
    assert TaskGraph.objects.filter(status="paused").count() == 3
    assert "2 tasks were resumed" in administrator.post(url, {"max_tokens": "900"}, follow=True).text
    assert TaskGraph.objects.get(status="paused").pause_reason == "budget"


def test_a_task_that_waited_for_its_model_is_resumed(administrator, owner):
    paused_request(owner, "model")

    assert "The task was resumed." in administrator.post(action(administrator, "resume"), follow=True).text
    assert TaskGraph.objects.get().status == "dispatched"


@pytest.mark.parametrize(
    ("reason", "step"),
    [
        ("outage", 'tried again by itself at <time datetime="2040-01-01'),
        ("disk", "has made room"),
        ("model", "Resume once they have put it right"),
        ("month_budget", "raise the month’s budget"),
        ("budget", '/budget/">Raise the budget'),
    ],
)
def test_the_banner_gives_each_pause_its_next_step(analyst, owner, reason, step):
    task = paused_request(owner, reason, resume_at="2040-01-01T00:00Z").task

    assert step in banner(analyst, task)


def test_the_banner_says_when_no_worker_fits(analyst, owner, settings):
    task = paused_request(owner, "model").task
    analyst.post(action(analyst, "resume"))
    assert "No worker is running" in banner(analyst, task)

    settings.FLOWNEX_WORKERS, settings.FLOWNEX_WORKER_ROLES = 1, ["planner"]
    roster.register()
    assert "takes the role researcher" in banner(analyst, task)
    settings.FLOWNEX_WORKER_ROLES = []
    roster.register()
    assert banner(analyst, task) == ""
