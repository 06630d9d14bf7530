"""Score an excerpt for a section of the report."""

import re
from collections.abc import Callable, Iterable, Sequence

from agents.extractive import goals, signals
from agents.extractive.excerpts import Excerpt, Rarity
from agents.extractive.text import HAN, YEAR, any_of, years
from knowledge.search.words import terms

# Some sections want a kind of sentence, more than they want certain words. A lens takes the sentence and
# how well its words fit, and gives its relevance.
_Lens = Callable[[str, float], float]
_LENSES: tuple[tuple[re.Pattern[str], _Lens], ...] = (
    (
        any_of(r"risks? threats? concerns? problems? issues challenges? weakness\w*", "风险 问题 隐患 挑战"),
        lambda text, fit: signals.adversity(text) * (0.3 + 0.7 * min(fit, 1.3)),
    ),
    (
        any_of(r"outlook next_steps future forecasts? plans recommendations", "展望 计划 建议 后续 下一步"),
        lambda text, fit: 0.5 + fit if signals.FUTURE.search(text) else 0.4 * fit,
    ),
    (
        any_of("overview background profile introduction", "概况 背景 简介 基本情况"),
        lambda text, fit: 1 + fit if signals.IDENTITY.search(text) and fit else 0.6 * fit,
    ),
)
_MONTH_IN_NAME = re.compile(rf"({YEAR.pattern}|20\d\d(?=[.01]))(?:[-_.年]?(0[1-9]|1[0-2]|[1-9](?=月)))?")
STALEST = 0.5
LOSS_A_MONTH = 0.04


class Relevance:
    def __init__(self, title: str, queries: Sequence[str], excerpts: Sequence[Excerpt]) -> None:
        self._rarity = Rarity(excerpts)
        self._named = set(terms(goals.keywords(title)))
        self._wanted = set(terms(" ".join(queries)))
        self._spellings = {
            word.removesuffix("s") for word in re.findall(r"[a-z]+", " ".join(queries).lower())
        }
        self._lens = next((lens for cue, lens in _LENSES if cue.search(title)), lambda text, fit: fit)

    def __call__(self, excerpt: Excerpt) -> float:
        fit = self._fit(excerpt) if self._wanted else 1
        return float(min(self._lens(excerpt.text, fit), 2.5) ** 0.8 * signals.worth(excerpt.text))

    def _fit(self, excerpt: Excerpt) -> float:
        """About 1 for a telling word, and less for each further one. The passage's heading adds to it."""
        # A stem alone is weak evidence: "operating" is not what "operates" was looking for.
        words = re.findall(r"[a-z]+", excerpt.text.lower())
        spelled = set(terms(" ".join(word for word in words if word.removesuffix("s") in self._spellings)))
        weights = (
            (0.4 + 0.6 * self._rarity([term]))
            * (1 if term in spelled or HAN.match(term) else 0.4)
            * (1.4 if term in self._named else 1)
            for term in excerpt.terms & self._wanted
        )
        fit = sum(weight * 0.6**rank for rank, weight in enumerate(sorted(weights, reverse=True)))
        heading = set(terms(excerpt.passage.heading.rpartition(" > ")[2]))
        return fit + (0.5 if heading & self._named else 0.3 if heading & self._wanted else 0)


class Freshness:
    """Older documents count for less, unless the goal asks about their year. Names give the dates."""

    def __init__(self, goal: str, documents: Iterable[str]) -> None:
        self._asked = years(goal)
        self._months = {name: month for name in documents if (month := _month_of(name))}
        self._now = max(self._months.values(), default=0)
        if self._asked:
            self._now = min(self._now, max(self._asked) * 12 + 12)

    def __call__(self, excerpt: Excerpt) -> float:
        month = self._months.get(excerpt.passage.document)
        if not month:
            told = years(excerpt.text)
            return 0.7 if told and self._asked and max(told) < min(self._asked) - 1 else 1
        if (month - 1) // 12 in self._asked:
            return 1
        return max(STALEST, 1 - LOSS_A_MONTH * abs(self._now - month))


def _month_of(name: str) -> int:
    """Counted from year 0. A name with only a year is taken to report on all of it."""
    match = _MONTH_IN_NAME.search(name.rpartition("/")[2])
    return int(match[1]) * 12 + int(match[2] or 12) if match else 0
