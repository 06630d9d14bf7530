"""The verified claims that a follow-up may reuse from the earlier tasks of its conversation."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import F, Q

from agents.protocol import DraftClaim, Finding
from agents.verifier import Checked, Evidence, Ruling
from graphs.claims.ledger import evidence_of
from graphs.models import Citation, Claim, Source, TaskGraph, TaskNode, Verdict
from graphs.models.claims import Method
from graphs.states import NodeStatus
from knowledge.models import DocumentVersion

MOST_OFFERED = 600


def earlier_tasks(task: TaskGraph) -> list[UUID]:
    """The task that this one follows, the one before that, and so on. Other branches are not its business."""
    if not task.follows_id:
        return []
    follows = dict(TaskGraph.objects.filter(conversation=task.conversation_id).values_list("pk", "follows"))
    line = [task.follows_id]
    while before := follows[line[-1]]:
        line.append(before)
    return line


def reusable_claims(task: TaskGraph) -> list[Claim]:
    """Those that stand approved and verified, and rest wholly on current documents that this task has too."""
    if not (line := earlier_tasks(task)):
        return []
    claims = Claim.objects.filter(task__in=line)
    refused = Claim.objects.filter(task__in=[task.pk, *line], method=Method.PERSON, verdict=Verdict.REJECTED)
    replaced = DocumentVersion.objects.filter(
        document__versions__status=DocumentVersion.Status.READY, document__versions__number__gt=F("number")
    )
    own = Source.objects.filter(task=task, version__document__purged_at=None).values("version")
    unusable = Citation.objects.filter(claim__task__in=line).filter(
        ~Q(version__in=own) | Q(version__in=replaced.filter(pk__in=own).values("pk"))
    )
    standing = (
        claims.filter(current=True, verdict=Verdict.VERIFIED, node__status=NodeStatus.COMPLETED, origin=None)
        .exclude(pk__in=unusable.values("claim"))
        .exclude(text__in=refused.values("text"))
        .exclude(premises__text__in=refused.values("text"))
        .exclude(sentences__flag__in=["disputed", "overtaken"])  # alone, they would lose their warning
        .order_by("-task__created_at", "node__position", "position")
        .prefetch_related("citations__version__document")
    )
    distinct: dict[str, Claim] = {}
    for claim in standing[:MOST_OFFERED]:
        distinct.setdefault(claim.text, claim)
    return [claim for claim in distinct.values() if claim.citations.all()]


def earlier_findings(task: TaskGraph) -> list[Finding]:
    return [
        Finding.model_validate(
            {
                "id": str(claim.pk),
                "node": "",
                "text": claim.text,
                "kind": claim.kind,
                "chart": claim.chart or None,
                "grounds": [evidence.ground() for evidence in _evidence(claim)],
            }
        )
        for claim in reusable_claims(task)
    ]


def recalled(task: TaskGraph, node: TaskNode) -> list[Checked]:
    """The claims that the node names, with the verdicts that they have. No judge is asked again."""
    claims = {str(claim.pk): claim for claim in reusable_claims(task)}
    checked = []
    for claim in (claims[key] for key in dict.fromkeys(node.queries) if key in claims):
        evidence = _evidence(claim)
        query = next((one.query for one in evidence if one.query), None) if claim.kind == "computed" else None
        draft = {"text": claim.text, "key": str(claim.pk), "query": query, "chart": claim.chart or None}
        ruling = Ruling("verified", claim.method, claim.reason, claim.confidence)  # type: ignore[arg-type]
        checked.append(Checked(DraftClaim.model_validate(draft), ruling, evidence))
    return checked


def link_to_origins(node: TaskNode, claims: Sequence[Checked]) -> None:
    rows = list(Claim.objects.filter(node=node, current=True).order_by("position"))
    for row, checked in zip(rows, claims, strict=True):
        row.origin_id = UUID(checked.claim.key)
    Claim.objects.bulk_update(rows, ["origin"])


def _evidence(claim: Claim) -> tuple[Evidence, ...]:
    return tuple(map(evidence_of, claim.citations.all()))
