"""Cut passages into quotable excerpts, and weigh their terms by rarity."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from agents.extractive import signals
from agents.extractive.text import length, repeats
from agents.protocol import DraftClaim, Quote
from agents.tools.passages import PassageView
from knowledge.search.words import terms
from knowledge.sentences import split_sentences


@dataclass(frozen=True)
class Excerpt:
    """A whole sentence, with those before it if it needs them to make sense; or whole lines."""

    text: str
    passage: PassageView
    context: int = 0  # how much of the text is there only to explain its last sentence
    loose: bool = False  # it may be a bullet, a field, a row or a line of code
    header: str = ""  # of a row's table: it helps to find the row, and is never put in its mouth

    @property
    def place(self) -> int:
        return self.passage.text.find(self.point)

    def is_part_of(self, other: "Excerpt") -> bool:
        return other.passage is self.passage and other.text != self.text and other.text.startswith(self.text)

    @property
    def point(self) -> str:
        return self.text[self.context :]

    @property
    def directness(self) -> float:
        return 0.9 if self.context else 1

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(f"{self.header} {self.text}"))

    def claim(self) -> DraftClaim:
        return DraftClaim(
            text=" ".join(line.strip() for line in self.text.split("\n")),
            quotes=(Quote(passage=self.passage.id, text=self.text),),
        )


def statements(passages: Iterable[PassageView]) -> list[Excerpt]:
    """Every statement in the prose that can be read out of context."""
    return [
        Excerpt(text, passage, context)
        for passage in passages
        if passage.kind == "prose"
        for line in passage.text.splitlines()
        for text, context in _standing_alone(signals.without_orders(line))
    ]


def listed_rules(passages: Iterable[PassageView]) -> list[Excerpt]:
    """Each "Staff must not:" with its first items. Without it, an item would say the opposite."""
    found = []
    for passage in passages:
        lines = passage.text.splitlines()
        for at, line in enumerate(lines[:-1]):
            if line.endswith((":", "：")) and signals.OBLIGATION.search(lead := split_sentences(line)[-1]):
                text = f"{lead}\n{lines[at + 1]}"
                for item in lines[at + 2 :]:
                    if not text.endswith((";", "；")) or length(text + item) > signals.MAX_WORDS:
                        break
                    text += f"\n{item}"
                found += [Excerpt(text, passage)] if length(text) <= signals.MAX_WORDS else []
    return found


def _standing_alone(paragraph: str) -> Iterator[tuple[str, int]]:
    opening: int | None = None  # of the last sentence that needed no other
    end = 0
    for sentence in split_sentences(paragraph):
        start = paragraph.index(sentence, end)
        end = start + len(sentence)
        if not signals.is_statement(sentence) or signals.is_procedure(sentence):
            opening = None
        elif not signals.dangles(sentence):
            opening = start
            yield sentence, 0
        elif opening is not None and length(paragraph[opening:end]) <= signals.MAX_WORDS:
            yield paragraph[opening:end], start - opening


class Rarity:
    """From 0 for a term that is in every excerpt, to 1 for a term that is in one or none."""

    def __init__(self, excerpts: Sequence[Excerpt]) -> None:
        self._counts = Counter(term for excerpt in excerpts for term in excerpt.terms)
        self._total = len(excerpts) + 4  # a few excerpts say little about what is common

    def __call__(self, found: Iterable[str]) -> float:
        rarities = (math.log(self._total / max(self._counts[term], 1)) for term in found)
        return math.fsum(rarities) / math.log(self._total)


def best(scores: dict[Excerpt, float], *, limit: int, floor: float) -> list[Excerpt]:
    """The best few above `floor`, without repeats. Each choice counts against its passage and document."""
    left = dict(
        sorted(((e, s) for e, s in scores.items() if s >= floor and s), key=lambda item: -item[1])[:150]
    )
    chosen: list[Excerpt] = []
    while left and len(chosen) < limit:
        pick = max(left, key=left.__getitem__)
        # A sentence that brings a chosen one with it takes that one's place.
        at = next((at for at, other in enumerate(chosen) if other.is_part_of(pick)), len(chosen))
        chosen[at : at + 1] = [pick]
        left = {
            other: score
            * (0.93 if other.passage.document == pick.passage.document else 1)
            * (0.9 if other.passage.id == pick.passage.id else 1)
            for other, score in left.items()
            if other is not pick and (pick.is_part_of(other) or not _same(other, pick))
        }
    return chosen


def _same(one: Excerpt, other: Excerpt) -> bool:
    """A table's rows share their header's words."""
    return one.text == other.text if one.passage.kind == "table" else repeats(one.text, other.text)


def in_source_order(chosen: Sequence[Excerpt]) -> list[Excerpt]:
    """Each passage keeps its places in the ranking, and fills them in its own order."""
    waiting: dict[str, list[Excerpt]] = {}
    for excerpt in sorted(chosen, key=lambda excerpt: -excerpt.place):
        waiting.setdefault(excerpt.passage.id, []).append(excerpt)
    return [waiting[excerpt.passage.id].pop() for excerpt in chosen]
