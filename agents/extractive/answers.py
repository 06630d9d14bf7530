"""Pick the few sentences that answer a question, or else those that come close."""

import re
from collections.abc import Sequence
from itertools import groupby

from agents.extractive import signals
from agents.extractive.demands import Demand
from agents.extractive.excerpts import Excerpt, Rarity, best
from agents.extractive.points import points
from agents.extractive.text import length
from agents.tools.passages import PassageView
from agents.verifier.cues import any_of
from knowledge.search.words import terms

SENTENCES, WHOLE_SECTION = 3, 8
_RISK, _COST = frozenset(terms("risk")), frozenset(terms("cost"))
_PRICED = re.compile(r"(?<!accounted )\bfor [$€£¥]\d")
_TWO_SUBJECTS = any_of("and", "[和与及]")
_FIELD = re.compile(r"([^:：]{2,30})(?:: |：)")


def answer(question: str, passages: Sequence[PassageView], context: str = "") -> list[Excerpt]:
    """Nothing, unless a sentence accounts for the question: one that only names its subject does not.

    `context` is what was asked just before, to which an "it" in the question may point.
    """
    inquiry = _Inquiry(question, passages, context)
    return inquiry.section() or inquiry.sentences(strict=True)


def near_misses(question: str, passages: Sequence[PassageView]) -> list[Excerpt]:
    """Sentences with most of the question's words. They may answer it in other words, or may not."""
    return _Inquiry(question, passages).sentences(strict=False)[:2]


class _Inquiry:
    def __init__(self, question: str, passages: Sequence[PassageView], context: str = "") -> None:
        self.demand, self.earlier = Demand(question), Demand(context).terms
        self.titles = {p.id: set(terms(f"{p.document} {p.heading}")) for p in passages}
        self.around = {p.id: self.titles[p.id] | set(terms(p.text)) for p in passages}
        self.anywhere = set().union(*self.around.values())
        answerable = self.demand.words and self.demand.names <= self.anywhere
        self.excerpts = points(passages) if answerable else []
        self.rarity = Rarity(self.excerpts)
        self.top = max((passage.score for passage in passages), default=0)

    def section(self) -> list[Excerpt]:
        """All of a short section whose heading is what the question asks for."""
        demand, found = self.demand, []
        sections = groupby(self.excerpts, lambda one: (one.passage.document, one.passage.heading))
        for (_, heading), run in () if demand.wants_one_fact else sections:
            own, excerpts = Demand(heading.rpartition(" > ")[2]), list(run)
            enough = own.size if _TWO_SUBJECTS.search(heading.rpartition(" > ")[2]) else own.size / 2
            named = own.size and own.met_by(demand.terms) >= enough
            if named and not demand.missing_from(self.titles[excerpts[0].passage.id]):
                found += [one for one in excerpts if demand.admits(one.text) and one.passage.kind == "prose"]
        found = [one for one in found if not any(one.is_part_of(other) for other in found)]
        return found if len(found) <= WHOLE_SECTION else []

    def sentences(self, *, strict: bool) -> list[Excerpt]:
        scores = {excerpt: self._score(excerpt, strict) for excerpt in self.excerpts}
        floor = 0.85 * max(scores.values(), default=0)
        rows = [one for one, score in scores.items() if one.passage.kind == "table" and score >= floor > 0]
        if len(rows) > SENTENCES:  # a few of many rows would pass for all of them
            scores = {one: score for one, score in scores.items() if one.passage.kind != "table"}
            floor = 0.85 * max(scores.values(), default=0)
        return best(scores, limit=SENTENCES, floor=floor)

    def _score(self, excerpt: Excerpt, strict: bool) -> float:
        demand, text, passage = self.demand, excerpt.text, excerpt.passage
        said = excerpt.terms | (_RISK if signals.adversity(text) >= 1 else set())
        said |= _COST if _PRICED.search(text) else set()
        section, titles = set(terms(passage.heading.partition(" > ")[2])), self.titles[passage.id]
        if not demand.met_by(said | section) or not demand.admits(text) or passage.score < self.top / 3:
            return 0
        if (
            excerpt.context
            and not demand.wants_cause
            and not demand.met_by(set(terms(excerpt.point)) | section)
        ):
            return 0
        titled, own = demand.met_by(titles), demand.met_by(said | titles)
        # A word that stands only elsewhere is half missing, and one of the title is half a sign.
        missing = (demand.missing_from(said | titles) + demand.missing_from(said | self.anywhere)) / 2
        if strict and missing > _excused(own - titled / 2):
            return 0
        # The document's own title is met by every sentence, so it brings none closer.
        title = set(terms(f"{passage.document} {passage.heading.partition(' > ')[0]}"))
        rest, met = demand.size - demand.met_by(title), own - demand.met_by(title)
        if not strict and not signals.is_ended(text):  # another row's figures are not close, but wrong
            return 0
        if not strict and (met < max(1, rest / 2) or demand.met_by(said) < 1):
            return 0
        shared = (demand.met_by(said) + own + self.rarity(said & demand.terms)) / 3
        shared += 0.5 * bool(said & self.earlier) + 0.3 * len(demand.names & set(terms(passage.document)))
        fit = (shared + 0.4 * demand.met_by(self.around[passage.id])) / demand.size
        fit += 0.3 * passage.score / (self.top or 1)
        return float(fit * self._form(excerpt) * (0.85 if missing else 1))

    def _form(self, excerpt: Excerpt) -> float:
        """A field that is labelled with what was asked is the best answer, and a bare title the worst."""
        text = excerpt.text
        if (field := _FIELD.match(text)) and not (label := Demand(field[1])).missing_from(self.demand.terms):
            return 1.25 if label.size else 1
        bare = not (excerpt.passage.kind == "table" or signals.is_ended(text))
        style = (0.9 if signals.dangles(text) else 1) * (0.85 if bare else 1)
        return float(style * (0.95 if excerpt.context else 1) * min(1, 30 / length(text)) ** 0.1)


def _excused(shared: float) -> float:
    """How many of a question's words may be missing. Two that are shared may be only its subject."""
    return float(0.75 * max(shared - 1, 0) ** 1.5)
