"""The Replay tab: the graph, claims and files as they stood at one event. And what an attempt was given."""

from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from agfs import spaces
from audit import log
from flownex.web.drawing import draw
from flownex.web.selection import Selection
from flownex.web.visits import Visit, member_page
from graphs.dag import in_order
from graphs.given import given_to
from graphs.models import Attempt, TaskGraph, Verdict
from graphs.replay import state_at
from graphs.states import TaskStatus

LISTED = 30


def replay_tab(task: TaskGraph, at: Selection) -> dict[str, object]:
    seq = min(at.event or task.event_count, task.event_count)
    state = state_at(task, seq)
    rows = {str(node.pk): node for node in task.nodes.only("task", "key", "role", "title")}
    # One change adds several nodes, each in an event of its own, so a later one may not be there yet.
    depends_on = {pk: sorted(node.depends_on & state.nodes.keys()) for pk, node in state.nodes.items()}
    nodes = [rows[pk] for pk in in_order(depends_on)]
    for node in nodes:
        node.status = state.nodes[str(node.pk)].status
    edges = [(rows[source].key, rows[pk].key) for pk, sources in depends_on.items() for source in sources]
    page = Paginator(list(reversed(state.claims)), LISTED).get_page(at.page)
    claims = task.claims.only("task", "ref", "text").in_bulk(list(page))
    event = log.read(tenant_id=task.tenant_id, task_id=task.pk).filter(seq=seq).first()
    files = spaces.files(task.space_id, revision=state.revision)
    return {
        "seq": seq,
        "event": event,
        "event_node": event and rows.get(str(event.node_id)),
        "then": state,
        "then_status": TaskStatus(state.status),
        "drawing": draw(nodes, edges),
        "page": page,
        "claims": [(claims[UUID(pk)], Verdict(state.claims[pk])) for pk in page],
        "file_count": files.count(),
        "files": list(files.order_by("-revision", "path").values_list("path", "revision")[:LISTED]),
    }


@member_page("GET", "HEAD")
def attempt(visit: Visit, task_id: UUID, attempt_id: UUID) -> HttpResponse:
    task = visit.task(task_id)
    found = get_object_or_404(Attempt.objects.select_related("node"), node__task=task, pk=attempt_id)
    return visit.render("task/attempt.html", {"task": task, "attempt": found, "given": given_to(found)})
