"""The Agents page: profiles with their records, prices and budgets."""

from collections import defaultdict
from dataclasses import dataclass

from django.conf import settings
from django.db.models import Avg, Count, F, Q
from django.http import HttpResponse

from agents.models import Profile
from agents.profiles import ensure_profiles, terms_of
from flownex.web.amounts import meters
from flownex.web.visits import Visit, admin_page
from graphs.budgets import Amount, spent_this_month, tenant_limits
from graphs.models import Attempt, Budget, Claim, Price, TaskGraph, TaskNode, Verdict

RECENT_TASKS = 200  # keeps a record current, and its cost the same however old the tenant is


@dataclass
class Record:
    claims: int = 0
    verified: int = 0
    seconds: float | None = None  # the mean of its committed attempts


@dataclass(frozen=True)
class Row:
    profile: Profile
    timeout: float
    record: Record


@admin_page("GET", "HEAD")
def agents(visit: Visit) -> HttpResponse:
    ensure_profiles()
    records, prices = _records(), list(Price.objects.order_by("model"))
    profiles = sorted(
        Profile.objects.select_related("backup").order_by("-priority", "pk"),
        key=lambda profile: TaskNode.Role.values.index(profile.role),
    )
    in_use = {settings.FLOWNEX_MODEL, settings.FLOWNEX_JUDGE_MODEL, *(profile.model for profile in profiles)}
    context = {
        "rows": [Row(one, terms_of(one, engine="model").timeout, records[one.name]) for one in profiles],
        "recent_tasks": RECENT_TASKS,
        "default_model": settings.FLOWNEX_MODEL,
        "prices": prices,
        "unpriced": sorted(in_use - {"", *(price.model for price in prices)}),
        "task_caps": meters(Amount(), tenant_limits(Budget.Period.TASK)),
        "month": meters(spent_this_month(), tenant_limits(Budget.Period.MONTH)),
    }
    return visit.render("administration/agents.html", context)


def _records() -> dict[str, Record]:
    """By profile name. Claims that were sent back count too."""
    tasks = list(TaskGraph.objects.order_by("-created_at").values_list("pk", flat=True)[:RECENT_TASKS])
    records: dict[str, Record] = defaultdict(Record)
    judged = Claim.objects.filter(task__in=tasks).exclude(verdict=Verdict.PENDING)
    for name, claims, verified in judged.values_list("attempt__profile").annotate(
        claims=Count("pk"), verified=Count("pk", filter=Q(verdict=Verdict.VERIFIED))
    ):
        records[name] = Record(claims, verified)
    committed = Attempt.objects.filter(node__task__in=tasks, ending=Attempt.Ending.COMMITTED).order_by()
    for name, mean in committed.values_list("profile").annotate(mean=Avg(F("finished_at") - F("started_at"))):
        records[name].seconds = mean and mean.total_seconds()
    return records
