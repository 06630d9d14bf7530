"""How each profile has done lately: its verified share, overturned verdicts, denials and time."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Avg, Count, F, Q

from audit.models import Event
from graphs.models import Attempt, Claim, Decision, TaskGraph, Verdict
from tenants.scope import current_tenant_id

RECENT_TASKS = 200  # keeps a record current, and its cost the same however old the tenant is


@dataclass
class Record:
    claims: int = 0
    verified: int = 0
    overturned: int = 0  # verdicts on its claims that a person or the stronger model changed
    denials: int = 0
    seconds: float | None = None  # the mean of its committed attempts


def profile_records() -> dict[str, Record]:
    """By profile name. Claims that were sent back count too."""
    tasks = list(TaskGraph.objects.order_by("-created_at").values_list("pk", flat=True)[:RECENT_TASKS])
    records: dict[str, Record] = defaultdict(Record)
    judged = Claim.objects.filter(task__in=tasks).exclude(verdict=Verdict.PENDING)
    for name, claims, verified in judged.values_list("attempt__profile").annotate(
        claims=Count("pk"), verified=Count("pk", filter=Q(verdict=Verdict.VERIFIED))
    ):
        records[name] = Record(claims, verified)
    changed = Decision.objects.filter(claim__task__in=tasks).exclude(
        Q(verdict_before=F("verdict")) | Q(verdict_before=Verdict.PENDING)
    )
    for name, count in changed.values_list("claim__attempt__profile").annotate(Count("claim", distinct=True)):
        records[name].overturned = count
    denials = Event.objects.filter(tenant_id=current_tenant_id(), task_id__in=tasks, type="tool_denied")
    for denial in denials.only("body").iterator():
        records[denial.content["agent"]].denials += 1
    committed = Attempt.objects.filter(node__task__in=tasks, ending=Attempt.Ending.COMMITTED).order_by()
    for name, mean in committed.values_list("profile").annotate(mean=Avg(F("finished_at") - F("started_at"))):
        records[name].seconds = mean and mean.total_seconds()
    return records
