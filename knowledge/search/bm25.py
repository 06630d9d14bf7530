"""Score passages by BM25, each on its own words and on those of the stretch around it."""

from collections.abc import Iterable, Sequence

import numpy as np

from knowledge.search.index import Index, Places, Scores
from knowledge.search.postings import in_heading, pairs

SATURATION = 1.0  # BM25's k1
LENGTH_EFFECT = 0.65  # BM25's b
PAIR_WEIGHT = 0.4  # two of the query's terms side by side
HEADING_WEIGHT = 0.4  # a term in the heading or the document's name
STRETCH_SHARE = 0.6


def rarity(found: int, total: int) -> float:
    return float(np.log1p((total - found + 0.5) / (found + 0.5)))


class Matches:
    """What each feature of one query adds to each passage and stretch."""

    def __init__(self, index: Index, words: Sequence[str]) -> None:
        self._index = index
        self._own: dict[str, tuple[Places, Scores]] = {}
        self._around: dict[str, tuple[Places, Scores]] = {}
        weights = dict.fromkeys(words, 1.0) | dict.fromkeys(pairs(words), PAIR_WEIGHT)
        stretch_lengths = np.bincount(index.stretches, index.lengths).astype(np.float64)
        self._stretch_count = len(stretch_lengths)
        damping, stretch_damping = _damping(index.lengths), _damping(stretch_lengths)
        headed = {feature: places for feature, places, _ in index.find([*map(in_heading, set(words))])}
        for feature, places, counts in index.find(list(weights)):
            weight, bonus = weights[feature], headed.get(in_heading(feature), places[:0])
            self._own[feature] = places, weight * _gains(places, counts, damping, bonus)
            stretches, totals = _by_group(index.stretches[places], counts)
            gains = _gains(stretches, totals, stretch_damping, index.stretches[bonus])
            self._around[feature] = stretches, weight * gains

    def scores(self, features: Iterable[str] | None = None) -> Scores:
        """By place, for these features or for all. A passage that holds none of them scores nothing."""
        own, around = np.zeros(len(self._index)), np.zeros(self._stretch_count)
        for feature in self._own if features is None else features:
            if feature in self._own:
                np.add.at(own, *self._own[feature])
                np.add.at(around, *self._around[feature])
        return ((1 - STRETCH_SHARE) * own + STRETCH_SHARE * around[self._index.stretches]) * (own > 0)


def _damping(lengths: Scores) -> Scores:
    return SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * lengths / max(float(lengths.mean()), 1))


def _gains(places: Places, counts: Scores, damping: Scores, headed: Places) -> Scores:
    bonus = np.zeros(len(damping), bool)
    bonus[headed] = True
    saturated = counts / (counts + damping[places])
    return rarity(len(places), len(damping)) * (saturated + HEADING_WEIGHT * bonus[places])


def _by_group(groups: Places, counts: Scores) -> tuple[Places, Scores]:
    totals = np.bincount(groups, counts)
    found = np.flatnonzero(totals)
    return found, totals[found].astype(np.float64)
