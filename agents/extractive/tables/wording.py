"""The sentences that state figures, in both languages."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from agents.extractive.tables.shapes import Series, spaced
from agents.extractive.text import HAN
from agents.protocol import ChartKind, Language
from agents.verifier.cues import any_of

_PHRASES = {
    "rose": ("rose", "增长"),
    "fell": ("fell", "下降"),
    "up": ("up", "增长"),
    "down": ("down", "下降"),
    "change": (
        "{what} {moved} {percent:,.1f}%, from {before} in {earlier} to {after} in {period}",
        "{period}{what}为{after}，较{earlier}的{before}{moved}{percent:,.1f}%",
    ),
    "move": (
        "{what} went from {before} in {earlier} to {after} in {period}",
        "{what}由{earlier}的{before}变为{period}的{after}",
    ),
    "difference": (", a change of {value}", "，变动额为{value}"),
    "steady": (
        "{what} stayed at {after} in {earlier} and {period}",
        "{earlier}和{period}的{what}均为{after}",
    ),
    "sum": ("{what} came to {value}{when}", "{when}{what}合计{value}"),
    "level": ("{what} stood at {value}{when}", "{when}{what}为{value}"),
    "avg": ("{what} averaged {value} a row{when}", "{when}{what}平均每条记录为{value}"),
    "count": ("the table {table} has {value} rows{scope}{when}", "{table}中{when}{scope}共有{value}条记录"),
    "distinct": (
        "the table {table} has {value} different values of {what}{scope}{when}",
        "{table}中{when}{scope}共有{value}个不同的{what}",
    ),
    "max": ("the highest {what} in a single row{when} was {value}", "{when}单条记录的{what}最高为{value}"),
    "min": ("the lowest {what} in a single row{when} was {value}", "{when}单条记录的{what}最低为{value}"),
    "rank": ("{who} had the {end} {what}{when}, at {value}", "{when}{what}{end}的是{who}，为{value}"),
    "highest": ("highest", "最高"),
    "lowest": ("lowest", "最低"),
    "total": ("total {what}", "{what}合计"),
    "average": ("average {what}", "平均{what}"),
    "groups": ("{what}{when}, by {group}: {values}", "{when}按{group}划分的{what}：{values}"),
    "having": ("for {values}, the table lists {names}", "“{values}”对应的{group}：{names}"),
    "over": ("over {what}: {names}", "超出{what}的有：{names}"),
    "under": ("under {what}: {names}", "低于{what}的有：{names}"),
    "against": ("{who} ({value} against {plan})", "{who}（实际{value}，对比{plan}）"),
    "rose most": ("the fastest growth: {sentence}", "增长最快：{sentence}"),
    "fell most": ("the steepest drop: {sentence}", "降幅最大：{sentence}"),
    "amount": ("amount", "金额"),
    "period": ("period", "期间"),
    "when": (" in {period}", "{period}"),
    "scope": (" for {values}", "{values}"),
    "scoped": ("{what}{scope}", "{scope}的{what}"),
    "surplus": ("{what} exceeded {cost} by {value} in {period}", "{period}{what}超出{cost}{value}"),
    "deficit": (
        "{cost} exceeded {what} in {period}, leaving a deficit of {value}",
        "{period}{cost}高于{what}，缺口为{value}",
    ),
    "after surplus": (", after a surplus of {value} in {earlier}", "，而{earlier}结余{value}"),
    "after deficit": (", after a deficit of {value} in {earlier}", "，{earlier}的缺口为{value}"),
    "share": (
        "by {group}, “{who}” made up {percent:,.1f}% of {what}{when}, at {value}",
        "按{group}看，“{who}”占{when}{what}的{percent:,.1f}%，为{value}",
    ),
    "since": (", {moved} {percent:,.1f}% on {earlier}", "，较{earlier}{moved}{percent:,.1f}%"),
    "mover": ("{what} for “{who}”", "“{who}”的{what}"),
    "peak": (
        "{what} peaked in {who} at {value}, {times:.1f} times the median for a period",
        "{what}在{who}达到峰值{value}，是各期中位数的{times:.1f}倍",
    ),
    "outlier": (
        "the largest single entry of {what} was {value}, {times} times the median",
        "{what}最大的一笔为{value}，是中位数的{times}倍",
    ),
    "chart": ("the chart shows {what} by {group}", "下图按{group}列示{what}"),
    "main lines": ("the main lines", "主要项目"),
    "largest": ("the largest totals of {what}", "{what}最高的几项"),
    "source": ("according to {document}, {sentence}", "据{document}，{sentence}"),
}
_OF_A_WHOLE = ("sum", "scoped", "share", "change", "peak", "chart")
_CURRENCIES = {
    "$": ("${}", "{}美元"),
    "€": ("€{}", "{}欧元"),
    "£": ("£{}", "{}英镑"),
    "¥": ("¥{}", "¥{}"),
    "CNY": ("CNY {}", "{}元"),
    "%": ("{}%", "{}%"),
}
_SPELLINGS = {"USD": "$", "美元": "$", "EUR": "€", "GBP": "£", "RMB": "CNY", "元": "CNY", "人民币": "CNY"}
_UNIT = re.compile(
    r"\s*[(（]((?:in )?(?:[$€£¥%]|[A-Z]{3}\b|thousands|millions|k?g$|t$|tonnes|[kMG]Wh|km|hours|days|units)"
    r"[\w '’]{0,12}|\w{0,4}[元吨人个件台次天户家只米斤时])[)）]$"
)
_FOOTNOTE = re.compile(r"\s*(?:\(\d\)|\([Nn]otes? .*\)|\*+)$")
_SCALE = re.compile(
    r"(?P<thousand>in thousands|[$€£]\s?['’]?000)|(?P<million>millions?\b|[$€£]m\b)|(?P<billion>billions?\b)"
    r"|(?P<chinese>[千万亿百]+元)",
    re.IGNORECASE,
)
_PERCENTAGE = any_of(r"percent\w* margin", "% [毛净]利率 利润率")
_NAMELESS = any_of("^(?:amount|value|total|sum|figure)$", "^(?:金额|数值|数额|值)$")


@dataclass(frozen=True)
class Figure:
    """A query, and how to word what it gives. `word` returns "" if that is not worth a sentence."""

    query: str
    word: Callable[..., str]
    many: bool = False  # `word` takes the rows, and not the cells of the first
    chart: ChartKind | None = None  # the rows are drawn, and the sentence is their caption

    def sentence(self, rows: Sequence[Sequence[Any]]) -> str:
        return "" if not rows else self.word(rows) if self.many else self.word(*rows[0])


@dataclass(frozen=True)
class Voice:
    language: Language
    exact: bool = False  # for an answer: never round to 万, and give a change as an amount too

    def say(self, phrase: str, **values: Any) -> str:
        if values.get("what") == "amount" and self.language == "en" and phrase in _OF_A_WHOLE:
            values["what"] = "the total amount"
        if self.language == "zh":  # an English heading is set off from the Chinese around it
            names = {key: values[key] for key in ("what", "group", "cost") if values.get(key)}
            values |= {key: f"“{text}”" for key, text in names.items() if text.isascii()}
        return _PHRASES[phrase][self.language == "zh"].format(**values)

    def finish(self, text: str) -> str:
        return f"{text}。" if self.language == "zh" else f"{text[0].upper()}{text[1:]}."

    def when(self, period: str) -> str:
        return self.say("when", period=period) if period else ""

    def join(self, items: list[str]) -> str:
        if self.language == "zh":
            return "、".join(items)
        return (" and " if len(items) == 2 else ", ").join(items)

    def value(self, number: float, series: Series) -> str:
        named = _UNIT.search(series.kind) or _UNIT.search(series.measure.name)
        if series.shape.across and series.is_rate and not named:  # its column's currency is not its own
            return f"{number:,g}" + "%" * bool(_PERCENTAGE.search(series.kind) and abs(number) >= 1)
        unit = named[1].removeprefix("in ") if named else series.measure.unit
        unit, size = _SPELLINGS.get(unit, unit), abs(number)
        digits = f"{size:,.2f}".removesuffix(".00") if size >= 1 else f"{round(size, 4):g}"
        stated = None if series.is_rate or named else _SCALE.search(_captions(series))
        if stated and stated["chinese"]:
            unit = stated["chinese"]
        elif stated:
            digits += f" {stated.lastgroup}"
        elif self.language == "zh" and unit in _CURRENCIES and size >= 1e5 and not self.exact:
            digits = f"{size / 1e8:.2f}亿" if size >= 1e8 else f"{size / 1e4:.1f}万"
        if unit in _CURRENCIES:
            return "-" * (number < 0) + _CURRENCIES[unit][self.language == "zh"].format(digits)
        return "-" * (number < 0) + digits + (unit if HAN.match(unit) or not unit else f" {unit}")


def series_name(series: Series) -> str:
    measure = plain(spaced(series.measure))
    if _NAMELESS.search(series.kind):  # a statement's bare "Total"
        return f"“{series.kind}” ({series.shape.table.title or series.shape.table.name})"
    if series.kind and (series.shape.across or _NAMELESS.search(measure)):
        return plain(series.kind)
    return f"{measure} ({series.kind})" if series.kind else measure


def plain(heading: str) -> str:
    """A heading as it is written inside a sentence. Acronyms and names keep their capitals."""
    heading = _UNIT.sub("", _FOOTNOTE.sub("", heading)).strip(" :：")
    heading = re.sub(r"^(?:[一二三四五六七八九十]、|[加减][:：]|其中[:：])", "", heading)
    return heading[0].lower() + heading[1:] if heading[1:].islower() else heading


def _captions(series: Series) -> str:
    """Where a table may say that it counts in thousands or millions."""
    lines = series.shape.kind.name if series.shape.across and series.shape.kind else ""
    return f"{series.shape.table.title} {series.measure.name} {lines}"
