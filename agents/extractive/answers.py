"""Pick the few sentences that answer a question."""

import re
from collections.abc import Sequence, Set

from agents.extractive import goals, signals
from agents.extractive.excerpts import Excerpt, Rarity, best, statements
from agents.extractive.text import HAN, YEAR, any_of, length
from agents.tools.passages import PassageView
from knowledge.search.words import terms
from knowledge.sentences import split_sentences

# A kind of question, and what its answer must add to the question's own words.
_EXPECTED = (
    (
        any_of("when (?:what|which)_(?:year|date|month|day)", "何时 什么时[候间] 哪一?[年天月]"),
        re.compile(f"{YEAR.pattern}|{signals.DATE.pattern}"),
    ),
    (
        any_of("how_(?:many|much|long|old|large|big)", "多少 多[长大久高] 几"),
        any_of(
            r"\d+ one two three four five six seven eight nine ten twelve", "[两二三四五六七八九十百千万]"
        ),
    ),
    (
        any_of("why", "为什么 为何 原因"),
        signals.CAUSE,
    ),
)
MIN_COVERAGE = 0.4


def answer(question: str, passages: Sequence[PassageView]) -> list[Excerpt]:
    """Nothing, unless a sentence and its surroundings cover a good part of the question."""
    wanted = set(terms(goals.keywords(question)))
    excerpts = _candidates(passages)
    if not wanted or not excerpts:
        return []
    rarity, top = Rarity(excerpts), max(passage.score for passage in passages) or 1
    around = {p.id: set(terms(f"{p.document} {p.heading} {p.text}")) & wanted for p in passages}
    # A term that the sources never use counts for less: it may be a synonym, or two Chinese half-words.
    known = set().union(*around.values())

    def weight(found: Set[str]) -> float:
        return (len(found) + rarity(found)) / 2

    whole = weight(known) + sum(0.25 if HAN.match(term) else 0.6 for term in wanted - known)
    expected = next((pattern for kind, pattern in _EXPECTED if kind.search(question)), None)

    def score(excerpt: Excerpt) -> float:
        own, near = weight(excerpt.terms & wanted) / whole, weight(around[excerpt.passage.id]) / whole
        if not own or (own + near) / 2 < MIN_COVERAGE or excerpt.passage.score < top / 2:
            return 0
        fits = not expected or any(found not in question for found in expected.findall(excerpt.text))
        style: float = (0.9 if signals.dangles(excerpt.text) else 1) * min(
            1, 30 / length(excerpt.text)
        ) ** 0.15
        return (own + 0.4 * near + 0.4 * excerpt.passage.score / top) * (1 if fits else 0.6) * style

    scores = {excerpt: score(excerpt) for excerpt in excerpts}
    return best(scores, limit=3, floor=0.8 * max(scores.values()))


def _candidates(passages: Sequence[PassageView]) -> list[Excerpt]:
    """A question supplies context, so any whole sentence may answer it, and so may a line of code."""
    found = statements(passages)
    for passage in passages:
        taken = " ".join(excerpt.text for excerpt in found if excerpt.passage is passage)
        split = str.splitlines if passage.kind == "code" else split_sentences
        pieces = [piece.strip() for piece in split(passage.text)] if passage.kind != "table" else []
        found += [
            Excerpt(piece, passage)
            for piece in pieces
            if piece not in taken
            and 3 <= length(piece) <= 120
            and piece[-1] not in "?？:："
            and piece not in passage.heading
        ]
    return found
