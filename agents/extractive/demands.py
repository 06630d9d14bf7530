"""What a question demands of its answer: the words to account for, and the kind of thing to add."""

import re
from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from agents.extractive import goals, signals
from agents.extractive.kin import with_kin
from agents.extractive.text import HAN, YEAR, years
from agents.verifier.cues import any_of
from knowledge.search.words import terms

# A kind of question, and what its answer must add to the question's own words. The first that fits counts.
_EXPECTED = (
    (
        any_of("^why", "为什么 为何 原因"),
        any_of(
            rf"{signals.CAUSE.pattern} after since so following blam\w+ to_[a-z]+", "(?:^|，)为 所以 致使"
        ),
    ),
    (
        any_of(
            "^when(?!_(?:do|should|can|must|may|am|are)_(?:i|we|you)) (?:what|which)_(?:year|date|month|day)",
            "何时 什么时[候间] 哪一?[年天月]",
        ),
        any_of(
            rf"{YEAR.pattern} {signals.DATE.pattern} spring summer autumn winter \w+days? weeks? months?"
            r" years? century \d+[:/]\d+",
            "[年月日周天纪] 时[期代候]",
        ),
    ),
    (
        any_of("how_(?:many|much|long|old|large|big|fast|far)", "多少 多[长大久高] 几"),
        any_of(
            "one two three four five six seven eight nine ten eleven twelve [a-z]{3,5}(?:teen|ty) half no",
            r"\d+ [两二三四五六七八九十百千万半] 一[个年次天名位家]",
        ),
    ),
    (any_of("^where"), re.compile(r"\b(?:in|at|on|near|from|to|of) (?:the [a-z]|(?:the )?[A-Z]|\d+ [A-Z])")),
    (
        any_of("^whom? ^whose name_of"),
        re.compile(
            rf"\b(?!(?:The|An?|In|On|It|This|N?[Ee]ither|Each|All|Any|No|If|We)\b|{signals.DATE.pattern})"
            r"[A-Z]\w+\b(?![a-z ]*:)|(?<=[Tt]he )(?:\w{3,}(?:[eo]r|ant|ist|ee)s?|board|chair)\b"
        ),
    ),
)
# These shape a question, and an answer need not repeat them.
_LIGHT = any_of(
    """name[sd]? called happen(?:s|ed)? get got take[sn]? took place big large long old kind type sort period
    times? amount number level status total currently now last year ever
    need(?:s|ed)? appl(?:y|ies) what['’]s
    polic(?:y|ies) compan(?:y|ies) go(?:es)? fac(?:e|es|ing) exactly quickly soon often anyone anything""",
    """(?:什么)?时[候间] 叫 名[字称] 哪一?[年天月家位些种个] 多[长大久高少] 有没有 分别 目前 现在 去年 今年
    造成 为何 何时 怎么?样 怎么[算办]? 地方 属于 具?有着? 位于 [被在] 性质 特[点性] 一共 总共 原因
    (?:[本该]|这家)?公司 面临 存在 方式
    可以 能否 需要 我们? 这次 本次 [呢吗]""",
)


@dataclass(frozen=True)
class Word:
    forms: frozenset[str]  # the terms that stand for it
    weight: float = 1


class Demand:
    def __init__(self, question: str) -> None:
        # In a question typed in capitals, these are no names.
        names = [] if question.istitle() or question.isupper() else re.findall(r"(?<= )[A-Z][a-z]+", question)
        self.names = set(terms(goals.keywords(" ".join(names))))
        self._years = years(question)
        kinds = [pair for pair in _EXPECTED if pair[0].search(question)]
        self._expected = kinds[0][1] if kinds else None
        self._given = (kinds[0][0].sub(" ", question) if kinds else question).lower()
        # Chinese has no spaces, so each character counts as half a word, and is met by a pair that holds it.
        self.words: list[Word] = []
        for piece in goals.keywords(_LIGHT.sub(" ", question)).split():
            for run in re.findall(rf"{HAN.pattern}+|[^\u4e00-\u9fff]+", piece):
                found = terms(run)
                if not HAN.match(run):
                    self.words += [Word(with_kin([term]) | {f"{term}or", f"{term}er"}) for term in found]
                elif len(run) > 1:
                    self.words += [
                        Word(with_kin(found[max(at - 1, 0) : at + 1]), 0.5) for at in range(len(run))
                    ]

    @property
    def wants_one_fact(self) -> bool:
        return self._expected is not None

    @property
    def wants_cause(self) -> bool:
        return self._expected is _EXPECTED[0][1]

    @property
    def size(self) -> float:
        return sum(word.weight for word in self.words)

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset().union(*(word.forms for word in self.words))

    def met_by(self, found: Set[str]) -> float:
        """How many of the question's words are among these terms."""
        return sum(word.weight for word in self.words if not word.forms.isdisjoint(found))

    def missing_from(self, found: Set[str]) -> float:
        """How many are not. A lone Chinese character is mostly a particle, or what is left of a word."""
        runs = groupby(self.words, key=lambda word: word.forms.isdisjoint(found))
        sizes = (sum(word.weight for word in run) for unmet, run in runs if unmet)
        return sum(size for size in sizes if size >= 1)

    def admits(self, text: str) -> bool:
        """Whether the text is of the year asked, and adds a date to "When", a number to "How many"..."""
        if self._years and years(text) and self._years.isdisjoint(years(text)):
            return False
        signs = self._expected.findall(signals.unnumbered(text)) if self._expected else None
        return signs is None or any(sign.lower() not in self._given for sign in signs)
