"""Reword a claim. The new words are verified against the same grounds, and outlast a redo of its node."""

from collections.abc import Sequence
from dataclasses import asdict
from uuid import UUID

from django.utils.translation import gettext as _

from agents.protocol import DraftClaim, Figure, Formula, Quote
from agents.verifier import Ruling, verify
from graphs.assignments import sources_of, upstream_of
from graphs.changes import Change
from graphs.claims import ledger
from graphs.claims.rechecking import judging
from graphs.models import Citation, Claim, Decision, Source, TaskNode, Verdict
from graphs.models.claims import Method
from graphs.review.choices import Choice
from graphs.review.claim_decisions import obstacle_to_approval
from knowledge.sentences import split_sentences
from tenants.models import User
from tenants.refusal import Refusal

TEXT_LENGTH = 2_000


class Doubted(Refusal):
    """No exact check failed, so a reviewer may still vouch for the words."""


def verify_edit(claim: Claim, choice: Choice, *, person: User) -> Ruling:
    """Outside any transaction, since it may ask a model."""
    _check_wording(claim, choice.text)
    if obstacle := obstacle_to_approval(claim):
        raise Refusal(obstacle)
    node, readable = claim.node, (Source.Use.SOURCE, Source.Use.POLICY)
    sources = [version for version, use in sources_of(node).items() if use in readable]
    sources += set(claim.citations.values_list("version", flat=True)) - set(sources)  # such as web pages
    findings = ledger.findings_of(list(upstream_of(node)), task=claim.task)
    with judging(claim.task, actor=person) as judge:
        [checked] = verify([_as_draft(claim, choice.text)], sources=sources, findings=findings, judge=judge)
    ruling = checked.ruling
    if checked.verified:
        return ruling
    problem = _("The new wording did not pass the verifier. %(reason)s") % {"reason": ruling.reason}
    if ruling.method == "exact":
        raise Refusal(problem)
    if not choice.overrule:
        raise Doubted(problem)
    return Ruling("verified", "person", choice.reason or "A reviewer decided so.", 1)


def replace_claim(
    change: Change, old: Claim, choice: Choice, ruling: Ruling, *, person: User, named: set[UUID]
) -> set[UUID]:
    """With its twins: parallel nodes may have said the same on the same grounds. Returns their nodes.

    A twin that the batch has `named` gets its own decision instead.
    """
    same = Claim.objects.filter(task=old.task_id, text=old.text, verdict=old.verdict, current=True)
    twins = [claim for claim in same.exclude(pk__in=named - {old.pk}) if _grounds(claim) == _grounds(old)]
    for twin in twins:
        _replace(change, twin, choice, ruling, person=person)
    return {twin.node_id for twin in twins}


def _grounds(claim: Claim) -> set[tuple[int | None, str, str]]:
    return set(claim.citations.values_list("passage", "quote", "query"))


def _replace(change: Change, old: Claim, choice: Choice, ruling: Ruling, *, person: User) -> None:
    """Earlier reports keep the old claim."""
    names = ("node_id", "attempt_id", "position", "ref", "kind", "chart", "stale")
    kept = {name: getattr(old, name) for name in names}
    Claim.objects.filter(pk=old.pk).update(current=False)
    new = Claim.objects.create(task=change.task, text=choice.text, **kept, **asdict(ruling))
    change.note_claims({old.pk: None, new.pk: new.verdict}, node=old.node)
    new.premises.set(old.premises.all())
    grounds = old.citations.values(*(field.attname for field in Citation._meta.fields if not field.unique))
    Citation.objects.bulk_create(Citation(**ground | {"claim_id": new.pk}) for ground in grounds)
    before = {"method_before": old.method, "verdict_before": old.verdict}
    decision = Decision.objects.create(
        claim=new, replaces=old, person=person, verdict=Verdict.VERIFIED, reason=choice.reason, **before
    )
    data = {"claim": new.pk, "replaces": old.pk, "decision": decision.pk, "method": new.method}
    change.record("claim_edited", f"{new.ref} is reworded", node=old.node, agent=person.email, data=data)


def with_peoples_edits(node: TaskNode, claims: Sequence[DraftClaim]) -> list[DraftClaim]:
    """A redone node that makes the old claim again gets the reviewer's words, to be verified afresh."""
    edits = Decision.objects.filter(replaces__node=node).order_by("pk")
    pairs = list(edits.values_list("replaces__text", "claim__text")) if claims and node.fence > 1 else []

    def reworded(claim: DraftClaim) -> DraftClaim:
        for old, new in pairs:
            if old in (claim.text.strip(), *split_sentences(claim.text)):
                claim = claim.model_copy(
                    update={"text": claim.text.replace(old, new), "worded_by_code": False}
                )
        return claim

    return list(map(reworded, claims))


def _check_wording(claim: Claim, text: str) -> None:
    if not text:
        raise Refusal(_("The new wording is empty. To take the claim out, reject it."))
    if len(text) > TEXT_LENGTH:
        raise Refusal(_("A claim has at most 2,000 characters."))
    if text.split() == claim.text.split():
        raise Refusal(_("The wording is unchanged."))
    if len(split_sentences(text)) > max(1, len(split_sentences(claim.text))):
        raise Refusal(_("A claim is one statement, with one verdict. Keep it to one sentence."))
    if Claim.objects.filter(task=claim.task_id, text=text, method=Method.PERSON, verdict=Verdict.REJECTED):
        raise Refusal(_("A reviewer has rejected a claim in these words."))


def _as_draft(claim: Claim, text: str) -> DraftClaim:
    """The claim as its author would have made it."""
    premises = list(claim.premises.order_by("node__position", "position"))
    own = ledger.own_citations(claim)
    quotes = tuple(Quote(passage=f"p{c.passage_id}", text=c.quote) for c in own if c.quote)
    computed = next((citation for citation in own if citation.query), None)
    if computed and not (quotes or premises):
        return DraftClaim.model_validate(
            {"text": text, "query": computed.query, "chart": claim.chart or None}
        )
    refs = tuple(premise.ref for premise in premises)
    return DraftClaim(text=text, quotes=quotes, premises=refs, formula=computed and _formula(computed))


def _formula(citation: Citation) -> Formula:
    *given, _result = citation.result["rows"]
    figures = tuple(Figure(name=name, written=written, period=period) for name, written, period in given)
    return Formula(expression=citation.query.partition(", where ")[0], figures=figures)
