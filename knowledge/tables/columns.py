"""Give each column a type, from all of its cells and from the habits of the rest of its table."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal, TypeVar

from knowledge.content import Column
from knowledge.tables.cells import Cell, is_missing, show
from knowledge.tables.dates import Date, parse_date, parse_date_number
from knowledge.tables.numbers import Number, parse_number, same_unit
from knowledge.tables.spellings import respellings

Parsed = TypeVar("Parsed")
# A number or date has two readings, of which one may not fit: see Number and Date.
Readings = Mapping[Cell, Number] | Mapping[Cell, Date]

_TRUTH = {"true": "true", "false": "false"}
_IDENTIFIER = re.compile(
    r"(?:\b|_)(?:id|code|no|sku|ref|zip|postcode|phone|version)\.?$|[号码]$", re.IGNORECASE
)
_DATE_HEADING = re.compile(
    r"(?:\b|_)dated?(?:\b|_)|_(?:at|on)$|^day$|[a-z](?-i:Date)$|日期|datum", re.IGNORECASE
)
# Leading zeros, more digits than a spreadsheet keeps, or a telephone's plus sign.
_CODE = re.compile(r"'?0\d[\d.]*|\d{16,}|\+\d[\d ]{9,}")
_EXACT_PLACES = 8
_SAMPLE = 200


@dataclass
class TypedColumn:
    """`values` gives each distinct cell in the form that DuckDB reads; a cell without one is NULL."""

    name: str
    cells: Sequence[Cell]
    values: dict[Cell, str]
    type: Literal["text", "integer", "number", "date", "boolean"] = "text"
    sql_type: str = "VARCHAR"
    unit: str = ""
    places: int = 0
    doubt: str = ""  # why a column of figures had to stay text
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def describe(self, cells: Iterable[Cell]) -> Column:
        distinct = dict.fromkeys(filter(None, map(self.values.get, cells)))
        examples = tuple(value[:200] for value in islice(distinct, 30))
        return Column(
            name=self.name, type=self.type, unit=self.unit, examples=examples, distinct=len(distinct)
        )


def type_columns(
    names: Sequence[str],
    columns: Sequence[Sequence[Cell]],
    *,
    row_numbers: Sequence[int],
    total_labels: set[Cell],
    decimal_point: bool,
) -> list[TypedColumn]:
    """`decimal_point` says whether to read 1.234 and 1,234 the English way when no other cell settles it."""
    surveys = [
        _Survey(name, cells, row_numbers, total_labels) for name, cells in zip(names, columns, strict=True)
    ]
    marks = set().union(*(survey.marks for survey in surveys)) or ({0} if decimal_point else set())
    orders = set().union(*(survey.orders for survey in surveys))
    return [survey.settle(marks, orders) for survey in surveys]


def is_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.search(name))


class _Survey:
    """What a column's distinct cells could be."""

    def __init__(
        self, name: str, cells: Sequence[Cell], row_numbers: Sequence[int], total_labels: set[Cell]
    ) -> None:
        self.name, self.cells, self.row_numbers, self.total_labels = name, cells, row_numbers, total_labels
        self.counts = Counter(cells)
        del self.counts[""]
        self.present = [cell for cell in self.counts if cell not in total_labels and not is_missing(cell)]
        self.dates = self._mostly(self._date)
        coded = any(isinstance(cell, str) and _CODE.fullmatch(cell) for cell in self.present)
        self.numbers = {} if self.dates or coded else self._mostly(_number)
        if is_identifier(name) and len(self.numbers) < len(self.present):
            self.numbers = {}
        self.marks, self.orders = _proven(self.numbers), _proven(self.dates)

    def _date(self, cell: Cell) -> Date | None:
        text = show(cell)
        return parse_date(text) or (parse_date_number(text) if _DATE_HEADING.search(self.name) else None)

    def _mostly(self, parse: Callable[[Cell], Parsed | None]) -> dict[Cell, Parsed]:
        """The cells that parse, if they are at least two thirds of the column."""
        sample = self.present[:_SAMPLE]
        if sum(parse(cell) is not None for cell in sample) * 4 < len(sample):
            return {}
        parsed = {cell: result for cell in self.present if (result := parse(cell)) is not None}
        count = self.counts.__getitem__
        return parsed if sum(map(count, parsed)) * 3 >= sum(map(count, self.present)) * 2 else {}

    def settle(self, marks: set[int], orders: set[int]) -> TypedColumn:
        try:
            if self.dates:
                return self._as_dates(self.orders or orders)
            if self.numbers:
                return self._as_numbers(self.marks or marks)
        except _Doubt as reason:
            doubt = f'Column "{self.name}" is kept as text: {reason}'
            values = {cell: show(cell) for cell in self.counts}
            return TypedColumn(self.name, self.cells, values, doubt=doubt, warnings=[doubt])
        if self.present and all(show(cell).lower() in _TRUTH for cell in self.present):
            values = {cell: show(cell).lower() for cell in self.present}
            return TypedColumn(self.name, self.cells, values, "boolean", "BOOLEAN")
        return self._as_text()

    def _as_text(self) -> TypedColumn:
        column = TypedColumn(self.name, self.cells, {cell: show(cell) for cell in self.counts})
        labels = {cell: count for cell, count in self.counts.items() if isinstance(cell, str)}
        if not is_identifier(self.name) and (changes := respellings(labels)):
            column.values.update(changes.items())
            stray, usual = next(iter(changes.items()))
            column.warnings.append(
                f'In column "{self.name}", {self._at(stray)}, which is counted as "{usual}"'
                f"{_more(len(changes), 'spelling')}."
            )
        return column

    def _as_dates(self, orders: set[int]) -> TypedColumn:
        values = self._choose(self.dates, orders, "Write the dates year first, as in 2024-01-31.")
        timed = any(len(value) > 10 for value in values.values())
        column = TypedColumn(self.name, self.cells, values, "date", "TIMESTAMP" if timed else "DATE")
        self._explain(column, "date")
        return column

    def _as_numbers(self, marks: set[int]) -> TypedColumn:
        fix = "Write the numbers without thousands separators, and with two or four decimals if any."
        values = {cell: _shortest(value) for cell, value in self._choose(self.numbers, marks, fix).items()}
        places = max(len(value.partition(".")[2]) for value in values.values())
        digits = max(len(value.partition(".")[0]) for value in values.values())
        exact = places <= _EXACT_PLACES and digits + places <= 18
        sql_type = "DOUBLE" if not exact else f"DECIMAL(18,{places})" if places else "BIGINT"
        column = TypedColumn(
            self.name, self.cells, values, "number" if places else "integer", sql_type, self._unit(), places
        )
        self._explain(column, "number")
        return column

    def _unit(self) -> str:
        first_with: dict[str, Cell] = {}
        for cell, number in self.numbers.items():
            first_with.setdefault(same_unit(number.unit), cell)
        # A statement's column often holds a margin among its amounts.
        units = [cell for unit, cell in first_with.items() if unit not in ("", "%")]
        if len(units) > 1:
            raise _Doubt(
                f"{self._at(units[0])} but {self._at(units[1])}, in another unit."
                " Use one unit, or give the unit a column of its own."
            )
        if units:
            return self.numbers[units[0]].unit
        if "%" in first_with and "" in first_with:
            bare = (number for number in self.numbers.values() if not number.unit)
            if all(0 < abs(float(number[0] or number[1] or 0)) < 1 for number in bare):
                raise _Doubt(
                    f"{self._at(first_with['%'])} but {self._at(first_with[''])}, which may be a fraction."
                    " Write every percentage with its sign."
                )
        return "%" if list(first_with) == ["%"] else ""

    def _choose(self, readings: Readings, proven: set[int], fix: str) -> dict[Cell, str]:
        values = {}
        side = next(iter(proven)) if len(proven) == 1 else None
        for cell, reading in readings.items():
            first, second = reading[:2]
            if first and second and first != second:
                if side is None:
                    raise _Doubt(
                        f"{self._at(cell)}, which may be {_shortest(first)} or {_shortest(second)}. {fix}"
                    )
                values[cell] = (first, second)[side]
            else:
                values[cell] = first or second or ""
        return values

    def _explain(self, column: TypedColumn, noun: str) -> None:
        """Say how the cells were read. A word counts as empty, but a figure that was not read must not."""
        for cell in self.present:
            if cell not in column.values and any(map(str.isdigit, show(cell))):
                raise _Doubt(f"{self._at(cell)}, which is not a {noun}. Correct or empty that cell.")
        if empty := [
            cell for cell in self.counts if cell not in column.values and cell not in self.total_labels
        ]:
            more = _more(sum(self.counts[cell] for cell in empty), "cell")
            remark = f'In column "{self.name}", {self._at(empty[0])}, which is not a {noun} and counts as empty{more}.'
            dashes = not any(character.isalnum() for cell in empty for character in show(cell))
            (column.notes if dashes else column.warnings).append(remark)
        changed = (cell for cell, value in column.values.items() if _shortest(show(cell)) != value)
        if (cell := next(changed, None)) is not None:
            column.notes.append(f'In column "{self.name}", "{show(cell)}" is read as {column.values[cell]}.')

    def _at(self, cell: Cell) -> str:
        return f'row {self.row_numbers[self.cells.index(cell)]} has "{show(cell)[:60]}"'


class _Doubt(Exception):
    """A column cannot be typed without a guess. The message gives the row, the value and the fix."""


def _number(cell: Cell) -> Number | None:
    if isinstance(cell, str):
        return parse_number(cell)
    number = parse_number(show(cell))
    return number and Number(number.with_point, number.with_point)


def _proven(readings: Readings) -> set[int]:
    """Which of the two readings some cell insists on."""
    return {int(not reading[0]) for reading in readings.values() if not (reading[0] and reading[1])}


def _shortest(value: str) -> str:
    return value.rstrip("0").removesuffix(".") if "." in value else value


def _more(count: int, noun: str) -> str:
    return f" ({count:,} such {noun}s in all)" if count > 1 else ""
