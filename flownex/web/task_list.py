"""The Tasks page."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse

from flownex.web.selection import STATES, ListFilter, read_filter
from flownex.web.visits import Visit, member_page
from graphs.access import visible_tasks
from graphs.models import Claim, TaskGraph, TaskNode
from graphs.states import NODE_DONE
from tenants.models import Member

PAGE_SIZE = 20


@dataclass(frozen=True)
class Row:
    task: TaskGraph
    done: int
    total: int
    verdicts: Counter[str]


@member_page("GET", "HEAD")
def tasks(visit: Visit) -> HttpResponse:
    chosen = read_filter(visit.request.GET)
    socket = visit.url("tasks") + "live/" + chosen.link()
    return visit.render("tasks/page.html", {**list_context(visit.member, chosen), "socket": socket})


def list_context(member: Member, chosen: ListFilter) -> dict[str, object]:
    found = visible_tasks(member).order_by("-created_at")
    for word in chosen.q.split()[:20]:
        found = found.filter(Q(goal__icontains=word) | Q(title__icontains=word))
    if chosen.state:
        found = found.filter(status__in=STATES[chosen.state][1])
    page = Paginator(found, PAGE_SIZE).get_page(chosen.page)
    shown = list(page)
    nodes = _tally(TaskNode.objects.filter(task__in=shown), "status")
    claims = _tally(Claim.objects.filter(task__in=shown, current=True), "verdict")
    return {
        "tenant": member.tenant.code,
        "at": chosen,
        "states": [(name, label) for name, (label, _statuses) in STATES.items()],
        "page": page,
        "rows": [
            Row(
                task, sum(nodes[task.pk][done] for done in NODE_DONE), nodes[task.pk].total(), claims[task.pk]
            )
            for task in shown
        ],
    }


def _tally(rows: QuerySet[TaskNode] | QuerySet[Claim], field: str) -> dict[UUID, Counter[str]]:
    tallies: dict[UUID, Counter[str]] = defaultdict(Counter)
    for task_id, value, count in rows.order_by().values_list("task_id", field).annotate(count=Count("*")):
        tallies[task_id][value] = count
    return tallies
