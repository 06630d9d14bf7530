"""Weigh passages by whether they are about the goal's subject."""

from collections.abc import Sequence

from agents.extractive import goals
from agents.extractive.demands import Demand
from agents.extractive.text import HAN
from agents.tools.passages import PassageView
from knowledge.search.words import terms

BESIDE, ELSEWHERE = 0.75, 0.15


class Focus:
    """A subject in a document's title takes in the whole document, and otherwise only what names it."""

    def __init__(self, goal: str, passages: Sequence[PassageView]) -> None:
        demand = Demand(goals.about(goal))
        titles: dict[str, set[str]] = {}
        for passage in sorted(passages, key=lambda passage: passage.position):
            opening = passage.text.partition("\n")[0][:100] if not passage.position else ""
            titles.setdefault(passage.document, set(terms(f"{passage.document} {opening}")))
        own = {p.id: titles[p.document].union(terms(f"{p.heading} {p.text}")) for p in passages}
        anywhere = set().union(*own.values())
        known = demand.met_by(anywhere)
        alike = any(bool(HAN.search(p.text)) == bool(HAN.search(goal)) for p in passages)
        self.absent = bool(demand.size and not known and alike)
        self.narrow = known > 0 and all(demand.met_by(title) <= known / 2 for title in titles.values())
        self.terms = demand.terms
        self._weights = dict.fromkeys(own, 1.0)
        for passage in passages if known else ():
            if (share := demand.met_by(own[passage.id]) / known) <= 0.5:
                self._weights[passage.id] = ELSEWHERE + share / 2 if self.narrow else BESIDE + share / 2

    def __call__(self, passage: PassageView) -> float:
        return self._weights.get(passage.id, 1)
