"""Uphold or overturn a claim's verdict, or reverse what a person decided before."""

from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from graphs.changes import Change
from graphs.digests import digest_of
from graphs.models import Claim, Decision, Verdict
from graphs.models.claims import Method
from graphs.review.choices import Choice
from tenants.models import User
from tenants.refusal import Refusal


def history_of(claim: Claim) -> QuerySet[Decision]:
    """Decisions outlast a redo, so those on the same statement count too."""
    same = Q(claim__task=claim.task_id, claim__text=claim.text, model="")
    if claim.method != Method.PERSON:
        same &= Q(claim__node=claim.node_id)
    found = Decision.objects.filter(Q(claim=claim) | Q(replaces=claim) | same)
    return found.select_related("person", "replaces").order_by("pk")


def ruling_on(claim: Claim) -> Decision | None:
    """The decision by a person that gave or upheld the claim's present verdict."""
    rulings = history_of(claim).filter(model="")
    last = (rulings if claim.method == Method.PERSON else rulings.filter(replaces=None)).last()
    return last if last and last.verdict == claim.verdict else None


def claim_stamp(claim: Claim) -> str:
    """It changes with the claim's words and verdict, and with each decision on it."""
    return digest_of([claim.pk, claim.text, claim.verdict, history_of(claim).count()])


def obstacle_to_approval(claim: Claim) -> str:
    citations = claim.citations.all()
    if not citations or citations.filter(version__document__purged_at__isnull=False).exists():
        return _("This claim has no true citation, so it cannot enter a report.")
    if claim.premises.exclude(verdict=Verdict.VERIFIED).exists():
        return _("A claim can be no stronger than its premises. Decide those first.")
    return ""


def check_claim(claim: Claim, choice: Choice) -> None:
    if edit := Decision.objects.filter(replaces=claim).first():
        raise Refusal(_("%(who)s has already edited this claim.") % {"who": _name(edit)})
    ruling, moved_on = ruling_on(claim), choice.seen and choice.seen != claim_stamp(claim)
    # An edit is deliberate in itself. Reversing means that the verdict changes.
    deliberate = choice.decision == "edit" or (choice.overrule and _verdict(choice) != claim.verdict)
    if ruling and (moved_on or not deliberate):
        raise Refusal(_("%(who)s has already decided this claim.") % {"who": _name(ruling)})
    if not claim.current:
        raise Refusal(_("This claim's node has been redone since, so there is nothing to decide."))
    if moved_on:
        raise Refusal(_("It has changed since you opened it. Look at it again, and then decide."))


def rule_on(change: Change, claim: Claim, choice: Choice, *, person: User) -> set[UUID]:
    """Returns the nodes whose claims changed."""
    claim.refresh_from_db()  # a batch may hold its twin
    if choice.decision == "approve" and (obstacle := obstacle_to_approval(claim)):
        raise Refusal(obstacle)
    verdict = _verdict(choice)
    before = {"method_before": claim.method, "verdict_before": claim.verdict}
    decision = Decision.objects.create(
        claim=claim, person=person, verdict=verdict, reason=choice.reason, **before
    )
    data = {"claim": claim.pk, "decision": decision.pk, "verdict": verdict, **before}
    change.record(
        "claim_decided", f"{claim.ref} is {verdict}", node=claim.node, agent=person.email, data=data
    )
    # Parallel nodes and earlier attempts may have made the same claim.
    twins = Claim.objects.filter(task=claim.task_id, text=claim.text)
    if verdict == claim.verdict:
        _uphold(claim, twins)
        return set()
    reached = twins.filter(Q(pk=claim.pk) | Q(method=Method.PERSON))
    if verdict == Verdict.REJECTED:
        reached |= twins.filter(current=True)  # a rejection is of the statement, on whatever grounds
    else:
        groundless = [twin.pk for twin in reached if obstacle_to_approval(twin)]
        twins.filter(pk__in=groundless).update(method=Method.EXACT)
    nodes = set(reached.filter(current=True).values_list("node", flat=True))
    change.note_claims(dict.fromkeys(reached.filter(current=True).values_list("pk", flat=True), verdict))
    reason, confidence = choice.reason or "A reviewer decided so.", float(verdict == Verdict.VERIFIED)
    reached.update(verdict=verdict, method=Method.PERSON, reason=reason, confidence=confidence)
    return nodes


def _uphold(claim: Claim, twins: QuerySet[Claim]) -> None:
    """A judge's rejection becomes the person's, so that no judge lets the claim back in after a redo."""
    elsewhere = twins.filter(current=True, verdict=Verdict.VERIFIED).exists()
    if claim.verdict == Verdict.REJECTED and claim.method != Method.EXACT and not elsewhere:
        twins.filter(pk=claim.pk).update(method=Method.PERSON, confidence=0)


def _verdict(choice: Choice) -> Verdict:
    return Verdict.REJECTED if choice.decision == "reject" else Verdict.VERIFIED


def _name(decision: Decision) -> str:
    return decision.person.email if decision.person else _("Someone")
