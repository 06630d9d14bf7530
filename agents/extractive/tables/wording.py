"""The sentences that state figures, in both languages."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from agents.extractive.tables.shapes import Series, spaced
from agents.extractive.text import HAN, any_of
from agents.protocol import Language

_PHRASES = {
    "rose": ("rose", "增长"),
    "fell": ("fell", "下降"),
    "up": ("up", "增长"),
    "down": ("down", "下降"),
    "change": (
        "{what} {moved} {percent}%, from {before} in {earlier} to {after} in {period}",
        "{period}{what}为{after}，较{earlier}的{before}{moved}{percent}%",
    ),
    "move": (
        "{what} went from {before} in {earlier} to {after} in {period}",
        "{what}由{earlier}的{before}变为{period}的{after}",
    ),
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
    "average": ("average {what}", "平均{what}"),
    "groups": ("{what}{when}, by {group}: {values}", "{when}按{group}划分的{what}：{values}"),
    "period": ("period", "期间"),
    "when": (" in {period}", "{period}"),
    "scope": (" for {values}", "{values}"),
    "scoped": ("{what}{scope}", "{scope}的{what}"),
    "surplus": ("{income} exceeded {cost} by {value} in {period}", "{period}{income}超出{cost}{value}"),
    "deficit": (
        "{cost} exceeded {income} in {period}, leaving a deficit of {value}",
        "{period}{cost}高于{income}，缺口为{value}",
    ),
    "after surplus": (", after a surplus of {value} in {period}", "，而{period}结余{value}"),
    "after deficit": (", after a deficit of {value} in {period}", "，{period}的缺口为{value}"),
    "share": (
        "by {group}, “{who}” made up {percent}% of {what}{when}, at {value}",
        "按{group}看，“{who}”占{when}{what}的{percent}%，为{value}",
    ),
    "since": (", {moved} {percent}% on {earlier}", "，较{earlier}{moved}{percent}%"),
    "mover": ("{what} for “{who}”", "“{who}”的{what}"),
    "peak": (
        "{what} peaked in {period} at {value}, {times:.1f} times the median for a period",
        "{what}在{period}达到峰值{value}，是各期中位数的{times:.1f}倍",
    ),
    "outlier": (
        "the largest single entry of {what} was {value}, {times} times the median",
        "{what}最大的一笔为{value}，是中位数的{times}倍",
    ),
    "source": ("according to {document}, {sentence}", "据{document}，{sentence}"),
}
_CURRENCIES = {
    "$": ("${}", "{}美元"),
    "€": ("€{}", "{}欧元"),
    "£": ("£{}", "{}英镑"),
    "¥": ("¥{}", "¥{}"),
    "CNY": ("CNY {}", "{}元"),
    "%": ("{}%", "{}%"),
}
_SPELLINGS = {"USD": "$", "美元": "$", "EUR": "€", "GBP": "£", "RMB": "CNY", "元": "CNY", "人民币": "CNY"}
_UNIT = re.compile(r"\s*[(（]([^()（）]{1,20})[)）]$")
_SCALE = re.compile(
    r"\bin (thousands|millions|billions)\b|单位[:：]\s*(?:人民币)?([千万亿百]+元)", re.IGNORECASE
)
_NAMELESS = any_of("^(?:amount|value|total|sum|figure)$", "^(?:金额|数值|数额|值)$")


@dataclass(frozen=True)
class Figure:
    """A query, and how to word the rows that it gives. `word` returns "" if they are not worth a sentence."""

    query: str
    word: Callable[..., str]
    many: bool = False  # `word` takes the rows, and not the cells of the first


@dataclass(frozen=True)
class Voice:
    language: Language
    exact: bool = False  # never round to 万

    def say(self, phrase: str, **values: Any) -> str:
        return _PHRASES[phrase][self.language == "zh"].format(**values)

    def sentence(self, text: str) -> str:
        return f"{text}。" if self.language == "zh" else f"{text[0].upper()}{text[1:]}."

    def when(self, period: str) -> str:
        return self.say("when", period=period) if period else ""

    def join(self, items: list[str]) -> str:
        return ("、" if self.language == "zh" else ", ").join(items)

    def what(self, series: Series) -> str:
        measure = _UNIT.sub("", spaced(series.measure))
        if series.kind and (not series.shape.measures or _NAMELESS.search(measure)):
            return plain(series.kind)
        return f"{plain(measure)} ({series.kind})" if series.kind else plain(measure)

    def value(self, number: float, series: Series) -> str:
        named = _UNIT.search(series.kind) or _UNIT.search(series.measure.name)
        unit = named.group(1) if named else series.measure.unit
        if series.is_rate and not named and unit != "%" and not series.shape.measures:
            unit = "%" if "%" in series.kind else ""
        unit, digits = _SPELLINGS.get(unit, unit), _digits(number)
        if not series.is_rate and not named and (scale := _SCALE.search(series.shape.table.title)):
            digits, unit = (f"{digits} {scale[1].lower()[:-1]}", unit) if scale[1] else (digits, scale[2])
        elif (
            self.language == "zh" and unit in ("$", "€", "£", "CNY") and abs(number) >= 1e5 and not self.exact
        ):
            digits = f"{abs(number) / 1e8:.2f}亿" if abs(number) >= 1e8 else f"{abs(number) / 1e4:.1f}万"
        other = "{}" + (unit if HAN.match(unit) or not unit else f" {unit}").replace("{", "{{").replace(
            "}", "}}"
        )
        pattern = _CURRENCIES[unit][self.language == "zh"] if unit in _CURRENCIES else other
        return ("-" if number < 0 else "") + pattern.format(digits)

    def change(
        self,
        what: str,
        series: Series,
        earlier: str,
        period: str,
        before: float,
        after: float,
        percent: float | None,
    ) -> str:
        """A percentage is given only where it means something: between two positive amounts."""
        comparable = percent and before > 0 and after > 0 and not series.is_rate
        return self.say(
            "steady" if before == after else "change" if comparable else "move",
            what=what,
            earlier=earlier,
            period=period,
            before=self.value(before, series),
            after=self.value(after, series),
            moved=self.say("rose" if after > before else "fell"),
            percent=f"{abs(percent or 0):,.1f}",
        )


def plain(heading: str) -> str:
    """A heading as it is written inside a sentence. Acronyms and names keep their capitals."""
    heading = _UNIT.sub("", heading).strip(" :：")
    return heading[0].lower() + heading[1:] if heading[1:].islower() else heading


def _digits(number: float) -> str:
    if abs(number) < 1:
        return f"{abs(number):.4f}".rstrip("0").rstrip(".")
    return f"{abs(number):,.2f}".removesuffix(".00")
