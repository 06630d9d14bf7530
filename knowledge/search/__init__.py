"""Find the passages that answer a query."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

import numpy as np

from knowledge.models import Passage, Segment
from knowledge.search.postings import COUNT_BITS, MAX_COUNT, MAX_PLACE, NUMBER, TERM_SHIFT, term_key
from knowledge.search.words import terms


@dataclass(frozen=True)
class Hit:
    passage: Passage
    score: float


def search(query: str, *, versions: Sequence[UUID], top: int = 10) -> list[Hit]:
    """The best passages of those versions that are ready, best first."""
    segments = Segment.objects.filter(version__in=versions, version__status="ready")
    ids: list[int] = []
    parts = [np.empty(0, NUMBER)]
    for segment in segments.order_by("version__document__name", "start"):
        parts.append(np.frombuffer(segment.postings, NUMBER) + (len(ids) << COUNT_BITS))
        ids += np.frombuffer(segment.passage_ids, NUMBER).tolist()
    postings = np.concatenate(parts)
    places, counts = (postings >> COUNT_BITS & MAX_PLACE).astype(int), postings & MAX_COUNT
    lengths, scores = np.bincount(places, counts, len(ids)), np.zeros(len(ids))
    for term in dict.fromkeys(terms(query)):
        found = postings >> TERM_SHIFT == term_key(term) >> TERM_SHIFT
        if found.any():
            rarity = np.log(1 + (len(ids) - found.sum() + 0.5) / (found.sum() + 0.5))
            damping = 1.2 * (0.25 + 0.75 * lengths[places[found]] / lengths.mean())
            scores[places[found]] += rarity * counts[found] / (counts[found] + damping)
    best = [place for place in np.argsort(-scores, kind="stable")[:top] if scores[place]]
    passages = Passage.objects.select_related("version__document").in_bulk([ids[place] for place in best])
    return [Hit(passages[ids[place]], float(scores[place])) for place in best]
