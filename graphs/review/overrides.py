"""People's verdicts outlast a redo: a claim that a person rejected does not come back."""

from dataclasses import replace

from django.db.models import Q

from agents.verifier import Checked, Ruling
from agents.verifier.numbers import values_in
from graphs.claims.recall import earlier_tasks
from graphs.claims.screening import bare_words
from graphs.models import Claim, ClaimKind, TaskGraph, Verdict
from graphs.models.claims import Method
from knowledge.search.words import terms

# The share of a new claim's words, or of a rejected one's, that the two have in common.
LEAST_SHARED = 0.6
REPEATS = "It rests on the same grounds as a claim that a reviewer rejected, and says nearly the same: {}"


def rejected_by_people(task: TaskGraph) -> set[str]:
    return {text for text, row in _decided(task).items() if row.verdict == Verdict.REJECTED}


def with_peoples_decisions(task: TaskGraph, claims: list[Checked]) -> list[Checked]:
    """A verdict that a person overturned stays overturned when a redone node makes the claim again.

    A rewording of a rejected claim may be the correction that the person wanted, so it waits for one.
    """
    rows = _decided(task).values() if claims else ()
    decided = {bare_words(row.text): row for row in rows}
    rejected = [row for row in rows if row.verdict == Verdict.REJECTED]

    def settled(checked: Checked) -> Checked:
        row = decided.get(bare_words(checked.claim.text))
        if row and row.verdict == Verdict.REJECTED:
            return replace(checked, ruling=Ruling("rejected", "person", row.reason, 0))
        # An approval was of the old grounds, so it cannot excuse new ones that fail an exact check.
        if row and row.verdict == Verdict.VERIFIED and checked.ruling.method != "exact":
            return replace(checked, ruling=Ruling("verified", "person", row.reason, 1))
        if checked.ruling.verdict != "rejected" and (
            twin := next((other for other in rejected if _repeats(checked, other)), None)
        ):
            return replace(checked, ruling=Ruling("pending", "unjudged", REPEATS.format(twin.reason), 0.3))
        return checked

    return list(map(settled, claims))


def _decided(task: TaskGraph) -> dict[str, Claim]:
    """A rejection also holds in the follow-ups that come after it."""
    inherited = Q(task__in=earlier_tasks(task), verdict=Verdict.REJECTED)
    rows = Claim.objects.filter(Q(task=task) | inherited, method=Method.PERSON).order_by(
        "attempt__started_at"
    )
    return {row.text: row for row in rows.prefetch_related("citations")}


def _repeats(checked: Checked, rejected: Claim) -> bool:
    text = checked.claim.text
    if not set(values_in([text])) <= set(values_in([rejected.text])):
        return False  # it states another figure
    new, old = set(terms(text)), set(terms(rejected.text))
    if len(new & old) < LEAST_SHARED * max(min(len(new), len(old)), 1):
        return False
    grounds = [(item.quote, item.query) for item in checked.evidence]
    if not grounds:
        return rejected.kind != ClaimKind.QUOTED  # an inference, from premises that may be numbered anew
    return any(
        (query and query == old.query) or (quote and old.quote and (quote in old.quote or old.quote in quote))
        for quote, query in grounds
        for old in rejected.citations.all()
    )
