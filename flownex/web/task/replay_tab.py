"""The Replay tab: the graph, claims and files as they stood at one event. And what an attempt was given."""

import re
from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from agfs import spaces
from flownex.web.library.collections import PAGE_SIZE, Shelf
from flownex.web.task.drawing import draw
from flownex.web.task.selection import Selection
from flownex.web.visits import Visit, member_page
from graphs.access import visible_versions
from graphs.dag import in_order
from graphs.history.given import given_to
from graphs.history.replay import state_at
from graphs.models import Attempt, TaskGraph, Verdict
from graphs.states import TaskStatus
from knowledge.models import Passage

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
    event = task.events().filter(seq=seq).first()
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
    given = given_to(found)
    places = _places(visit, {passage.id for call in given.calls for passage in call.passages})
    calls = [(call, [(each, places.get(each.id)) for each in call.passages]) for call in given.calls]
    return visit.render("task/attempt.html", {"task": task, "attempt": found, "given": given, "calls": calls})


def _places(visit: Visit, ids: set[str]) -> dict[str, str]:
    """Where each passage can be read in the Library."""
    numbers = [int(each[1:]) for each in ids if re.fullmatch(r"p[0-9]{1,18}", each)]
    rows = Passage.objects.filter(pk__in=numbers, version__in=visible_versions(visit.member))
    return {
        f"p{pk}": visit.url("document", document)
        + Shelf(version=number, page=position // PAGE_SIZE + 1).link()
        + f"#p{position}"
        for pk, document, number, position in rows.values_list(
            "pk", "version__document", "version__number", "position"
        )
    }
