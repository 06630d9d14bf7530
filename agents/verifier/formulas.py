"""Exact checks of a claim that is arithmetic on cited figures: recompute it, minding units and periods."""

import ast
import operator
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from agents.protocol import DraftClaim, Figure
from agents.verifier.directions import misdirection
from agents.verifier.numbers import numbers_in, values_in
from agents.verifier.units import CURRENCIES, units_clash
from agents.verifier.verdicts import Cited, Evidence, Examined, Unsound, rejected, weak

LONGEST_EXPRESSION = 300
# Counts of parts, months and days, and per cent. Any other number has to be cited.
PLAIN_CONSTANTS = {*range(1, 13), 52, 100, 365}
SPANS = {
    "half-year": r"\bH[12]\b|half|半年",
    "quarter": r"\bQ[1-4]|quarter|季度",
    "month": r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)|月|\d{4}-\d\d\b",
    "year": r"\d{4}|FY ?\d\d",
}
_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


@dataclass(frozen=True)
class Quantity:
    value: float
    units: Mapping[str, int]  # each with its power
    span: str = ""


def examine_formula(claim: DraftClaim, cited: Sequence[Cited]) -> Examined:
    assert claim.formula
    figures = claim.formula.figures
    found = {figure.name: _find(figure, cited) for figure in figures}
    names = {name: quantity for name, (quantity, _) in found.items()}
    outcome = _evaluate(_parse(claim.formula.expression, names), names)
    result = outcome.value

    rows: list[Any] = [[figure.name, figure.written, figure.period] for figure in figures]
    shown: dict[str, Any] = {
        "columns": ["name", "figure", "period"],
        "rows": [*rows, ["result", round(result, 6), ""]],
    }
    given = ", ".join(f"{figure.name} = {figure.written}" for figure in figures)
    query = f"{claim.formula.expression}, where {given}"
    computed = replace(found[figures[0].name][1], passage_id=None, quote="", query=query, result=shown)
    evidence = (computed, *(item.evidence for item in cited if item.evidence.quote))

    numbers = [number for number in numbers_in(claim.text) if number.is_figure or number.states(result)]
    stated = next((number for number in numbers if number.states(result)), None)
    if not stated:
        return rejected(f"Its formula gives {result:,.6g}, which it does not state.", *evidence)
    unit = next(iter(outcome.units)) if list(outcome.units.values()) == [1] else ""
    if unit in CURRENCIES and units_clash(stated.unit, unit):
        return rejected(f"Its formula gives {unit}, and it says {stated.unit}.", *evidence)
    by_year = {year: names[figure.name].value for figure in figures for year in _years(figure.period)}
    if len(figures) == len(by_year) == 2:
        change = by_year[max(by_year)] - by_year[min(by_year)]
        if reason := misdirection(claim.text, stated, change=change):
            return rejected(reason, *evidence)
    elif result < 0 and (reason := misdirection(claim.text, stated, change=result, balance=result)):
        return weak(reason, *evidence)
    known = [result, *values_in(item.words for item in cited)]
    if stray := [number for number in numbers if not any(map(number.states, known))]:
        return weak(f"The figure {stray[0].written} is neither cited nor its formula's result.", *evidence)
    periods = {year for figure in figures for year in _years(figure.period)}
    if periods and (other := _years(claim.text) - periods - _years(" ".join(item.words for item in cited))):
        return weak(f"It speaks of {min(other)}, but none of its figures is for that year.", *evidence)
    return Examined(evidence, exhibits=(*(item.exhibit for item in cited), {"formula": query, **shown}))


def _find(figure: Figure, cited: Sequence[Cited]) -> tuple[Quantity, Evidence]:
    wanted = [(number.value, number.percent) for number in numbers_in(figure.written)]
    places = [
        (item, number)
        for item in cited
        for number in numbers_in(unicodedata.normalize("NFKC", item.words))
        if [(number.value, number.percent)] == wanted
    ]
    if not places:
        raise Unsound(f"The figure {figure.written[:40]!r} is in nothing that it cites.")
    # A statement that names no year is taken to be of those that the others name.
    around = {year for item in cited for year in _years(item.setting)}
    for item, number in sorted(places, key=lambda place: not _years(place[0].setting)):
        if _years(figure.period) <= (_years(item.setting) or around):
            # The unit and the sign are read from the source, not taken on the author's word.
            before = unicodedata.normalize("NFKC", item.words)[: number.start]
            value = number.value * (-1 if re.search(r"(?<![\w%])[-−][^\w\s]?$", before) else 1)
            span = next((name for name, sign in SPANS.items() if re.search(sign, figure.period, re.I)), "")
            unit = number.unit if number.percent or number.unit in CURRENCIES else ""
            return Quantity(value, {unit: 1} if unit else {}, span), item.evidence
    raise Unsound(f"It cites the figure {figure.written[:40]!r}, but not for {figure.period[:40]}.")


def _years(text: str) -> set[str]:
    return set(re.findall(r"(?<!\d)(?<!\d[,.])(?:19|20)\d\d(?!\d)", text))


def _parse(expression: str, names: Mapping[str, Quantity]) -> ast.expr:
    try:
        tree = (
            ast.parse(expression.strip(), mode="eval").body if len(expression) <= LONGEST_EXPRESSION else None
        )
    except (SyntaxError, ValueError):
        tree = None
    if tree is None or not names or {n.id for n in ast.walk(tree) if isinstance(n, ast.Name)} != names.keys():
        raise Unsound("Its formula must be short arithmetic on exactly the figures that it names.")
    return tree


def _evaluate(node: ast.expr, names: Mapping[str, Quantity]) -> Quantity:
    match node:
        case ast.Name(name):
            return names[name]
        case ast.Constant(int(value) | float(value)) if value in PLAIN_CONSTANTS:
            return Quantity(value, {})
        case ast.UnaryOp(ast.USub(), operand):
            inner = _evaluate(operand, names)
            return replace(inner, value=-inner.value)
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            sides = _evaluate(left, names), _evaluate(right, names)
            if isinstance(sign, ast.Add | ast.Sub) and _scales_per_cent(node):
                sides = _unmarked(sides[0]), _unmarked(sides[1])
            return _combine(sides[0], sign, sides[1])
    raise Unsound(f"Its formula may hold only cited figures and + - * /, not {ast.unparse(node)[:40]!r}.")


def _scales_per_cent(node: ast.expr) -> bool:
    """As in "1 + rise / 100" and "100 - share", where a share may meet a plain number."""
    return any(isinstance(part, ast.Constant) and part.value == 100 for part in ast.walk(node))


def _unmarked(quantity: Quantity) -> Quantity:
    return replace(quantity, units={unit: power for unit, power in quantity.units.items() if unit != "%"})


def _combine(left: Quantity, sign: ast.operator, right: Quantity) -> Quantity:
    if isinstance(sign, ast.Div) and not right.value:
        raise Unsound("Its formula divides by zero.")
    value = _OPERATORS[type(sign)](left.value, right.value)
    both = sorted({*left.units, *right.units})
    if len(CURRENCIES.keys() & both) > 1:
        raise Unsound(f"Its formula mixes {' and '.join(both)}.")
    if isinstance(sign, ast.Add | ast.Sub):
        # A table's cell often leaves its currency to the header, but a share is always marked.
        if left.units != right.units and ("%" in both or (left.units and right.units)):
            raise Unsound(f"Its formula adds or subtracts unlike units: {', '.join(both)} and another.")
        if left.span and right.span and left.span != right.span:
            raise Unsound(f"Its formula adds or subtracts a {left.span}'s figure and a {right.span}'s.")
        return Quantity(value, left.units or right.units, left.span or right.span)
    units = Counter(left.units)
    units.update(
        {unit: power * (-1 if isinstance(sign, ast.Div) else 1) for unit, power in right.units.items()}
    )
    return Quantity(value, {unit: power for unit, power in units.items() if power})
