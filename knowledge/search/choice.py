"""Fill the top places: the best passages, spread over the sources, without near-duplicates."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from knowledge.models import Passage
from knowledge.search.index import Index, Scores, batches
from knowledge.search.postings import pairs
from knowledge.search.words import terms

SAME_STRETCH = 0.7  # a score's factor for each better passage from its stretch
SAME_DOCUMENT = 0.85  # and, once, if its document has a better one
NEAR_DUPLICATE = 0.85  # the share of term pairs in common

_CANDIDATES_PER_HIT = 30
_CHANGES_THE_FACTS = re.compile(r"[\d不未无没非十百千万亿]|^(?:no|not|never|cannot|without)$")


@dataclass(frozen=True)
class Hit:
    passage: Passage
    score: float


def choose(index: Index, scores: Scores, *, top: int, asked: Sequence[str]) -> dict[int, Hit]:
    """The hits by place, best first."""
    hits: dict[int, Hit] = {}
    wordings: list[_Wording] = []
    for place, hit in _fetch(index, _spread(index, scores, top * _CANDIDATES_PER_HIT), top + 2):
        wording = _Wording(hit.passage)
        if not any(wording.repeats(other, asked) for other in wordings):
            hits[place] = hit
            wordings.append(wording)
            if len(hits) == top:
                break
    return hits


def _spread(index: Index, scores: Scores, count: int) -> list[tuple[int, float]]:
    stretches: Counter[int] = Counter()
    documents: set[int] = set()
    spread = []
    for place in _best_places(scores, count):
        stretch, document = int(index.stretches[place]), int(index.documents[place])
        factor = SAME_STRETCH ** stretches[stretch] * (SAME_DOCUMENT if document in documents else 1)
        spread.append((place, round(float(scores[place]) * factor, 6)))
        stretches[stretch] += 1
        documents.add(document)
    return sorted(spread, key=lambda candidate: -candidate[1])


def _best_places(scores: Scores, count: int) -> list[int]:
    # The last score to make the cut in a sample is a floor for the whole, and spares sorting it all.
    sample = np.sort(scores[::17])
    floor = sample[-count] if len(sample) > count else 0
    places = np.flatnonzero(scores >= max(floor, 1e-6))
    best: list[int] = places[np.argsort(-scores[places], kind="stable")[:count]].tolist()
    return best


def _fetch(index: Index, candidates: list[tuple[int, float]], at_once: int) -> Iterator[tuple[int, Hit]]:
    for batch in batches(candidates, at_once):
        ids = [int(index.passage_ids[place]) for place, _score in batch]
        passages = Passage.objects.select_related("version__document").in_bulk(ids)
        for passage_id, (place, score) in zip(ids, batch, strict=True):
            if passage_id in passages:  # unless it was deleted after the index was merged
                yield place, Hit(passages[passage_id], score)


class _Wording:
    def __init__(self, passage: Passage) -> None:
        words = terms(f"{passage.heading}\n{passage.text}")
        self._words, self._pairs = Counter(words), set(pairs(words) or words)

    def repeats(self, other: "_Wording", asked: Sequence[str]) -> bool:
        """Whether the two differ only by a few added or missing words, as copies cut differently do.

        Drafts that differ in a replaced word, a figure, a denial or a word of the query are both evidence.
        """
        if len(self._pairs & other._pairs) < NEAR_DUPLICATE * len(self._pairs | other._pairs):
            return False
        added, missing = self._words - other._words, other._words - self._words
        if added and missing:
            return False
        return not any(word in asked or _CHANGES_THE_FACTS.search(word) for word in added + missing)
