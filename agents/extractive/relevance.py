"""Score an excerpt for a section of the report."""

import re
from collections.abc import Iterable, Sequence

from agents.extractive import goals, signals
from agents.extractive.demands import Demand
from agents.extractive.excerpts import Excerpt, Rarity
from agents.extractive.text import HAN, YEAR, length, years
from agents.verifier.cues import any_of
from knowledge.search.words import terms

RISKS = any_of(r"risks? threats? concerns? problems? issues challenges? weakness\w*", "风险 问题 隐患 挑战")
_LIST_OF_RISKS = any_of(
    r"""^(?:\S+_){0,2}(?:risks|concerns|problems|challenges|pressures|weaknesses|threats)(?:_and_\w+)?$
    risk_factors (?:known|open)_issues went_wrong""",
    "(?:风险|问题|隐患|挑战|不足)(?:因素|提示)?$",
)
_LIST_OF_STEPS = any_of(
    r"^\W*\d*\W*(?:next_steps|(?:\w+_)?actions?(?:_items)?|recommendations|decisions|outlook|follow_up)$",
    "(?:下一步|后续|整改|应对)\\w{0,4}$ (?:建议|展望|决议)$",
)
_KIND_OF_RISK = any_of(r"(?!and|key|main|top|major)\w+_risks?$", "(?<!主要)(?<=[^与和及]{2})风险$")
_FORWARD = any_of("outlook next_steps future forecasts? plans recommendations", "展望 计划 建议 后续 下一步")
_MEASURES = any_of("measures actions?", "措施 待办")
_REPLY = any_of("(?:re|fwd?):", "(?:回复|答复|转发)[:：]")
_DECISIONS = any_of("decisions? resolutions", "决定 决议")
_DECIDED = any_of("decided agreed approved resolved voted deferred rejected", "决定 商定 批准 同意 通过了")
_ACTIONS = any_of("action_(?:items|points) ^actions$ to_dos?", "待办 行动项")
_ASSIGNED = any_of(r"^action:? will (?-i:[A-Z])\w+_to_\w+_.*_by", "负责 [日底]前 牵头")
_OVERVIEW = any_of("overview background profile introduction", "概况 背景 简介 基本情况")
INTRODUCES = any_of("who_(?:they|it)_(?:are|is) what_(?:they|it)_do(?:es)?", "基本情况 是做什么")
_ITS_OWN_YEAR = any_of("this_year of_the_year year_end", "今年 年底 本年")
_MONTH_IN_NAME = re.compile(rf"({YEAR.pattern}|20\d\d(?=[.01]))(?:[-_.年]?(0[1-9]|1[0-2]|[1-9](?=月)))?")
LEAST_FIT = 0.55
HEADED = 1.6
STALEST = 0.45
LOSS_A_MONTH = 0.04


class Relevance:
    """In `few` pages, a heading is trusted and a slight worry counts. In many, either would bring noise."""

    def __init__(
        self,
        title: str,
        intent: str,
        queries: Sequence[str],
        excerpts: Sequence[Excerpt],
        kin: str = "",
        *,
        few: bool = False,
    ) -> None:
        self.few = few
        self._rarity, self._asked = Rarity(excerpts), Demand(title)
        queries = [*queries, kin]
        self._wanted = set(terms(" ".join(queries)))
        self._hinted = set(terms(goals.keywords(intent)))
        # By their first letters, so that "programmes" also names "programs".
        named = {term[:6] for term in terms(goals.keywords(title))}
        self._named = {term for term in self._wanted if term[:6] in named}
        self._spellings = set(map(_singular, _words(" ".join(queries))))
        self._title, self._introduces = title, bool(INTRODUCES.search(intent))

    def __call__(self, excerpt: Excerpt) -> float:
        """0 for an excerpt that is beside the point, however much it is worth elsewhere."""
        relevance = self._relevance(excerpt.text, excerpt.passage.heading)
        if self.few and self.is_headed(excerpt.passage.heading):
            return float(max(relevance, HEADED) ** 0.8 * max(signals.worth(excerpt.text), 1))
        if excerpt.point != excerpt.text:  # a sentence must earn the context that it brings with it
            relevance = min(relevance, 1.3 * self._relevance(excerpt.point, ""))
        return float(relevance**0.8 * signals.worth(excerpt.text)) if relevance >= LEAST_FIT else 0

    def is_headed(self, heading: str) -> bool:
        """Whether the source itself files what follows under this section's subject."""
        own = heading.rpartition(" > ")[2]
        if RISKS.search(self._title):
            return lists_risks(own) and not _KIND_OF_RISK.search(self._title)
        if (_FORWARD.search(self._title) or _MEASURES.search(self._title)) and _LIST_OF_STEPS.search(own):
            return True
        asked, short = self._asked, length(own) <= 6 and not _REPLY.match(own)
        return bool(asked.size) and short and asked.met_by(set(terms(own))) == asked.size

    def _relevance(self, text: str, heading: str) -> float:
        """Some sections want a kind of sentence more than they want certain words."""
        fit = min(self._fit(text, heading), 2.5) if self._wanted else 1
        if RISKS.search(self._title):
            least = 0.15 if _KIND_OF_RISK.search(self._title) else 0.7
            listed = lists_risks(heading)
            adversity = 0 if signals.PROVISION.search(text) else signals.adversity(text)
            adversity += 0.15 if adversity and self.few else 0
            return max(adversity, listed) * (least + (1 - least) * min(fit, 1.3))
        if _DECISIONS.search(self._title) and _DECIDED.search(text) and not signals.OBLIGATION.search(text):
            return 1 + 0.7 * fit
        if _ACTIONS.search(self._title):
            return 1 + 0.7 * fit if _ASSIGNED.search(text) else 0.2 * fit
        if _DECISIONS.search(self._title) and not _FORWARD.search(self._title):
            return 0.2 * fit
        if _FORWARD.search(self._title):
            return 0.6 + 0.7 * fit if signals.FUTURE.search(text) else 0.3 * fit
        if _OVERVIEW.search(self._title) or self._introduces:
            telling = 3 * bool(signals.DEFINITION.search(text)) + 1.2 * bool(signals.IDENTITY.search(text))
            return telling + fit if telling and fit >= LEAST_FIT else 0.35 * fit
        fit *= 1.6 if signals.DEFINITION.search(text) else 1
        return 0.6 * fit if signals.FUTURE.search(text) and self._wanted else fit  # not yet a fact

    def _fit(self, text: str, heading: str) -> float:
        """About 1 for a telling word, and less for each further one. The passage's headings add to it."""
        # A stem alone is weak evidence: "operating" is not what "operates" was looking for.
        spelled = set(terms(" ".join(word for word in _words(text) if _singular(word) in self._spellings)))
        weights = (
            (0.4 + 0.6 * self._rarity([term]))
            * (1 if term in spelled or (HAN.match(term) and term in self._wanted) else 0.35)
            * (1.3 if term in self._named else 1)
            for term in set(terms(text)) & (self._wanted | self._hinted)
        )
        fit = sum(weight * 0.6**rank for rank, weight in enumerate(sorted(weights, reverse=True)))
        above, _, own = heading.rpartition(" > ")
        return fit + self._heading_fit(own) + 0.5 * self._heading_fit(above)

    def _heading_fit(self, heading: str) -> float:
        found = set(terms(heading))
        return 0.65 if found & self._named else 0.55 if found & self._wanted else 0


def lists_risks(heading: str) -> bool:
    return bool(_LIST_OF_RISKS.search(heading.rpartition(" > ")[2]))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d\u4e00-\u9fff]+", text.lower())


def _singular(word: str) -> str:
    return re.sub("ies$", "y", word).rstrip("es")


class Freshness:
    """Older documents count for less, unless the goal asks about their year. Names give the dates."""

    def __init__(self, goal: str, title: str, documents: Iterable[str]) -> None:
        self._forward = bool(_FORWARD.search(title))
        self._asked = years(goal)
        self._months = {name: month for name in documents if (month := _month_of(name))}
        self._now = max(self._months.values(), default=0)
        if self._asked:
            self._now = min(self._now, max(self._asked) * 12 + 12)

    def __call__(self, excerpt: Excerpt) -> float:
        month, told = self._months.get(excerpt.passage.document), years(excerpt.text)
        this_year = (self._now - 1) // 12
        if self._forward and month and max(told, default=(month - 1) // 12) < this_year:
            stale = told or self._now - month > 6 or _ITS_OWN_YEAR.search(excerpt.text)
            return 0 if stale else 0.6  # its future has probably passed
        if not month:
            return 0.7 if told and self._asked and max(told) < min(self._asked) - 1 else 1
        if (month - 1) // 12 in self._asked:
            return 1
        age = abs(self._now - month)
        # Beside newer reports, an old one's undated "so far" or "now" would mislead.
        return max(STALEST, 1 - LOSS_A_MONTH * age) * (0.5 if age >= 12 and not told else 1)


def _month_of(name: str) -> int:
    """Counted from year 0. A name with only a year is taken to report on all of it."""
    match = _MONTH_IN_NAME.search(name.rpartition("/")[2])
    return int(match[1]) * 12 + int(match[2] or 12) if match else 0
