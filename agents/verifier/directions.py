"""Check that a computed claim goes the way of its result: rose or fell, surplus or deficit."""

import re
import unicodedata
from collections.abc import Sequence

from agents.verifier import cues
from agents.verifier.numbers import Number, numbers_in
from agents.verifier.verdicts import Ruling
from knowledge.tables.sql import QueryResult

_YEAR = re.compile(r"(?<![\d.])(?:19|20)\d\d(?![\d.])")
_MINUS = re.compile(r"(?<!\d)-|-(?!\d)")
_INCOME = re.compile("revenue|income|sales|收入", re.I)
_OUTLAY = re.compile("cost|expens|spend|支出|成本|费用", re.I)
# After these a figure is a level, whose sign says nothing of how it was reached.
_LEVEL = re.compile(r"(?:\b(?:to|from|at)|[至到从由])\W{0,4}$", re.I)


def misdirection(text: str, number: Number, *, change: float, balance: float = 0) -> str:
    """Why the last word of direction before the number, in its clause, is the wrong one. 0 is unknown."""
    clause = cues.CLAUSE_END.split(unicodedata.normalize("NFKC", text)[: number.start])[-1]
    signs = ((cues.RISE, change), (cues.FALL, -change), (cues.SURPLUS, balance), (cues.DEFICIT, -balance))
    found = [(match.start(), match.group(), sign) for cue, sign in signs for match in cue.finditer(clause)]
    if not found or cues.is_negative(clause) or re.search(r"(?<![\w%])[-−][^\w\s]?$", clause):
        return ""
    _, word, sign = max(found)
    return f"It says “{word}”, but its figures go the other way." if sign < 0 else ""


def against_result(text: str, query: str, result: QueryResult, *, names: Sequence[str]) -> Ruling | None:
    """`names` are the table's own words, which may hold "loss" or "increase" and claim nothing."""
    text = unicodedata.normalize("NFKC", text)
    numbers = [number for number in numbers_in(text) if not number.is_year and not number.spelled]
    for name in filter(None, names):
        text = re.sub(re.escape(name), lambda match: "_" * len(match.group()), text, flags=re.I)
    if numbers and (reason := misdirection(text, numbers[0], change=_change_between_rows(result))):
        return Ruling("rejected", "exact", reason, 0)
    # A query that speaks of a fall or a loss has a sign of its own.
    turned = cues.FALL.search(query) or cues.DEFICIT.search(query)
    values = [cell for row in result.rows for cell in row if isinstance(cell, int | float)]
    for number in numbers:
        signs = {value > 0 for value in values if value and number.states(value)}
        if len(signs) != 1:
            continue
        sign = 1 if signs.pop() else -1
        # With no telling which way round a difference is, a result below zero is taken as a fall.
        usual = 0 if turned else min(sign, 0)
        newer, richer = _orientation(query) if len(values) == 1 else (0, 0)
        change = 0 if _LEVEL.search(text[: number.start]) else sign * newer or usual
        if reason := misdirection(text, number, change=change, balance=sign * richer or usual):
            return Ruling("weak", "exact", reason, 0.05)
    return None


def _change_between_rows(result: QueryResult) -> float:
    """Later less earlier, if the result is one value for each of two years."""
    match result.rows:
        case [[one, int(first) | float(first)], [other, int(second) | float(second)]]:
            if _YEAR.fullmatch(str(one)) and _YEAR.fullmatch(str(other)) and min(first, second) >= 0:
                return (second - first) * ((str(other) > str(one)) - (str(other) < str(one)))
    return 0


def _orientation(query: str) -> tuple[int, int]:
    """Whether the query takes earlier from later, and outlay from income: 1, -1 if the reverse, else 0."""
    sides = _MINUS.split(query)
    if len(sides) != 2 or re.search(r"\babs\b", query, re.I):
        return 0, 0
    left, right = (_YEAR.findall(side) for side in sides)
    newer = (left[-1] > right[0]) - (left[-1] < right[0]) if left and right else 0
    kinds = [bool(_INCOME.search(side)) - bool(_OUTLAY.search(side)) for side in sides]
    return newer, kinds[0] if kinds[0] == -kinds[1] else 0
