"""Read a goal that compares things, and choose what to say of a side that has documents of its own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from agents.extractive import goals, signals
from agents.extractive.demands import Demand
from agents.extractive.excerpts import Excerpt, best, in_source_order
from agents.extractive.focus import Focus
from agents.extractive.points import points
from agents.extractive.salience import Salience
from agents.extractive.text import HAN, length
from agents.tools.passages import PassageView
from agents.tools.sources import SourceInfo
from agents.verifier.cues import any_of
from knowledge.search.words import terms

MOST_SIDES, SENTENCES_A_SIDE, SENTENCES_A_POINT = 4, 8, 2
_NAMED = (
    re.compile(
        r"(?:compare|what(?: is|['’]s| are) the differences? between) (?P<sides>.+?)"
        r"(?:(?: (?:on|for|in terms of|regarding)|:) (?P<points>.+))?",
        re.IGNORECASE,
    ),
    re.compile(r"请?(?:对比|比较)(?:一下)?(?P<sides>[^，]+?)(?:[的在：](?P<points>[^，]+?)(?:方面.*)?)?"),
)
_ADVICE = re.compile(r",? and (?:recommend|say|tell|advise)\b.*|，.*|[.?。？].*", re.IGNORECASE)
_BETWEEN = re.compile(r",? (?:and|with|to|vs|versus) (?:the )?|, (?:the )?|[和与跟及、]")
_AND = re.compile(r",? and |, |[和与及、]")
_THE_DOCUMENTS = any_of(
    r"""^compare_(?:the_)?(?:two|three|four|these|both|attached)
    ^which(?:_\w+){0,2}_is_(?:cheaper|cheapest|better)""",
    "(?:对比|比较)(?:一下)?(?:这?[两三四几]|这些) 哪[家个份].{0,4}[更最](?:便宜|划算|好)",
)
_PRICE = any_of(r"pric\w+ costs? fees? cheap\w*", "价 费用 成本 便宜 划算")


@dataclass(frozen=True)
class Comparison:
    sides: tuple[str, ...]  # none, if the goal only points at the documents
    points: tuple[str, ...]

    def questions(self) -> list[str]:
        """What to find on each side: "Police: budgets" and "Fire: budgets"."""
        joint = "的" if HAN.search("".join(self.sides)) else ": "
        pairs = (
            joint.join(filter(None, (side, point))) for point in self.points or ("",) for side in self.sides
        )
        return list(pairs)[: goals.MAX_PARTS]

    def documents(self, documents: Sequence[SourceInfo]) -> dict[str, list[str]]:
        """Each side's own, by their names and titles. Empty unless every side has some."""
        if not self.sides:
            return {one.name: [one.name] for one in documents} if 1 < len(documents) <= MOST_SIDES else {}
        titles = {one.name: set(terms(" ".join([one.name, *one.headings[:1]]))) for one in documents}
        words = [set(terms(side)) for side in self.sides]
        marks = [own - set.intersection(*words) for own in words]
        found = {
            side: [name for name, title in titles.items() if [m for m in marks if m & title] == [mark]]
            for side, mark in zip(self.sides, marks, strict=True)
        }
        return found if all(found.values()) else {}


def comparison_in(goal: str) -> Comparison | None:
    text = _ADVICE.sub("", " ".join(goal.replace("vs.", "vs").split()))
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _NAMED)), None)
    asked = tuple(filter(goals.keywords, _AND.split(match["points"] or ""))) if match else ()
    sides = _BETWEEN.split(match["sides"].removeprefix("the ")) if match else []
    if goals.wants_policy_check(goal):
        return None
    if 1 < len(sides) <= MOST_SIDES and all(0 < length(s) <= 6 and not goals.is_question(s) for s in sides):
        noun = sides[-1].partition(" ")[2]  # "police and fire budgets"
        sides = [f"{side} {noun}" if noun.islower() and " " not in side else side for side in sides]
        return Comparison(tuple(side[0].upper() + side[1:] for side in sides), asked)
    return Comparison((), asked or tuple(_PRICE.findall(goal))) if _THE_DOCUMENTS.search(goal) else None


def one_side(passages: Sequence[PassageView], asked: Sequence[str]) -> list[Excerpt]:
    """The best on each point, and then its main facts: two sources seldom word a point alike."""
    excerpts = [
        one
        for one in points(passages)
        if not one.loose
        or one.passage.kind == "table"
        or (signals.is_note(one.text) and not signals.is_debris(one.text))
    ]
    salience, chosen = Salience(excerpts, Focus("", passages)), []
    for point in asked:
        scores = {one: _fit(one, point) * salience(one) for one in excerpts}
        chosen += best(scores, limit=SENTENCES_A_POINT, floor=0.6 * max(scores.values(), default=0))
    rest = {one: salience(one) for one in excerpts if one not in chosen}
    chosen += in_source_order(best(rest, limit=SENTENCES_A_SIDE - len(chosen), floor=0))
    return [one for one in dict.fromkeys(chosen) if not any(map(one.is_part_of, chosen))]


def _fit(excerpt: Excerpt, point: str) -> float:
    heading = set(terms(excerpt.passage.heading.rpartition(" > ")[2]))
    priced = bool(_PRICE.search(point) and signals.MONEY.search(excerpt.text))
    return Demand(point).met_by(excerpt.terms | heading) + priced
