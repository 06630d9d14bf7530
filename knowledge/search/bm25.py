"""Score passages by BM25, each on its own words and on those of the stretch around it."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from knowledge.search.index import Index, Places, Scores
from knowledge.search.postings import in_heading, pairs

SATURATION = 1.0  # BM25's k1
LENGTH_EFFECT = 0.65  # BM25's b
PAIR_WEIGHT = 0.3  # two of the query's terms side by side
HEADING_WEIGHT = 0.4  # a term in the heading or the document's name
STRETCH_SHARE = 0.6


def rarity(found: int, total: int) -> float:
    return math.log1p((total - found + 0.5) / (found + 0.5))


class _Gains(NamedTuple):
    """What one feature adds to the passages, or to the stretches, that have it. `where` is sorted."""

    where: Places
    gains: Scores

    def at(self, wanted: Places) -> Scores:
        nearest = self.where.searchsorted(wanted).clip(max=len(self.where) - 1)
        return np.where(self.where[nearest] == wanted, self.gains[nearest], 0)


class Matches:
    """One query's matches in an index."""

    def __init__(self, index: Index, words: Sequence[str]) -> None:
        self._index = index
        self._features: dict[str, tuple[_Gains, _Gains]] = {}
        weights = dict.fromkeys(words, 1.0) | dict.fromkeys(pairs(words), PAIR_WEIGHT)
        headed = {feature: places for feature, places, _ in index.find([*map(in_heading, set(words))])}
        for feature, places, counts in index.find(list(weights)):
            weight, in_headings = weights[feature], headed.get(in_heading(feature), places[:0])
            totals = np.bincount(index.stretches[places], counts).astype(np.float64)
            stretches = np.flatnonzero(totals > 0)
            self._features[feature] = (
                _bm25(places, counts, index.lengths, in_headings, weight * (1 - STRETCH_SHARE)),
                _bm25(
                    stretches,
                    totals[stretches],
                    index.stretch_lengths,
                    index.stretches[in_headings],
                    weight * STRETCH_SHARE,
                ),
            )

    def scores(self) -> Scores:
        """By place. A passage with none of the query's words scores nothing, whatever is around it."""
        scores, around = np.zeros(len(self._index)), np.zeros(len(self._index.stretch_lengths))
        for own, stretch in self._features.values():
            np.add.at(scores, *own)
            np.add.at(around, *stretch)
        scores += around[self._index.stretches] * (scores > 0)
        return scores

    def scores_at(self, places: Places, words: Iterable[str]) -> Scores:
        """What only these of the query's words add at these places."""
        scores = np.zeros(len(places))
        for own, stretch in (self._features[word] for word in words if word in self._features):
            scores += own.at(places) + stretch.at(self._index.stretches[places])
        return scores


def _bm25(where: Places, counts: Scores, lengths: Scores, in_headings: Places, weight: float) -> _Gains:
    gains = counts / (counts + SATURATION * (1 - LENGTH_EFFECT) + SATURATION * LENGTH_EFFECT * lengths[where])
    gains[where.searchsorted(in_headings).clip(max=len(where) - 1)] += HEADING_WEIGHT
    gains *= weight * rarity(len(where), len(lengths))
    return _Gains(where, gains)
