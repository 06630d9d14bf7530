"""Read a number question against one table: what it asks, of which rows, and whether the table can tell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from agents.extractive import goals
from agents.extractive.kin import with_kin
from agents.extractive.tables.periods import MONTH, Stamp, read_stamp
from agents.extractive.tables.shapes import INCOME, Series, Shape, all_series, spaced
from agents.extractive.tables.wording import plain, series_name
from agents.extractive.text import HAN, YEAR, years
from agents.verifier.cues import any_of
from knowledge.content import Column
from knowledge.search.words import terms

AVERAGE = any_of("average mean", "平均 均值")
HIGHEST = any_of("highest largest biggest most best top maximum greatest peak fastest", "最[高多大好快]")
LOWEST = any_of("lowest smallest least fewest worst minimum", "最[低少小差]")
COUNT = any_of("how_many number_of count", "(?:多少|几)[个笔条家名位行次种]")
CHANGE = any_of(
    r"chang\w+ grow\w* grew increas\w+ decreas\w+ rise rose fall fell declin\w+ compared? difference",
    "增长率? 变化 增加 减少 下降 同比",
)
FALL = any_of(r"fall fell decreas\w+ declin\w+", "减少 下降")
WHICH = any_of("which what who", "哪 谁")
OVER = any_of(
    "(?:over|above|exceed(?:s|ed)?)(?=_(?:the_|their_|its_)?(?:budget|target|plan))",
    "超[出过]?(?=预算|目标|计划)",
)
UNDER = any_of(
    "(?:under|below|missed)(?=_(?:the_|their_|its_)?(?:budget|target|plan))",
    "(?:低于|未达到?|未完成)(?=预算|目标|计划)",
)
EACH = any_of("by each per every", "各 每个? 按 分别")
TOTAL = any_of("total sum overall altogether how_much", "总共 一共 合计 总[计额]?")
ROWS = any_of("rows? records? entries orders? transactions? invoices? lines", "记录 订单 交易 [笔条行]")
BY_MONTH = any_of("months?", "个月份? 月份 哪月 [各每]月")
BY_YEAR = any_of("(?:which|what|by|each|per)_year", "哪一?年 年[份度] [各每]年")
_NOT_A_FIGURE = any_of("^why ^how_(?:does|do|can) forecast expected will", "为什么 为何 原因 预计 预测")
_HOW_MUCH = any_of("how_much", "多少钱")
_SELLING = any_of("sell sold", "卖")
_FILLER = any_of(
    r"""Q[1-4] H[12] FY\d* (?:first|second|third|fourth)_(?:quarter|half) years? fiscal amount value figure
    percent(?:age)? company sell sold selling earn\w* spen[dt] made make bring brought generated? placed?
    there different distinct single table sheet data us calculate compute usd eur gbp dollars""",
    r"""\d+月份? 第?[一二三四\d]季度 [上下]半年 全年 公司 我们 我司 地区 全部 所有 数据 表[中里格] 相比 达到
    实现 不同 单笔 金额 哪一?个 [年在有为共中从到至与比较个卖元]""",
)
_OPERATIONS = (OVER, UNDER, AVERAGE, HIGHEST, LOWEST, COUNT, CHANGE, BY_MONTH, BY_YEAR, EACH, TOTAL, ROWS)


@dataclass(frozen=True)
class Asked:
    words: str  # the question without the values that it names
    values: dict[str, list[str]]  # by column
    periods: list[list[Stamp]]  # the table's own, for each period that the question names
    series: Series | None
    likeness: float  # of the series to the question
    group: Column | None

    @property
    def stamps(self) -> list[Stamp]:
        return [stamp for period in self.periods for stamp in period]

    def says(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self.words))


def read_question(question: str, shape: Shape, cells: Sequence[Sequence[Any]], subjects: str) -> Asked | None:
    """None if it names anything that the table lacks: a total over the wrong rows is worse than none.

    `cells` are the (column, value) pairs that stand in the question, and `subjects` the documents' titles.
    """
    values, words = _take_values(question, cells)
    periods = _periods(words, shape.stamps)
    series = max(all_series(shape), key=lambda one: _likeness(one, words), default=None)
    likeness = _likeness(series, words) if series else 0
    columns = shape.table.columns
    known = [
        subjects,
        shape.table.name.replace("_", " "),
        shape.table.document,
        shape.table.title,
        *map(spaced, columns),
    ]
    if periods is None or _NOT_A_FIGURE.search(question):
        return None
    if _names_more(words, " ".join([*known, series.kind if series else ""])):
        return None
    labels = [column for column in shape.labels if column != shape.kind]
    groups = [c for c in labels if c.name not in values and _share(spaced(c), words) >= 0.5]
    groups += [c for c in labels if len(values.get(c.name, ())) > 1]
    return Asked(
        words, values, periods, series if likeness else None, likeness, groups[0] if groups else None
    )


def _take_values(question: str, cells: Sequence[Sequence[Any]]) -> tuple[dict[str, list[str]], str]:
    """Whole words only, and "North East" is not also "North". A code such as "IT" must match in case."""
    found: dict[str, list[str]] = {}
    for column, value in sorted(cells, key=lambda cell: -len(cell[1])):
        whole = re.escape(value) if HAN.search(value) else rf"(?<![A-Za-z\d]){re.escape(value)}(?![A-Za-z\d])"
        pattern = re.compile(whole, re.IGNORECASE if len(value) > 2 else 0)
        if value.strip() and pattern.search(question):
            found.setdefault(column, []).append(value)
            question = pattern.sub(" ", question)
    return found, question


def _periods(question: str, stamps: Sequence[Stamp]) -> list[list[Stamp]] | None:
    """None if the table lacks one of them. A month or quarter with no year is of the latest year."""
    pieces = re.split(r"\b(?:and|to|with|from|versus|vs)\b|[和与到至比]", question)
    asked = [stamp for piece in pieces if (stamp := read_stamp(piece))]
    if len(asked) < len(years(question)):
        asked = [Stamp(year, asked[0].first, asked[0].last, "") for year in years(question)]
    usual = max(years(question) or [stamp.year for stamp in stamps], default=0)
    periods = [
        [s for s in stamps if s.year == (one.year or usual) and one.first <= s.first and s.last <= one.last]
        for one in asked
    ]
    return sorted(periods) if all(periods) else None


def _likeness(series: Series, question: str) -> float:
    """How well the question names the series, or 0. Any word for income stands for the others."""
    called = series_name(series)
    if INCOME.fullmatch(called) and (INCOME.search(question) or _SELLING.search(question)):
        return max(0.9, 1.1 * _share(called, question))
    if series.kind and _share(series.kind, question) < 0.75:
        return 0
    if (share := _share(called, question)) >= 0.5:
        return share + 0.1 * share * len(terms(called))
    # "How much" is asked of money, if no other measure is named.
    return (
        0.4 if len(series.shape.measures) == 1 else 0.3 * bool(series.is_money and _HOW_MUCH.search(question))
    )


def _share(heading: str, question: str) -> float:
    own = set(terms(plain(heading)))
    asked = set(terms(question))
    return max(len(own & asked), 0.8 * len(own & with_kin(asked))) / max(len(own), 1)


def _names_more(question: str, known: str) -> bool:
    vocabulary = with_kin(terms(known))
    for term in filter(HAN.match, terms(question)):
        question = question.replace(term, "  ") if term in vocabulary else question
    for pattern in (YEAR, MONTH, INCOME, *_OPERATIONS, _FILLER):
        question = pattern.sub(" ", question)
    return bool(set(terms(goals.keywords(question))) - vocabulary)
