"""Enter checked claims in the ledger, and read back as findings those that passed the gate."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from uuid import uuid4

from django.conf import settings
from django.db.models import Prefetch, QuerySet

from agents.protocol import Finding
from agents.verifier import Checked, Evidence, Ruling
from graphs.changes import Change
from graphs.models import Attempt, Citation, Claim, Decision, TaskGraph, TaskNode, Verdict
from graphs.models.claims import Method


def claim_ref(node: TaskNode, place: int) -> str:
    return f"{node.key}.{place + 1}"


def passed_on(nodes: Iterable[TaskNode], *, task: TaskGraph) -> list[Claim]:
    """The nodes' claims that later ones may rest on."""
    claims = with_grounds(_current(nodes)).order_by("node__position", "position")
    return [claim for claim in claims if goes_on(claim.verdict, claim.method, task)]


def refs_by_words(nodes: Iterable[TaskNode], *, task: TaskGraph) -> dict[tuple[str, str], str]:
    """The ids of the claims that are passed on, by their node's key and their text."""
    claims = _current(nodes).select_related("node")
    return {
        (each.node.key, each.text): each.ref for each in claims if goes_on(each.verdict, each.method, task)
    }


def with_grounds(claims: QuerySet[Claim]) -> QuerySet[Claim]:
    return claims.select_related("node").prefetch_related(_citations(), "premises")


def _citations() -> "Prefetch[str]":
    return Prefetch("citations", Citation.objects.select_related("version__document"))


def findings_of(nodes: Iterable[TaskNode], *, task: TaskGraph) -> dict[str, Finding]:
    return {
        claim.ref: as_finding(claim, map(evidence_of, claim.citations.all()), claim.premises.all())
        for claim in passed_on(nodes, task=task)
    }


def as_finding(claim: Claim, evidence: Iterable[Evidence], premises: Iterable[Claim]) -> Finding:
    return Finding.model_validate(
        {
            "id": claim.ref,
            "node": claim.node.key,
            "text": claim.text,
            "kind": claim.kind,
            "verdict": claim.verdict,
            "chart": claim.chart or None,
            "grounds": [item.ground() for item in evidence],
            "premises": sorted(premise.ref for premise in premises),
        }
    )


def as_findings(
    task: TaskGraph, node: TaskNode, claims: Sequence[Checked], handed: Mapping[str, Finding], start: int = 0
) -> list[Finding]:
    """What the node passes on, under the ids that the ledger will give them. `start` of those are taken."""
    findings = []
    for place, checked in enumerate(claims, start):
        if goes_on(checked.ruling.verdict, checked.ruling.method, task):
            own = [evidence.ground() for evidence in checked.evidence]
            carried = [ground for ref in checked.claim.premises for ground in handed[ref].grounds]
            finding = Finding(
                id=claim_ref(node, place),
                node=node.key,
                text=checked.claim.text.strip(),
                kind=checked.kind,
                verdict="verified" if checked.verified else "weak",
                grounds=tuple(dict.fromkeys(own + carried)),
                premises=tuple(sorted(set(checked.claim.premises))),
                chart=checked.chart,
            )
            findings.append(finding)
    return findings


def enter_claims(
    change: Change,
    attempt: Attempt,
    claims: Sequence[Checked],
    *,
    upstream: Iterable[TaskNode],
    arbitrated: Mapping[int, Ruling],
    start: int = 0,
) -> None:
    node = attempt.node
    handed = claims_by_ref(upstream, {ref for checked in claims for ref in checked.claim.premises})
    rows, citations, links = [], [], []
    for place, checked in enumerate(claims, start):
        claim = Claim(
            task=change.task,
            node=node,
            attempt=attempt,
            position=place + 1,
            ref=claim_ref(node, place),
            text=checked.claim.text.strip(),
            kind=checked.kind,
            chart=checked.chart or "",
            **asdict(checked.ruling),
        )
        premises = [handed[ref] for ref in dict.fromkeys(checked.claim.premises) if ref in handed]
        carried = [evidence_of(citation) for premise in premises for citation in premise.citations.all()]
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
    change.note_claims({row.pk: row.verdict for row in rows}, node=node)
    Citation.objects.bulk_create(citations)
    Claim.premises.through.objects.bulk_create(links)
    Decision.objects.bulk_create(
        Decision(
            claim=rows[place],
            model=settings.FLOWNEX_ARBITER_MODEL,
            method_before=first.method,
            verdict_before=first.verdict,
            verdict=rows[place].verdict,
        )
        for place, first in arbitrated.items()
    )


def copy_claim(
    claim: Claim, *, attempt: Attempt, evidence: Sequence[Evidence], premises: Sequence[Claim]
) -> Claim:
    """The same statement and verdict on renewed grounds. People's decisions go with it."""
    copy = Claim.objects.get(pk=claim.pk)
    copy.pk, copy.attempt, copy.current, copy.stale = uuid4(), attempt, True, False
    copy.save(force_insert=True)
    copy.premises.set(premises)
    Citation.objects.bulk_create(_citation(copy, *numbered) for numbered in enumerate(evidence))
    Decision.objects.filter(claim=claim).update(claim=copy)
    return copy


def claims_by_ref(nodes: Iterable[TaskNode], refs: set[str]) -> dict[str, Claim]:
    claims = _current(nodes).filter(ref__in=refs).prefetch_related(_citations())
    return {claim.ref: claim for claim in claims} if refs else {}


def withdraw_claims(change: Change, node: TaskNode) -> None:
    claims = Claim.objects.filter(node=node, current=True)
    change.note_claims(dict.fromkeys(claims.values_list("pk", flat=True)), node=node)
    claims.update(current=False)


def goes_on(verdict: str, method: str, task: TaskGraph) -> bool:
    """A weak claim does only where it will be marked in place, and never one that an exact check caught."""
    marked = task.weak_claims == TaskGraph.WeakClaims.IN_PLACE and method != Method.EXACT
    return verdict == Verdict.VERIFIED or (verdict == Verdict.WEAK and marked)


def _current(nodes: Iterable[TaskNode]) -> QuerySet[Claim]:
    return Claim.objects.filter(node__in=nodes, current=True)


def own_citations(claim: Claim) -> list[Citation]:
    """Without those that it only carries for its premises."""
    carried = set(Citation.objects.filter(claim__consequences=claim).values_list("passage", "quote", "query"))
    citations = claim.citations.select_related("version__document", "passage")
    return [each for each in citations if (each.passage_id, each.quote, each.query) not in carried]


def evidence_of(citation: Citation) -> Evidence:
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
