"""Find a table's periods, categories and measures, and so what may be added up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agents.extractive.tables.periods import Stamp, read_stamp
from agents.extractive.text import any_of
from agents.tools.sources import TableInfo
from knowledge.content import Column

INCOME = any_of("revenues? income sales turnover receipts inflows?", "收入 营收 销售额 营业额")
COST = any_of("expenses? expenditures? costs? spend(?:ing)? outflows?", "支出 费用 成本")
RATE = any_of(
    r"rates? ratios? margins? percent\w* pct share growth yield prices? per unit_cost average avg mean median score"
    r" rating index age temperature discount",
    "率 比 单价 价格 均 评分 得分 指数 年龄 温度 折扣 每",
)
LEVEL = any_of(
    r"balances? assets? liabilit\w+ equity inventory stock headcount employees staff population cash(?!_flow) debt"
    " cumulative ytd subscribers members limit",
    "余额 资产 负债 权益 库存 存货 人数 人口 累计 额度",
)
_IDENTIFIER = any_of(
    "id no nr code zip postcode phone rank ref sku years? month quarter week day (?<!^)number$ lat(?:itude)? lon(?:gitude)?",
    "号$ 编码 代码 邮编 电话 排名 ^年[份度]?$ ^月份?$ ^季度$",
)
_TIME = any_of("years? fy date period month quarter", "年 月 季度 日期 期间 时间")
_YEAR_NAME = any_of("^(?:fiscal_|financial_)?year$ ^fy$", "^年[份度]?$ ^财年$")
_PART_NAME = any_of("^month$ ^quarter$", "^月份?$ ^季度$")
# A column whose values name different things, so that a sum across them means nothing.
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
_MONEY = any_of("amount value total profit", "金额 利润")
MAX_CATEGORY_VALUES = 200


def name(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def spaced(column: Column) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", column.name)


@dataclass(frozen=True)
class Shape:
    """A long table has a `clock`, or no periods. A statement has periods across, and no `measures`."""

    table: TableInfo
    measures: tuple[Column, ...]
    categories: tuple[Column, ...]
    kind: Column | None
    clock: str = ""  # SQL for a row's period
    stamps: tuple[Stamp, ...] = ()
    kinds: tuple[str, ...] = ()
    daily: bool = False  # the clock gathers several dates into a month

    @property
    def relation(self) -> str:
        """Total rows are kept apart. A statement's lines are never added up, so there they can rejoin."""
        table = name(self.table.name)
        if self.measures or not any("total_label" in note for note in self.table.notes):
            return table
        columns = ", ".join(name(column.name) for column in self.table.columns)
        return f"(SELECT {columns} FROM {table} UNION ALL SELECT {columns} FROM totals.{table})"

    def probes(self) -> list[str]:
        """Queries for the periods and the kinds, of which the schema shows only the first few."""
        table = self.relation
        periods = (
            f"SELECT {self.clock} FROM {table} WHERE {self.clock} IS NOT NULL GROUP BY 1 ORDER BY 1 DESC"
        )
        kinds = ""
        if self.kind:
            # A statement may have two lines called "Other", which cannot be told apart.
            single = "" if self.measures else " HAVING count(*) = 1"
            size = name(self.measures[0].name if self.measures else max(self.stamps).text)
            kinds = f"SELECT {name(self.kind.name)} FROM {table} GROUP BY 1{single} ORDER BY abs(sum({size})) DESC, 1"
        return [f"{periods} LIMIT 200" if self.clock else "", f"{kinds} LIMIT 200" if kinds else ""]

    def probed(self, periods: Sequence[str], kinds: Sequence[str]) -> "Shape":
        stamps = self.stamps or tuple(sorted(filter(None, map(read_stamp, periods))))
        clock = self.table.columns and next((c for c in self.table.columns if c.type == "date"), None)
        daily = bool(clock and clock.distinct > len(stamps))
        return replace(self, stamps=stamps, kinds=tuple(kinds), daily=daily)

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
        return self.measure.unit == "%" or any("%" in text or RATE.search(text) for text in self._names)

    @property
    def is_level(self) -> bool:
        return self.is_rate or any(LEVEL.search(text) for text in self._names)

    @property
    def _names(self) -> list[str]:
        return [self.kind, spaced(self.measure)] if self.shape.measures else [self.kind]

    def source(self, *conditions: str) -> str:
        """The FROM and WHERE clauses."""
        kind = f"{name(self.shape.kind.name)} = {literal(self.kind)}" if self.shape.kind else ""
        where = " AND ".join(filter(None, (kind, *self.filters, *conditions)))
        return f"FROM {self.shape.relation}" + (f" WHERE {where}" if where else "")

    def amount(self, stamps: Sequence[Stamp] = (), function: str = "sum") -> str:
        if not self.shape.measures:
            return "(" + " + ".join(f"{function}({name(stamp.text)})" for stamp in stamps) + ")"
        whole = f"{function}({name(self.measure.name)})"
        return f"{whole} FILTER (WHERE {self.shape.during(stamps)})" if stamps else whole


def all_series(shape: Shape) -> list[Series]:
    measures = shape.measures or [c for c in shape.table.columns if c.name == max(shape.stamps).text]
    return [
        Series(shape, measure, kind) for measure in measures for kind in (shape.kinds if shape.kind else [""])
    ]


def shape_of(table: TableInfo) -> Shape:
    numbers = [column for column in table.columns if column.type in ("integer", "number")]
    texts = [column for column in table.columns if column.type == "text"]
    across = [stamp for c in numbers if c.unit != "%" and "%" not in c.name and (stamp := read_stamp(c.name))]
    if texts and len({(s.year, s.first, s.last) for s in across}) == len(across) >= 2:
        lines = max(texts[:2], key=lambda column: column.distinct)
        return Shape(table, (), (), lines, stamps=tuple(sorted(across)))
    clock, timed = _clock(table.columns)
    measures = [c for c in numbers if c not in timed and not _IDENTIFIER.search(spaced(c))]
    categories = [c for c in texts if c not in timed and 2 <= c.distinct <= MAX_CATEGORY_VALUES]
    kind = min(filter(_is_kind, categories), key=lambda column: column.distinct, default=None)
    categories = [c for c in categories if c is not kind and not _IDENTIFIER.search(spaced(c))]
    measures.sort(
        key=lambda c: (
            bool(RATE.search(spaced(c))),
            not INCOME.search(spaced(c)),
            not (c.unit or _MONEY.search(c.name)),
        )
    )
    return Shape(table, tuple(measures), tuple(categories), kind if measures else None, clock)


def _is_kind(column: Column) -> bool:
    met = {
        next((at for at, kind in enumerate(_KIND_VALUES) if kind.search(value)), None)
        for value in column.examples
    }
    if any_of("department team unit function", "部门").search(column.name) and not _KIND_NAME.search(
        column.name
    ):
        return False  # "Sales" is a department too
    return bool(_KIND_NAME.search(spaced(column))) or len(met - {None}) >= 2


def _clock(columns: Sequence[Column]) -> tuple[str, list[Column]]:
    """SQL for a row's period, and the columns that are about time."""
    year = next((column for column in columns if _YEAR_NAME.search(spaced(column))), None)
    part = next((column for column in columns if _PART_NAME.search(spaced(column))), None)
    dates = [column for column in columns if column.type == "date"]
    spelled = [
        column
        for column in columns
        if column.type != "number"
        and (
            _TIME.search(spaced(column))
            or (column.type == "text" and all(len(v) <= 10 for v in column.examples))
        )
        and column.examples
        and all(map(read_stamp, column.examples))
    ]
    timed = [*dates, *spelled, *filter(None, (year, part))]
    if dates:
        return f"strftime({name(dates[0].name)}, '%Y-%m')", timed
    if year and part:
        joint = " Q" if part.type == "integer" and part.name.lower() in ("quarter", "季度") else " "
        return f"({name(year.name)} || '{joint}' || {name(part.name)})", timed
    if spelled:
        column = name(spelled[0].name)
        return column if spelled[0].type == "text" else f"CAST({column} AS TEXT)", timed
    return "", timed
