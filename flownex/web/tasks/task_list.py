"""The Tasks page."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from uuid import UUID

from django.core.paginator import Page, Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils.translation import get_language

from flownex.web.addresses import STATES, ListFilter, read_filter
from flownex.web.visits import Visit, member_page
from graphs.access import visible_tasks
from graphs.models import Claim, TaskGraph, TaskNode
from graphs.states import NODE_DONE
from tenants.models import Member

PAGE_SIZE = 20
SHARED_ROWS = 1_000

Version = tuple[UUID, int, str]  # a task, its count of events and its audience: all that changes its row


@member_page("GET", "HEAD")
def tasks(visit: Visit) -> HttpResponse:
    chosen = read_filter(visit.request.GET)
    socket = visit.url("tasks") + "live/" + chosen.link()
    code, page = visit.member.tenant.code, _page(visit.member, chosen)
    context = _context(code, chosen, page, list(_rows(code, list(page)).values()))
    return visit.render("tasks/page.html", {**context, "socket": socket})


class LiveList:
    """One member's open list. Members see different tasks, but share each task's rendered row."""

    def __init__(self, member: Member, chosen: ListFilter) -> None:
        self._member, self._chosen = member, chosen

    def render(self) -> str:
        self._page = _page(self._member, self._chosen)
        return self._show([(task.pk, task.event_count, task.audience) for task in self._page])

    def touch_up(self) -> str:
        """The same tasks as they stand now, without the cost of asking which ones the member may see."""
        tasks = TaskGraph.objects.filter(pk__in=[task.pk for task in self._page]).order_by("-created_at")
        return self._show(list(tasks.values_list("pk", "event_count", "audience")))

    def _show(self, versions: Sequence[Version]) -> str:
        code = self._member.tenant.code
        rows = {version: _shared_row(version, get_language()) for version in versions}
        if missing := {version[0]: version for version, row in rows.items() if not row}:
            for pk, html in _rows(code, list(TaskGraph.objects.filter(pk__in=missing))).items():
                rows[missing[pk]].append(html)
        shown = [row[0] for row in rows.values() if row]
        return render_to_string("tasks/live.html", _context(code, self._chosen, self._page, shown))


@lru_cache(maxsize=SHARED_ROWS)
def _shared_row(version: Version, language: str) -> list[str]:
    """Empty until the first list that needs the row has rendered it."""
    return []


def _page(member: Member, chosen: ListFilter) -> Page[TaskGraph]:
    found = visible_tasks(member).order_by("-created_at")
    for word in chosen.q.split()[:20]:
        found = found.filter(Q(goal__icontains=word) | Q(title__icontains=word))
    if chosen.state:
        found = found.filter(status__in=STATES[chosen.state][1])
    return Paginator(found, PAGE_SIZE).get_page(chosen.page)


def _context(tenant: str, chosen: ListFilter, page: Page[TaskGraph], rows: list[str]) -> dict[str, object]:
    states = [(name, label) for name, (label, _statuses) in STATES.items()]
    return {"tenant": tenant, "at": chosen, "states": states, "page": page, "rows": rows}


def _rows(tenant: str, tasks: list[TaskGraph]) -> dict[UUID, str]:
    nodes = _tally(TaskNode.objects.filter(task__in=tasks), "status")
    claims = _tally(Claim.objects.filter(task__in=tasks, current=True), "verdict")

    def render(task: TaskGraph) -> str:
        progress = {"done": sum(nodes[task.pk][done] for done in NODE_DONE), "total": nodes[task.pk].total()}
        return render_to_string(
            "tasks/row.html", {"tenant": tenant, "task": task, "verdicts": claims[task.pk], **progress}
        )

    return {task.pk: render(task) for task in tasks}


def _tally(rows: QuerySet[TaskNode] | QuerySet[Claim], field: str) -> dict[UUID, Counter[str]]:
    tallies: dict[UUID, Counter[str]] = defaultdict(Counter)
    for task_id, value, count in rows.order_by().values_list("task_id", field).annotate(count=Count("*")):
        tallies[task_id][value] = count
    return tallies
