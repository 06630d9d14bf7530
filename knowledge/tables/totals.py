"""Find the rows that total other rows, and test what they state against their parts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from knowledge.tables.cells import Cell, kind
from knowledge.tables.columns import TypedColumn, is_identifier

_WORD = r"(?:grand |sub-? ?)?totals?|[合总總小共] ?[计計]|总额|总和|汇总"
_AVERAGE = r"average|avg\.?|mean|平均值?|均值"
_ONLY = re.compile(
    rf"\W*(?:{_WORD}|sum|summe|gesamt(?:summe)?|overall|(?P<average>{_AVERAGE}))\W*(?:[(（].*[)）])?",
    re.IGNORECASE,
)
_WITHIN = re.compile(
    rf"(?:{_WORD})\b.{{1,60}}|.{{1,60}}(?:\b|(?=[合总總小汇]))(?:{_WORD})\W*|总\w{{1,6}}", re.IGNORECASE
)
_ALL = re.compile(r"all(?: [a-z]+)?|全部\w{0,4}", re.IGNORECASE)
_HINTS = ("all", "全部", "total", "sum", "gesamt", "average", "avg", "mean", "计", "計", "总", "均")
_REACH = 40  # how far back a total's parts may start, other than at an earlier total or the top
_MOST_WARNINGS = 5


@dataclass
class Totals:
    labels: dict[int, str] = field(default_factory=dict)  # by position among the body's rows
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def total_labels(cells: Iterable[Cell]) -> set[Cell]:
    """The cells that read as the label of a total."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    whole = "\n".join(texts).lower()  # one search spares most large columns the patterns
    if not any(hint in whole for hint in _HINTS):
        return set()
    return {text for text in texts if any(label.fullmatch(text) for label in (_ONLY, _WITHIN, _ALL))}


def find_totals(columns: Sequence[TypedColumn], labels: set[Cell], row_numbers: Sequence[int]) -> Totals:
    """`labels` are the cells that read as totals. A customer may be called Total, so the sums decide too."""
    measures = [column for column in columns if _is_measure(column)]
    if not measures:
        return Totals()
    others = [column for column in columns if not any(column is measure for measure in measures)]
    named: dict[int, str] = {}
    for column in columns:
        if labels and not labels.isdisjoint(column.cells):
            named |= {place: str(cell) for place, cell in enumerate(column.cells) if cell in labels}
    last = len(row_numbers) - 1
    if last > 1 and others and all(column.cells[last] == "" for column in others):
        named.setdefault(last, "")
    if not named:
        return Totals()

    ledger = _Ledger(measures, named)
    tests = {place: test for place in sorted(named) if (test := ledger.test(place))}
    verdicts = defaultdict(list)
    for place, test in tests.items():
        verdicts[named[place]].append(_is_total(named[place], place, test, others))
    totals = Totals()
    # One label is a total everywhere or nowhere: among many rows, a few will add up by chance.
    accepted = {label for label, votes in verdicts.items() if sum(votes) * 2 >= len(votes)}
    totals.labels = {place: named[place] or "Total" for place in tests if named[place] in accepted}
    if kept := next((place for place in tests if named[place] and place not in totals.labels), None):
        totals.notes.append(
            f'Row {row_numbers[kept]} ("{named[kept]}") is not the sum of the rows beside it,'
            " so it counts as data."
        )
    if len(totals.labels) < len(named):
        ledger = _Ledger(measures, totals.labels)
    for place, label in totals.labels.items():
        test = ledger.test(place)
        if test and not _is_average(label) and len(totals.warnings) < _MOST_WARNINGS:
            totals.warnings += [
                f'Row {row_numbers[place]} ("{label}") states {column.values[place]} for'
                f' "{column.name}", but its parts add up to {parts:.{min(column.places, 6)}f}.'
                for column, parts in test.wrong
            ]
    return totals


def _is_measure(column: TypedColumn) -> bool:
    if column.type not in ("integer", "number") or is_identifier(column.name):
        return False
    return not all(kind(value) == "year" for value in column.values if value)


def _is_average(label: str) -> bool:
    return bool((match := _ONLY.fullmatch(label)) and match["average"])


@dataclass
class _Test:
    """A row's figures against the sums of one run of rows."""

    stated: int = 0
    right: int = 0
    near: int = 0
    wrong: list[tuple[TypedColumn, float]] = field(default_factory=list)


def _is_total(label: str, place: int, test: _Test, others: Sequence[TypedColumn]) -> bool:
    adds_up = test.right > len(test.wrong) and test.right * 2 >= test.stated
    if not label or _ALL.fullmatch(label):
        return adds_up
    beside = [column for column in others if column.cells[place] != label and any(column.values)]
    # A total leaves out what its parts fill in: their date, their customer.
    neighbour = place - 1 if place else min(1, len(others[0].cells) - 1) if others else 0
    bare = any(column.cells[place] == "" != column.cells[neighbour] for column in beside)
    emptied = bare and sum(column.cells[place] == "" for column in beside) * 2 >= len(beside)
    if _is_average(label):
        return emptied or (not beside and place >= len(others[0].cells) - 2 if others else True)
    if _ONLY.fullmatch(label):
        return adds_up or bare or not beside or test.near * 2 > test.stated
    return adds_up or emptied or (not beside and (test.right > 0 or test.near == test.stated))


class _Ledger:
    """Running sums of the rows that are not totals, so that any run's sum is one subtraction."""

    def __init__(self, measures: Sequence[TypedColumn], totals: dict[int, str]) -> None:
        self.measures = measures
        self.length = len(measures[0].cells)
        self.places = sorted(totals)
        self.rank = {place: rank for rank, place in enumerate(self.places)}
        self.sums = []
        for column in measures:
            values = [float(value or 0) for value in column.values]
            for place in totals:
                values[place] = 0
            self.sums.append([0.0, *accumulate(values)])

    def test(self, place: int) -> _Test | None:
        """The run that fits best, or None if the row states nothing."""
        rank = self.rank[place]
        starts = [earlier + 1 for earlier in reversed(self.places[max(0, rank - _REACH) : rank])] + [0]
        stop = self.places[rank + 1] if rank + 1 < len(self.places) else self.length
        above = [(start, place) for start in starts if start < place]
        below = [(place + 1, end) for end in (stop, self.length) if end > place + 1]
        usual, *rest = (self._against(place, *run) for run in above + below or [(0, 0)])
        if not usual.stated:
            return None
        if usual.right < usual.stated:
            rest += (self._against(place, start, place) for start in range(max(0, place - _REACH), place - 1))
        return max(usual, *rest, key=lambda test: test.right) if rest else usual

    def _against(self, place: int, start: int, stop: int) -> _Test:
        test = _Test()
        for column, sums in zip(self.measures, self.sums, strict=True):
            stated = float(column.values[place] or 0)
            if not stated:
                continue
            parts = sums[stop] - sums[start]
            rounding = min((stop - start) * 10.0**-column.places / 2, abs(stated) / 1_000)
            test.stated += 1
            test.near += stop - start > 1 and abs(stated - parts) <= abs(stated) / 10
            if abs(stated - parts) <= rounding + abs(stated) * 1e-11:
                test.right += 1
            elif stop > start and not _could_be_average(column, stated, start, stop):
                test.wrong.append((column, parts))
        return test


def _could_be_average(column: TypedColumn, stated: float, start: int, stop: int) -> bool:
    """A total row gives the overall price or rate, which lies among its parts."""
    parts = [float(value) for value in column.values[max(start, stop - 10 * _REACH) : stop] if value]
    return len(parts) > 1 and min(parts) <= stated <= max(parts) and (min(parts) >= 0 or column.unit == "%")
