"""What the inspector shows of a node or a citation. Each is looked up within the task, and nowhere else."""

from uuid import UUID

from django.db.models import Sum

from agents.protocol import Handoff, Review
from agfs import spaces
from audit.models import Event
from flownex.web.excerpts import result_rows
from flownex.web.task.tabs import current_claims
from graphs import control
from graphs.history.call_details import call_details
from graphs.models import Citation, Claim, Sentence, Step, TaskGraph, TaskNode

LISTED = 50
_ACTIVITY = (
    "tool_call",
    "tool_denied",
    "model_call",
    "step_replayed",
    "node_failure",
    "remedy",
    "rework",
    "repair_started",
    "work_kept",
)


def node_inspector(task: TaskGraph, key: str) -> dict[str, object] | None:
    node = TaskNode.objects.filter(task=task, key=key).first()
    if node is None:
        return None
    files = list(spaces.files(task.space_id).filter(path__startswith=f"{node.folder}/"))
    named = {file.path.removeprefix(f"{node.folder}/"): file for file in files}
    handoff, review = named.get("handoff.json"), named.get("review.json")
    events = task.events().filter(node_id=node.pk, type__in=_ACTIVITY)
    return {
        "node": node,
        "attempts": list(node.attempts.all()),
        "handoff": handoff and Handoff.model_validate_json(spaces.read(handoff)),
        "receivers": list(TaskNode.objects.filter(incoming__source=node).only("key", "title")),
        "review": review and Review.model_validate_json(spaces.read(review)),
        "activity": _with_details(list(events.reverse()[:LISTED])[::-1]),
        "claims": list(current_claims(task).filter(node=node)[:LISTED]),
        "files": list(named.items()),
        "tokens": Step.objects.filter(node=node).aggregate(
            read=Sum("input_tokens"), written=Sum("output_tokens")
        ),
        "can_retry": control.can_retry(task, node),
        "can_roll_back": control.can_roll_back(task, node),
        "can_skip": control.can_skip(task, node),
    }


def citation_inspector(
    task: TaskGraph, citation_id: UUID, sentence_id: UUID | None
) -> dict[str, object] | None:
    citations = Citation.objects.filter(claim__task=task).select_related("version__document")
    citation = citations.select_related("claim__node", "passage").filter(pk=citation_id).first()
    if citation is None:
        return None
    claim = citation.claim
    sentence = Sentence.objects.filter(pk=sentence_id, claims=claim).first() if sentence_id else None
    others = citations.filter(claim__sentences=sentence) if sentence else citations.filter(claim=claim)
    return {
        "citation": citation,
        "claim": claim,
        "sentence": sentence,
        "passage": _around(citation.quote, citation.passage.text) if citation.passage else None,
        "rows": result_rows(citation),
        "premises": list(Claim.objects.filter(consequences=claim).order_by("node__position", "position")),
        "others": list(others.exclude(pk=citation.pk).defer("result")[:LISTED]),
    }


def _with_details(events: list[Event]) -> list[tuple[Event, str]]:
    details = call_details(events)
    return [(event, details.get(event.pk, "")) for event in events]


def _around(quote: str, text: str) -> tuple[str, str, str]:
    return text.partition(quote) if quote else (text, "", "")
