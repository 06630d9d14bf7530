"""Find a table's periods, categories and measures, and so what may be added up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from agents.extractive.tables.periods import Stamp, every_month, read_stamp
from agents.tools.sources import TableInfo
from agents.verifier.cues import any_of
from knowledge.content import Column
from knowledge.tables.quoting import literal, quoted

INCOME = any_of("revenues? income sales turnover receipts inflows?", "(?:营业|销售)?收入 营收 销售额 营业额")
COST = any_of("expenses? expenditures? costs? spend(?:ing)? outflows?", "支出 费用 成本")
_RATE = any_of(
    r"""rates? ratios? margins? percent\w* pct share(?!_capital) growth yield prices? per unit_cost average
    avg mean median score rating index age temperature discount probability likelihood
    days_(?:late|overdue|to)""",
    "率 比 单价 价格 均 评分 得分 指数 年龄 温度 折扣 每 %",
)
_LEVEL = any_of(
    r"""balances? assets? liabilit\w+ equity inventory stock headcount employees staff(?!_cost) population
    cash(?!_flow) debt cumulative ytd subscribers members limit""",
    "余额 资产 负债 权益 库存 存货 人数 人口 累计 额度",
)
_IDENTIFIER = any_of(
    """id no nr code zip postcode phone rank ref sku ^(?:year|month|quarter|week|day)$ (?<!^)number$ notes?
    lat(?:itude)? lon(?:gitude)?""",
    "号$ 编码 代码 邮编 电话 排名 附注 ^# ^年[份度]?$ ^月份?$ ^季度$",
)
_TIME = any_of("years? fy date period month quarter", "年 月 季度 日期 期间 时间")
_YEAR = any_of("^(?:fiscal_|financial_)?year$ ^fy$", "^年[份度]?$ ^财年$")
_QUARTER = any_of("^quarter$", "^季度$")
_MONTH = any_of("^month$", "^月份?$")
_MONEY = any_of("amount value total profit", "金额 利润")
# A column is a kind if its values name different things, so that a sum across them means nothing.
_KIND_NAME = any_of(
    "line_item metrics? indicators? measure kpi variable scenario currency ^unit$", "指标 科目 币种 计量单位"
)
_KIND_VALUES = (
    INCOME,
    COST,
    any_of("profit earnings ebitda surplus", "利润"),
    any_of("assets?", "资产"),
    any_of(r"liabilit\w+", "负债"),
    any_of("^actuals?$", "^实际"),
    any_of("^(?:budget|forecast|plan|target)$", "^(?:预算|预测|计划|目标)"),
)
_TEAM = any_of("department team function", "部门")  # where "Sales" is no kind of income
MOST_VALUES = 200

Rows = Sequence[Sequence[Any]]


def spaced(column: Column) -> str:
    return re.sub(r"_|(?<=[a-z]{2})(?=[A-Z][a-z]|ID)", " ", column.name)


@dataclass(frozen=True)
class Shape:
    table: TableInfo
    measures: tuple[Column, ...]  # for a statement, its latest period
    labels: tuple[Column, ...]  # the columns of text that are not about time
    kind: Column | None
    across: bool = False  # a statement: line items down, and a column for each period
    clock: str = ""  # SQL for a row's period
    stamps: tuple[Stamp, ...] = ()
    kinds: tuple[str, ...] = ()
    totals: bool = True  # whether it has total rows, which is assumed until it is probed

    @property
    def categories(self) -> list[Column]:
        return [
            column
            for column in self.labels
            if column != self.kind and column.distinct >= 2 and not _IDENTIFIER.search(spaced(column))
        ]

    @property
    def held(self) -> list[Stamp]:
        return [stamp for stamp in self.stamps if not stamp.empty]

    @property
    def daily(self) -> bool:
        """Whether the clock gathers several dates into one month."""
        dates = [column.distinct for column in self.table.columns if column.type == "date"]
        return bool(self.clock and dates) and dates[0] > len(self.held)

    @property
    def row_a_period(self) -> bool:
        rows = len(self.held) * max(len(self.kinds), 1)
        return self.across or (self.table.rows <= rows and not self.categories)

    @property
    def relation(self) -> str:
        """Total rows are kept apart. A statement's lines are never added up, so there they can rejoin."""
        table = quoted(self.table.name)
        if not (self.across and self.kind and self.totals):
            return table
        columns = ", ".join(map(quoted, [self.kind.name, *(stamp.text for stamp in self.stamps)]))
        return f"(SELECT {columns} FROM {table} UNION ALL SELECT {columns} FROM totals.{table})"

    def probes(self) -> tuple[str, str, str]:
        """Queries for what the schema does not show in full: the periods, the kinds and the total rows."""
        periods = f"SELECT DISTINCT {self.clock} FROM {self.relation} ORDER BY 1 DESC" if self.clock else ""
        if not self.kind:
            return periods, "", ""
        # A statement may have two lines called "Other", which cannot be told apart.
        single = " HAVING count(*) = 1" if self.across else ""
        largest = f"abs(sum({quoted(self.measures[0].name)})) DESC, 1"
        return (
            periods,
            f"SELECT {quoted(self.kind.name)} FROM {self.relation} GROUP BY 1{single} ORDER BY {largest}",
            f"SELECT total_label FROM totals.{quoted(self.table.name)} LIMIT 1" if self.across else "",
        )

    def probed(self, periods: Rows, kinds: Rows, totals: Rows) -> "Shape":
        stamps = self.stamps or sorted(stamp for [text] in periods if (stamp := read_stamp(text or "")))
        stamps = every_month(stamps) if self.clock.startswith("strftime") else stamps
        named = tuple(kind for [kind] in kinds if kind)
        return replace(self, stamps=tuple(stamps), kinds=named, totals=bool(totals))

    def during(self, stamps: Sequence[Stamp]) -> str:
        texts = sorted(stamp.text for stamp in stamps)
        if len(texts) == 1:
            return f"{self.clock} = {literal(texts[0])}"
        if all(stamp in stamps or not texts[0] <= stamp.text <= texts[-1] for stamp in self.stamps):
            return f"{self.clock} BETWEEN {literal(texts[0])} AND {literal(texts[-1])}"
        return f"{self.clock} IN ({', '.join(map(literal, texts))})"


@dataclass(frozen=True)
class Series:
    """One thing that a table counts: a measure, or one kind or line of it."""

    shape: Shape
    measure: Column
    kind: str = ""
    filters: tuple[str, ...] = ()

    @property
    def is_rate(self) -> bool:
        """A rate or price is never summed."""
        return self.measure.unit == "%" or bool(_RATE.search(self._words))

    @property
    def is_money(self) -> bool:
        return not self.is_rate and bool(_MONEY.search(self._words) or COST.search(self._words))

    @property
    def is_level(self) -> bool:
        """A level belongs to a moment, and is never summed over time."""
        return self.is_rate or bool(_LEVEL.search(self._words))

    @property
    def _words(self) -> str:
        return self.kind if self.shape.across else f"{self.kind} {spaced(self.measure)}"

    def source(self, *conditions: str) -> str:
        """The FROM and WHERE clauses."""
        kind = f"{quoted(self.shape.kind.name)} = {literal(self.kind)}" if self.shape.kind else ""
        where = " AND ".join(filter(None, (kind, *self.filters, *conditions)))
        return f"FROM {self.shape.relation}" + (f" WHERE {where}" if where else "")

    def amount(self, stamps: Sequence[Stamp] = (), function: str = "sum") -> str:
        if self.shape.across:
            return "(" + " + ".join(f"{function}({quoted(stamp.text)})" for stamp in stamps) + ")"
        whole = f"{function}({quoted(self.measure.name)})"
        return f"{whole} FILTER (WHERE {self.shape.during(stamps)})" if stamps else whole


def all_series(shape: Shape) -> list[Series]:
    kinds = shape.kinds if shape.kind else ("",)
    return [Series(shape, measure, kind) for measure in shape.measures for kind in kinds]


def shape_of(table: TableInfo) -> Shape:
    numbers = [column for column in table.columns if column.type in ("integer", "number")]
    texts = [column for column in table.columns if column.type == "text"]
    dated = [c for c in numbers if c.unit != "%" and not _RATE.search(c.name) and read_stamp(c.name)]
    stamps = {stamp: column for column in dated if (stamp := read_stamp(column.name))}
    if texts and len({(stamp.year, stamp.first, stamp.last) for stamp in stamps}) == len(stamps) >= 2:
        lines = max(texts[:2], key=lambda column: column.distinct)
        return Shape(
            table, (stamps[max(stamps)],), (lines,), lines, across=True, stamps=tuple(sorted(stamps))
        )
    clock, timed = _clock(table.columns)
    measures = sorted((c for c in numbers if c not in timed and not _IDENTIFIER.search(spaced(c))), key=_rank)
    labels = [column for column in texts if column not in timed]
    kind = min(filter(_is_kind, labels), key=lambda column: column.distinct, default=None)
    return Shape(table, tuple(measures), tuple(labels), kind if measures else None, clock=clock)


def _rank(measure: Column) -> tuple[bool, ...]:
    """Income comes first, then other money, then counts, then rates."""
    words = spaced(measure)
    return bool(_RATE.search(words)), not INCOME.search(words), not (measure.unit or _MONEY.search(words))


def _is_kind(column: Column) -> bool:
    if not 2 <= column.distinct <= MOST_VALUES or _TEAM.search(column.name):
        return False
    met = {next((kind for kind in _KIND_VALUES if kind.search(value)), None) for value in column.examples}
    return bool(_KIND_NAME.search(spaced(column))) or len(met - {None}) >= 2


def _clock(columns: Sequence[Column]) -> tuple[str, list[Column]]:
    """SQL for a row's period, and the columns that are about time."""
    year, quarter, month = (
        next((column for column in columns if pattern.search(spaced(column))), None)
        for pattern in (_YEAR, _QUARTER, _MONTH)
    )
    dates = [column for column in columns if column.type == "date"]
    spelled = list(filter(_spells_periods, columns))
    timed = [*dates, *spelled, *filter(None, (year, quarter, month))]
    if dates:
        return f"strftime({quoted(dates[0].name)}, '%Y-%m')", timed
    if year and (part := month or quarter):
        joint = " Q" if part is quarter and part.type == "integer" else " "
        return f"({quoted(year.name)} || '{joint}' || {quoted(part.name)})", timed
    if spelled:
        column = quoted(spelled[0].name)
        return column if spelled[0].type == "text" else f"CAST({column} AS TEXT)", timed
    return "", timed


def _spells_periods(column: Column) -> bool:
    short = column.type == "text" and all(len(value) <= 10 for value in column.examples)
    named = _TIME.search(spaced(column)) and column.type != "number"
    return bool((short or named) and column.examples) and all(map(read_stamp, column.examples))
