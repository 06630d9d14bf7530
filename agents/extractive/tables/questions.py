"""Answer a number question from a table: a sum, average, count, extreme, breakdown or change."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from agents.extractive import goals
from agents.extractive.tables.periods import Stamp, label, latest_two, read_stamp
from agents.extractive.tables.shapes import INCOME, Series, Shape, all_series, literal, name, spaced
from agents.extractive.tables.survey import View
from agents.extractive.tables.wording import Figure, Voice, plain
from agents.extractive.text import HAN, any_of, years
from knowledge.content import Column
from knowledge.search.words import terms

_AVERAGE = any_of("average mean", "平均 均值")
_HIGHEST = any_of("highest largest biggest most best top maximum greatest peak", "最[高多大好]")
_LOWEST = any_of("lowest smallest least fewest worst minimum", "最[低少小差]")
_COUNT = any_of("how_many number_of count", "多少[个笔条家名位行次种] 几[个笔条家名位行次种]")
_CHANGE = any_of(
    r"chang\w+ grow\w* grew increas\w+ decreas\w+ rise rose fall fell compared?",
    "增长 变化 增加 减少 下降 同比",
)
_EACH = any_of("by each per every", "各 每个 按 分别")
_TOTAL = any_of("total sum overall altogether how_much", "总共 一共 合计 总计 总额 总")
_NOT_A_NUMBER = any_of("^why ^how_(?:does|do|can) forecast expected will", "为什么 为何 原因 预计 预测")
_ROWS = any_of(
    "rows? records? entries orders? transactions? invoices? items lines", "记录 订单 交易 [笔条行]"
)
_MONTH, _YEAR = (
    any_of("months?", "个月 月份 哪月"),
    any_of("(?:which|what|by|each|per)_year", "哪一?年 年[份度] [各每]年"),
)
_FILLER = re.compile(
    r"\d*[年月]份?|第?[一二三四\d]季度|[上下]半年|全年|公司|我们|我司|地区|区域|产品|部门|全部|所有|数据|表[中里格]|相比|达到|[在有为共中从到至与比较个]"
    r"|\b(?:Q[1-4]|H[12]|FY\d*|(?:19|20)\d\d(?:-\d\d)?|USD|EUR|GBP|I)\b"
)
MAX_GROUPS = 12


def value_probe(shape: Shape, question: str) -> str:
    """A query for the cells that the question spells out, as (column, value)."""
    selects = [
        f"SELECT DISTINCT {literal(column.name)}, {name(column.name)} FROM {name(shape.table.name)}"
        f" WHERE contains({literal(question.lower())}, lower({name(column.name)}))"
        for column in shape.table.columns[:30]
        if column.type == "text" and column != shape.kind and name(column.name) not in shape.clock
    ]
    return " UNION ALL ".join(selects) + " ORDER BY 1, 2 LIMIT 100" if selects else ""


def answer(
    question: str, shape: Shape, cells: Sequence[Sequence[Any]], voice: Voice
) -> tuple[float, Figure] | None:
    """The figure, and how much of the question it accounts for. None if the question is beyond this table."""
    values = _named_values(question, cells)
    named = [value for some in values.values() for value in some]
    rest = question
    for value in named:
        rest = re.sub(re.escape(value), " ", rest, flags=re.IGNORECASE)
    periods = _periods(rest, shape.stamps)
    series = max(all_series(shape), key=lambda one: _likeness(one, rest), default=None)
    likeness = _likeness(series, rest) if series else 0
    if periods is None or _NOT_A_NUMBER.search(question) or _names_unknown(rest, shape):
        return None
    filters = tuple(f"{name(column)} IN ({', '.join(map(literal, some))})" for column, some in values.items())
    scope = voice.say("scope", values=voice.join(named)) if named else ""
    texts = [c for c in shape.table.columns if c.type == "text" and name(c.name) not in shape.clock]
    group = next((c for c in texts if c.name not in values and _mentions(rest, spaced(c))), None)
    group = group or next((c for c in texts if len(values.get(c.name, ())) > 1), None)
    stamps = [stamp for period in periods for stamp in period]
    if _COUNT.search(rest) and (likeness < 1 or _ROWS.search(rest)):
        counted = (
            group or _ROWS.search(rest) or set(terms(rest)) & set(terms(shape.table.name.replace("_", " ")))
        )
        return (
            (len(named) + 1, _count(shape, group, filters, stamps, scope, voice))
            if counted and (shape.clock or not stamps)
            else None
        )
    if not series or likeness < 0.5:
        return None
    series = replace(series, filters=filters)
    what = voice.say("scoped", what=voice.what(series), scope=scope) if scope else voice.what(series)
    figure = _figure(rest, series, what, group, periods, voice)
    return (likeness + len(named), figure) if figure else None


def _figure(
    question: str, series: Series, what: str, group: Column | None, periods: list[list[Stamp]], voice: Voice
) -> Figure | None:
    shape, stamps = series.shape, [stamp for period in periods for stamp in period]
    end = "highest" if _HIGHEST.search(question) else "lowest" if _LOWEST.search(question) else ""
    average = bool(_AVERAGE.search(question)) and bool(shape.measures)
    key = name(group.name) if group and (end or _EACH.search(question)) and shape.measures else ""
    if shape.clock and not key and (end or _EACH.search(question)):
        key = shape.clock if _MONTH.search(question) else ""
        key = key or (rf"regexp_extract({shape.clock}, '\d{{4}}')" if _YEAR.search(question) else "")
    if series.is_rate and shape.measures and not (end and not key) and shape.table.rows > len(shape.stamps):
        average = True
    if not key and not end and not average and shape.stamps:
        one_moment = series.is_level or not shape.measures
        if series.is_level and shape.daily:
            return None
        if len(periods) > 1:
            before, after = (
                period[-1:] if series.is_level else period for period in (periods[0], periods[-1])
            )
            return View(series, before, after, voice).total(what)
        if _CHANGE.search(question) or (one_moment and not stamps):
            known = [stamp for stamp in shape.stamps if not stamps or stamp <= max(stamps)]
            return View(series, *latest_two(known, level=one_moment or len(stamps) == 1), voice).total(what)
        return View(series, [], stamps[-1:] if series.is_level else stamps or shape.stamps, voice).total(what)
    if not shape.measures:
        return None
    if series.is_level and not average and shape.stamps and key and shape.clock not in key:
        stamps = (stamps or list(shape.stamps))[-1:]
    period = label(stamps or shape.stamps, voice.language) if shape.stamps else ""
    when, source = (
        voice.when(period),
        series.source(shape.during(stamps or shape.stamps) if shape.stamps else ""),
    )
    function = "avg" if average else "sum" if key or not end else {"highest": "max", "lowest": "min"}[end]
    amount = f"{series.amount(function=function)} AS {name(period or function)}"
    if not key:
        return Figure(
            f"SELECT {amount} {source}",
            lambda value: (
                ""
                if value is None
                else voice.say(function, what=what, when=when, value=voice.value(value, series))
            ),
        )
    what = voice.say("average", what=what) if average else what
    query = f"SELECT {key}, {amount} {source} GROUP BY 1 HAVING {series.amount(function='count')} > 0"

    def who(cell: str | None) -> str:
        stamp = read_stamp(cell or "") if shape.clock and shape.clock in key else None
        return label([stamp], voice.language) if stamp else cell or "—"

    if end:
        order = "DESC" if end == "highest" else "ASC"
        return Figure(
            f"{query} QUALIFY rank() OVER (ORDER BY {series.amount(function=function)} {order}) = 1 ORDER BY 1",
            lambda rows: voice.say(
                "rank",
                who=voice.join([who(row[0]) for row in rows]),
                end=voice.say(end),
                what=what,
                when=when,
                value=voice.value(rows[0][1], series),
            ),
            many=True,
        )
    return Figure(
        f"{query} ORDER BY {'2 DESC, 1' if group else '1'} LIMIT {MAX_GROUPS + 1}",
        lambda rows: voice.say(
            "groups",
            what=what,
            when=when,
            group=plain(spaced(group)) if group else voice.say("period"),
            values=voice.join(
                [f"{who(cell)} {voice.value(value, series)}" for cell, value in rows[:MAX_GROUPS]]
                + ["…"] * (len(rows) > MAX_GROUPS)
            ),
        ),
        many=True,
    )


def _count(
    shape: Shape,
    column: Column | None,
    filters: Sequence[str],
    stamps: Sequence[Stamp],
    scope: str,
    voice: Voice,
) -> Figure:
    where = " AND ".join([*filters, *([shape.during(stamps)] if stamps else [])])
    period = label(stamps, voice.language) if stamps else ""
    counted = f"DISTINCT {name(column.name)}" if column else "*"
    return Figure(
        f"SELECT count({counted}) AS {name(period or 'count')} FROM {name(shape.table.name)}"
        + (f" WHERE {where}" if where else ""),
        lambda value: voice.say(
            "distinct" if column else "count",
            table=shape.table.document,
            what=column and plain(spaced(column)),
            value=f"{value:,}",
            scope=scope,
            when=voice.when(period),
        ),
    )


def _named_values(question: str, cells: Sequence[Sequence[Any]]) -> Mapping[str, list[str]]:
    """Whole words only, and "North East" is not also "North". A single letter must match in case."""
    found: dict[str, list[str]] = {}
    for column, value in sorted(cells, key=lambda cell: -len(cell[1])):
        pattern = re.compile(
            rf"(?<![A-Za-z\d]){re.escape(value)}(?![A-Za-z\d])"
            if not HAN.search(value)
            else re.escape(value),
            re.IGNORECASE if len(value) > 2 else 0,
        )
        if value.strip() and not _TOTAL.fullmatch(value) and pattern.search(question):
            found.setdefault(column, []).append(value)
            question = pattern.sub(" ", question)
    return found


def _periods(question: str, stamps: Sequence[Stamp]) -> list[list[Stamp]] | None:
    """The table's periods for each that the question names, in order. None if it lacks one of them."""
    asked = read_stamp(question)
    if not asked:
        return []
    named = sorted(years(question)) or [asked.year or max((stamp.year for stamp in stamps), default=0)]
    periods = [
        [s for s in stamps if s.year == year and asked.first <= s.first and s.last <= asked.last]
        for year in named
    ]
    return periods if all(periods) else None


def _likeness(series: Series, question: str) -> float:
    """How well the question names the series. Any word for income stands for the others."""
    if (
        series.shape.kind
        and not _mentions(question, series.kind)
        and not (INCOME.fullmatch(series.kind) and INCOME.search(question))
    ):
        return 0
    own = set(terms(Voice("en").what(series)))
    met = own & set(terms(question))
    synonym = 0.9 if INCOME.search(question) and INCOME.fullmatch(Voice("en").what(series)) else 0
    nameless = (
        0.5 if len(series.shape.measures) == 1 and (_TOTAL.search(question) or INCOME.search(question)) else 0
    )
    return max(len(met) / max(len(own), 1) + 0.1 * len(met), synonym, nameless)


def _mentions(question: str, heading: str) -> bool:
    own = terms(plain(heading)) if heading.strip(" :：") else []
    return bool(own) and len(set(own) & set(terms(question))) >= len(own) / 2


def _names_unknown(question: str, shape: Shape) -> bool:
    """Whether the question narrows itself by a name or number that the table lacks, such as another region."""
    table = shape.table
    known = " ".join([table.document, table.title, *shape.kinds, *map(spaced, table.columns)]).lower()
    for pattern in (
        _FILLER,
        _AVERAGE,
        _HIGHEST,
        _LOWEST,
        _COUNT,
        _CHANGE,
        _EACH,
        _TOTAL,
        _ROWS,
        _MONTH,
        INCOME,
    ):
        question = pattern.sub(" ", question)
    words = re.findall(r"(?<!^)\b[A-Z]\w+|\d+", question) + re.findall(
        f"{HAN.pattern}{{2,}}", goals.keywords(question)
    )
    strange = [word for word in words if not read_stamp(word) and word.lower() not in known]
    return any(not HAN.match(word) or not any(term in known for term in terms(word)) for word in strange)
