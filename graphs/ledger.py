"""Enter checked claims in the ledger, and read the verified ones back as findings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

from django.db.models import QuerySet

from agents.protocol import Finding
from agents.verifier import Checked, Evidence
from graphs.changes import Change
from graphs.models import Attempt, Citation, Claim, TaskNode, Verdict


def findings_of(nodes: Iterable[TaskNode]) -> dict[str, Finding]:
    claims = (
        _verified(nodes).select_related("node").prefetch_related("citations__version__document", "premises")
    )
    return {
        claim.ref: Finding.model_validate(
            {
                "id": claim.ref,
                "node": claim.node.key,
                "text": claim.text,
                "kind": claim.kind,
                "chart": claim.chart or None,
                "grounds": [_evidence(citation).ground() for citation in claim.citations.all()],
                "premises": [premise.ref for premise in claim.premises.all()],
            }
        )
        for claim in claims
    }


def as_findings(node: TaskNode, claims: Sequence[Checked], handed: Mapping[str, Finding]) -> list[Finding]:
    """What the node passes on: its verified claims, under the ids that the ledger will give them."""
    findings = []
    for position, checked in enumerate(claims, start=1):
        if checked.verified:
            own = [evidence.ground() for evidence in checked.evidence]
            carried = [ground for ref in checked.claim.premises for ground in handed[ref].grounds]
            finding = Finding(
                id=f"{node.key}.{position}",
                node=node.key,
                text=checked.claim.text.strip(),
                kind=checked.kind,
                grounds=tuple(dict.fromkeys(own + carried)),
                premises=checked.claim.premises,
                chart=checked.chart,
            )
            findings.append(finding)
    return findings


def enter_claims(
    change: Change, attempt: Attempt, claims: Sequence[Checked], *, upstream: Iterable[TaskNode]
) -> None:
    node = attempt.node
    handed = claims_by_ref(upstream, {ref for checked in claims for ref in checked.claim.premises})
    rows, citations, links = [], [], []
    for position, checked in enumerate(claims, start=1):
        claim = Claim(
            task=change.task,
            node=node,
            attempt=attempt,
            position=position,
            ref=f"{node.key}.{position}",
            text=checked.claim.text.strip(),
            kind=checked.kind,
            chart=checked.chart or "",
            **asdict(checked.ruling),
        )
        premises = [handed[ref] for ref in dict.fromkeys(checked.claim.premises) if ref in handed]
        carried = [_evidence(citation) for premise in premises for citation in premise.citations.all()]
        distinct = {evidence.ground(): evidence for evidence in (*checked.evidence, *carried)}
        rows.append(claim)
        citations += [_citation(claim, *numbered) for numbered in enumerate(distinct.values())]
        links += [Claim.premises.through(from_claim_id=claim.pk, to_claim_id=other.pk) for other in premises]
        if not checked.verified:
            data = {"claim": claim.pk, "verdict": claim.verdict}
            change.record(
                "verification_fail", f"{claim.ref} is {claim.verdict}", node=node, agent="verifier", data=data
            )
    Claim.objects.bulk_create(rows)
    Citation.objects.bulk_create(citations)
    Claim.premises.through.objects.bulk_create(links)


def claims_by_ref(nodes: Iterable[TaskNode], refs: set[str]) -> dict[str, Claim]:
    claims = _verified(nodes).filter(ref__in=refs).prefetch_related("citations__version__document")
    return {claim.ref: claim for claim in claims} if refs else {}


def withdraw_claims(node: TaskNode) -> None:
    Claim.objects.filter(node=node, current=True).update(current=False)


def _verified(nodes: Iterable[TaskNode]) -> QuerySet[Claim]:
    return Claim.objects.filter(node__in=nodes, current=True, verdict=Verdict.VERIFIED)


def _evidence(citation: Citation) -> Evidence:
    return Evidence(
        version_id=citation.version_id,
        document=citation.version.document.name,
        locator=citation.locator,
        passage_id=citation.passage_id,
        quote=citation.quote,
        query=citation.query,
        result=citation.result,
    )


def _citation(claim: Claim, position: int, evidence: Evidence) -> Citation:
    fields = {name: value for name, value in vars(evidence).items() if name != "document"}
    return Citation(claim=claim, position=position, **fields)
