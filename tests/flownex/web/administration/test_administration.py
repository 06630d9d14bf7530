import re
from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone
from django.utils.html import escape, strip_tags

from agents.models import Profile
from agents.profiles import ROLE_TOOLS, ensure_profiles
from graphs.changes import changing
from graphs.limits.budgets import Limits, tenant_limits
from graphs.models import Attempt, Claim, DailySpend, Decision, Price
from graphs.workers import roster
from tenants.models import User
from tenants.scope import tenant_scope
from tests.flownex.web.stuck import paused_request
from tests.flownex.web.visiting import HOSTILE
from tests.graphs.reports.stored import store_node, store_task

pytestmark = pytest.mark.usefixtures("scoped")

AGENTS, HEALTH = "/t/acme/agents/", "/t/acme/health/"
SPARE = {"name": "spare", "role": "researcher", "max_steps": "20", "max_rework": "0", "priority": "-1"}


def cells(client, name):
    row = re.search(rf'id="profile-{name}".*?</tr>', client.get(AGENTS).text, re.DOTALL)[0]
    return [strip_tags(cell).strip() for cell in re.findall(r"<td.*?</td>", row, re.DOTALL)]


def rest(name):
    ensure_profiles()
    Profile.objects.filter(name=name).update(strikes=3, open_until=timezone.now() + timedelta(hours=1))


def test_a_profile_shows_its_record_and_its_breaker(administrator, case):
    start = timezone.now()
    Attempt.objects.update(started_at=start, finished_at=start + timedelta(seconds=75))
    rest("researcher")
    for claim, before in zip(Claim.objects.all(), ("rejected", "pending", "verified"), strict=False):
        Decision.objects.create(claim=claim, verdict_before=before, verdict="verified")
    with changing(case.task.pk) as change:
        for type in ("tool_denied", "tool_denied", "tool_call"):
            change.record(type, "sql", agent="researcher")

    row = cells(administrator, "researcher")
    assert row[4].startswith("Resting")
    assert row[-4:] == ["50%2/4", "1", "2", "1 min 15 s"]
    assert cells(administrator, "planner")[-4:] == ["–", "0", "0", "–"]


def test_a_profile_is_added_and_made_a_backup(administrator):
    administrator.post(AGENTS + "profiles/new/", SPARE | {"model": HOSTILE, "timeout_seconds": "1,200"})
    spare, first = Profile.objects.get(name="spare"), Profile.objects.get(name="researcher")
    assert spare.tools is None
    row = ["spare", "Researcher", escape(HOSTILE), "–", "In service", "-1", "20 min", "20", "0"]
    assert cells(administrator, "spare")[:9] == row

    rest("researcher")
    administrator.post(f"{AGENTS}profiles/{first.pk}/", SPARE | {"role": "planner", "backup": spare.pk})
    assert cells(administrator, "researcher")[1:5] == ["Researcher", "–", "spare", "In service"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "planner"}, "already has that name"),
        ({"name": "备用"}, "Latin letters"),
        ({"max_steps": "0"}, "greater than or equal to 1"),
        ({"timeout_seconds": "ten"}, "whole number"),
        ({"priority": "9" * 30}, "less than or equal"),
    ],
)
def test_a_bad_profile_is_refused_and_kept(administrator, change, message):
    page = administrator.post(AGENTS + "profiles/new/", SPARE | change | {"model": "stronger"}).text

    assert message in page
    for value in (*change.values(), "stronger"):
        assert f'value="{value}"' in page
    assert Profile.objects.count() == len(ROLE_TOOLS)


def test_a_backup_is_of_the_same_role_and_tenant(administrator, outsider):
    ensure_profiles()
    with tenant_scope(outsider.tenant_id):
        ensure_profiles()
        foreign = Profile.objects.get(name="researcher")

    for backup in (foreign, Profile.objects.get(name="planner")):
        assert administrator.post(AGENTS + "profiles/new/", SPARE | {"backup": backup.pk}).status_code == 400
    assert administrator.get(f"{AGENTS}profiles/{foreign.pk}/").status_code == 404


def test_a_model_in_use_asks_for_its_price_until_it_has_one(administrator, settings):
    settings.FLOWNEX_MODEL = "vendor/big"
    assert "No price yet" in administrator.get(AGENTS).text

    for bad in ("0,150", "-1", "NaN", "1e99", "0.00001"):
        page = administrator.post(AGENTS + "price/", {"model": "vendor/big", "input": bad, "output": "1"})
        assert (page.status_code, f'value="{bad}"' in page.text) == (400, True)
    typed = {"model": "vendor/big", "input": "0.15", "output": "1,000.5"}
    assert "No price yet" not in administrator.post(AGENTS + "price/", typed, follow=True).text
    stored = Price.objects.values_list("input", "cached_input", "output").get()
    assert stored == (Decimal("0.15"), Decimal("0.15"), Decimal("1000.5"))
    assert 'value="1,000.5"' in administrator.get(AGENTS + "price/?model=vendor/big").text


def test_budgets_are_set_shown_with_what_is_spent_and_lifted(administrator):
    DailySpend.objects.create(day=timezone.now().date(), tokens=1_500, cost="2.5")
    administrator.post(AGENTS + "task-budget/", {"max_tokens": "200,000", "max_seconds": "600"})
    page = administrator.post(AGENTS + "month-budget/", {"max_cost": "40"}, follow=True).text

    assert tenant_limits("task") == Limits(max_tokens=200_000, max_seconds=600)
    assert "2.50</strong> of 40.00" in page
    assert administrator.post(AGENTS + "month-budget/", {"max_cost": "lots"}).status_code == 400
    assert tenant_limits("month") == Limits(max_cost=40)
    administrator.post(AGENTS + "month-budget/", {"max_cost": ""})
    assert tenant_limits("month") == Limits()


def test_a_cap_on_cost_warns_of_a_model_with_no_price(administrator, settings):
    settings.FLOWNEX_MODEL = "big"

    def warned(**caps):
        return "Add a price for big." in administrator.post(AGENTS + "task-budget/", caps, follow=True).text

    assert (warned(max_tokens="5"), warned(max_cost="5")) == (False, True)
    administrator.post(AGENTS + "price/", {"model": "big", "input": "1", "output": "2"})
    assert not warned(max_cost="5")


def test_health_shows_the_queue_the_breakers_and_the_alerts(administrator, owner):
    rest("planner")
    paused_request(owner, "model", goal=HOSTILE)
    task = store_task(status="dispatched", goal="A goal that waits")
    with changing(task.pk) as change:
        change.move_node(store_node(task, "costs", status="pending"), "ready")

    page = administrator.get(HEALTH).text
    for text in ("No worker is running", escape(HOSTILE), "A goal that waits", "after 3 failures in a row"):
        assert text in page


def test_the_chart_draws_each_day_to_scale(administrator):
    today = timezone.now().date()
    for back, tokens in ((0, 400), (2, 100), (30, 9_000)):
        DailySpend.objects.create(day=today - timedelta(days=back), tokens=tokens)

    page = administrator.get(HEALTH).text
    bars = re.findall(r'<rect x="(\d+)" y="(\d+)" width="8" height="(\d+)"><title>', page)
    assert bars == [("270", "75", "25"), ("290", "0", "100")]
    assert "<strong>500</strong>" in page


def test_only_the_instances_admin_sees_hosts_and_other_tenants(administrator, admin, outsider, settings):
    settings.FLOWNEX_WORKERS = 1
    roster.register()
    with tenant_scope(outsider.tenant_id):
        task = paused_request(outsider, "model", goal="SECRET", problem="SECRET").task
        DailySpend.objects.create(day=timezone.now().date(), tokens=7_654)
    wide = [roster.worker_name(), "MB are free", str(task.pk), "7,654"]

    def shown(query):
        page = administrator.get(HEALTH + query).text
        assert "SECRET" not in page
        return [text for text in wide if text in page]

    assert shown("?scope=instance") == []
    User.objects.filter(pk=admin.user_id).update(is_instance_admin=True)
    assert shown("") == wide[:2]
    assert shown("?scope=instance") == wide


def test_a_failing_service_is_named_to_every_admin(administrator, settings):
    settings.FLOWNEX_MIN_FREE_MB = 10**12

    page = administrator.get(HEALTH).text
    assert "The disk is full" in page
    assert "MB are free" not in page
