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
    scores = matches.scores()
    best = float(scores.max()) or 1.0
    places, strengths = named_titles(index, words)
    scores[places] += NAMED_TITLE_WEIGHT * best * strengths
    scores = _scaled(scores)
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
    raised = scores.copy()
    for place, source in choose(index, scores, top=HOP_SOURCES, asked=words).items():
        places, strengths = leads(index, source.passage, asked=words, matches=matches, best=best)
        pull = HOP_REACH * source.score**2 * strengths * (index.stretches[places] != index.stretches[place])
        raised[places] = np.maximum(raised[places], scores[places] + pull * (1 - scores[places]))
    return raised


def _scaled(scores: Scores) -> Scores:
    return scores / (float(scores.max()) or 1.0)
