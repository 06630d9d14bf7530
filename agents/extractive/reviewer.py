"""Search the other documents for a different amount given for the same thing in the same year."""

import re
from collections.abc import Iterator

from agents.desk import Desk
from agents.extractive import signals
from agents.extractive.excerpts import Excerpt, statements
from agents.extractive.gaps import find_gaps
from agents.extractive.tailoring import known_by
from agents.extractive.text import overlap, years
from agents.protocol import Conflict, DraftClaim, Finding, Review, Work
from agents.tools.passages import SEARCH_EACH, SearchEach
from agents.verifier.numbers import Number, numbers_in

MOST_CONFLICTS = 4
SAME_SUBJECT = 0.5  # of the shorter sentence's terms
SAME_MEASURE = 0.15  # amounts further apart than this are more likely two things than two accounts of one


def review(desk: Desk) -> Work:
    """It asks for no rework: the same search of the same documents would find the same sentences."""
    dated = [f for f in desk.findings if f.kind != "inferred" and years(f.text) and _amounts(f.text)]
    gaps, as_of = find_gaps(desk), desk.assignment.brief.as_of
    if not dated:
        return Work(review=Review(gaps=gaps))
    found = desk.use(SEARCH_EACH, SearchEach(queries=tuple(finding.text for finding in dated))).each
    claims: dict[frozenset[float], DraftClaim] = {}
    conflicts = []
    for finding, hits in zip(dated, found, strict=True):
        for other, amounts in _rivals(finding, statements(hits.passages)):
            if amounts not in claims and len(claims) < MOST_CONFLICTS and known_by(as_of, other.text):
                claims[amounts] = other.claim().model_copy(update={"key": str(len(claims))})
                conflicts.append(Conflict(sides=(finding.id, claims[amounts].key)))
    return Work(claims=tuple(claims.values()), review=Review(conflicts=tuple(conflicts), gaps=gaps))


def _rivals(finding: Finding, others: list[Excerpt]) -> Iterator[tuple[Excerpt, frozenset[float]]]:
    ours = _amounts(finding.text)
    for other in others:
        theirs = _amounts(other.text)
        if (
            other.passage.document != finding.grounds[0].document
            and years(other.text)
            and years(other.text) <= years(finding.text)
            and bool(signals.FUTURE.search(other.text)) == bool(signals.FUTURE.search(finding.text))
            and overlap(_words(finding.text), _words(other.text)) >= SAME_SUBJECT
            and not any(a.states(b.value) or b.states(a.value) for a in ours for b in theirs)
        ):
            close = (
                {a.value, b.value}
                for a in ours
                for b in theirs
                if abs(a.value - b.value) < SAME_MEASURE * a.value
            )
            if pair := next(close, None):
                yield other, frozenset(pair)


def _words(text: str) -> str:
    return re.sub(r"[\d,.]+", " ", text)


def _amounts(text: str) -> list[Number]:
    figures = [number for number in numbers_in(text) if number.is_figure and not number.percent]
    return figures if signals.MONEY.search(text) else []
