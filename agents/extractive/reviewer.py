"""Search the other documents for a different amount, count or date given for the same thing."""

import re
from collections.abc import Iterator

from agents.desk import Desk
from agents.extractive import signals
from agents.extractive.excerpts import Excerpt, statements
from agents.extractive.gaps import find_gaps
from agents.extractive.tailoring import known_by
from agents.extractive.text import overlap, years
from agents.extractive.variants import differing_value
from agents.protocol import Conflict, DraftClaim, Finding, Review, Work
from agents.tools.passages import SEARCH_EACH, SearchEach
from agents.verifier.numbers import Number, numbers_in

MOST_CONFLICTS = 4
SAME_SUBJECT = 0.5  # of the shorter sentence's terms
SAME_MEASURE = 0.15  # amounts further apart than this are more likely two things than two accounts of one


def review(desk: Desk) -> Work:
    """It asks for no rework: the same search of the same documents would find the same sentences."""
    dated = [f for f in desk.findings if f.kind != "inferred" and re.search(r"\d", f.text)]
    gaps, as_of = find_gaps(desk), desk.assignment.brief.as_of
    if not dated:
        return Work(review=Review(gaps=gaps))
    found = desk.use(SEARCH_EACH, SearchEach(queries=tuple(finding.text for finding in dated))).each
    claims: dict[frozenset[object], DraftClaim] = {}
    conflicts = []
    for finding, hits in zip(dated, found, strict=True):
        others = [e for e in statements(hits.passages) if e.passage.document != finding.grounds[0].document]
        for other, amounts in (*_rivals(finding, others), *_variants(finding, others)):
            if amounts not in claims and len(claims) < MOST_CONFLICTS and known_by(as_of, other.text):
                claims[amounts] = other.claim().model_copy(update={"key": str(len(claims))})
                conflicts.append(Conflict(sides=(finding.id, claims[amounts].key)))
    return Work(claims=tuple(claims.values()), review=Review(conflicts=tuple(conflicts), gaps=gaps))


def _rivals(finding: Finding, others: list[Excerpt]) -> Iterator[tuple[Excerpt, frozenset[object]]]:
    ours = _amounts(finding.text)
    for other in others:
        theirs = _amounts(other.text)
        if (
            years(other.text)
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


def _variants(finding: Finding, others: list[Excerpt]) -> Iterator[tuple[Excerpt, frozenset[object]]]:
    """Documents of one series, such as monthly minutes, say the same things of different times."""
    series = _series(finding.grounds[0].document)
    for other in others if finding.kind == "quoted" else ():
        if _series(other.passage.document) != series and (pair := differing_value(finding.text, other.text)):
            yield other, pair


def _series(document: str) -> str:
    return _words(signals.DATE.sub(" ", document.rpartition(".")[0])).casefold()


def _words(text: str) -> str:
    return re.sub(r"[\d,.]+", " ", text)


def _amounts(text: str) -> list[Number]:
    figures = [number for number in numbers_in(text) if number.is_figure and not number.percent]
    return figures if signals.MONEY.search(text) else []
