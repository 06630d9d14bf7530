"""One search from start to end: words, meaning, a second hop, and the choice of hits."""

from collections.abc import Sequence
from uuid import UUID

import numpy as np

from knowledge.search.bm25 import Matches
from knowledge.search.choice import Hit, choose
from knowledge.search.hops import leads, named_titles
from knowledge.search.index import Index, Scores, index_of
from knowledge.search.meaning import closeness
from knowledge.search.words import terms
from knowledge.storable import storable

NAMED_TITLE_WEIGHT = 0.2
MEANING_SHARE = 0.3
HOP_SOURCES = 3
HOP_REACH = 0.95  # how much of the gap to the best score a hop can close

_QUERY_TERMS = 300


def search(query: str, *, versions: Sequence[UUID], top: int = 10) -> list[Hit]:
    """The best passages of those versions that are ready, best first, with scores from 0 to 1."""
    index = index_of(versions)
    query = storable(query).strip()
    if not len(index) or not query or top < 1:
        return []
    words = terms(query)[:_QUERY_TERMS]
    matches = Matches(index, words)
    by_words = matches.scores()
    best = float(by_words.max()) or 1.0
    scores = _scaled(by_words / best + NAMED_TITLE_WEIGHT * named_titles(index, words))
    if (cosines := closeness(index, query)) is not None:
        scores = _fused(scores, cosines)
    scores = _after_hop(index, scores, matches, words, best)
    return list(choose(index, scores, top=top, asked=words).values())


def _fused(by_words: Scores, cosines: Scores) -> Scores:
    # Models differ in how alike they call unrelated texts, so only the lead over the average counts.
    by_meaning = _scaled(np.nan_to_num(cosines - np.nanmean(cosines)).clip(0))
    fused = (1 - MEANING_SHARE) * by_words + MEANING_SHARE * by_meaning
    return _scaled(np.where(np.isnan(cosines), by_words, fused))


def _after_hop(index: Index, scores: Scores, matches: Matches, words: list[str], best: float) -> Scores:
    pull = np.zeros(len(index))
    for place, source in choose(index, scores, top=HOP_SOURCES, asked=words).items():
        answered = set(terms(f"{source.passage.heading}\n{source.passage.text}"))
        remainder = matches.scores(word for word in dict.fromkeys(words) if word not in answered) / best
        strengths = leads(index, source.passage, asked=words, remainder=remainder)
        strengths[index.stretches == index.stretches[place]] = 0
        pull = np.maximum(pull, strengths * source.score**2)
    return scores + HOP_REACH * pull * (1 - scores)


def _scaled(scores: Scores) -> Scores:
    return scores / (float(scores.max()) or 1.0)
