"""Give each column a type, from all of its cells and from the habits of the rest of its table."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Literal, TypeVar

from knowledge.content import Column
from knowledge.tables.cells import Cell, is_missing, show
from knowledge.tables.dates import Date, parse_date, parse_date_number
from knowledge.tables.numbers import Number, parse_number, same_unit
from knowledge.tables.spellings import respellings

Parsed = TypeVar("Parsed")
# A number or date has two readings, of which one may not fit: see Number and Date.
Readings = Mapping[Cell, Number] | Mapping[Cell, Date]

_TRUTH = ("true", "false")
_IDENTIFIER = re.compile(
    r"(?:\b|_)(?:id|code|no|sku|ref|zip|postcode|phone|version)\.?$|[号码]$", re.IGNORECASE
)
_DATE_HEADING = re.compile(
    r"(?:\b|_)dated?(?:\b|_)|_(?:at|on)$|^day$|[a-z](?-i:Date)$|日期|datum", re.IGNORECASE
)
# Leading zeros, more digits than a spreadsheet keeps, or a telephone's plus sign.
_CODE = re.compile(r"'?0\d[\d.]*|\d{16,}|\+\d[\d ]{9,}")
# A number that DuckDB can take as it stands: not 1.234, which has two readings, nor 12.00, which is whole.
_READY = re.compile(r"(?!-?[1-9]\d{0,2}\.\d{3}$)-?(?:0|[1-9]\d{0,14})(?:\.0*[1-9]\d*)?", re.ASCII)
_SHAPE = str.maketrans("23456789", "11111111")
_EXACT_PLACES = 8
_SAMPLE = 200


@dataclass
class TypedColumn:
    """`values` are the `cells` in the form that DuckDB reads, with "" for NULL."""

    name: str
    cells: Sequence[Cell]
    values: Sequence[str]
    distinct: Collection[str]  # of the values, in order of appearance
    type: Literal["text", "integer", "number", "date", "boolean"] = "text"
    sql_type: str = "VARCHAR"
    unit: str = ""
    places: int = 0
    doubt: str = ""  # why a column of figures had to stay text
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def describe(self, without: Collection[int]) -> Column:
        kept = (value for place, value in enumerate(self.values) if place not in without)
        distinct = dict.fromkeys(kept) if without else self.distinct
        examples = tuple(value[:200] for value in islice(filter(None, distinct), 30))
        count = len(distinct) - ("" in distinct)
        return Column(name=self.name, type=self.type, unit=self.unit, examples=examples, distinct=count)


def type_columns(
    names: Sequence[str],
    columns: Sequence[Sequence[Cell]],
    counts: Sequence[Counter[Cell]],
    *,
    row_numbers: Sequence[int],
    total_labels: set[Cell],
    decimal_point: bool,
) -> list[TypedColumn]:
    """`counts` are of each column's filled cells.

    `decimal_point` says whether to read 1.234 and 1,234 the English way when no other cell settles it.
    """
    surveys = [
        _Survey(*column, row_numbers, total_labels) for column in zip(names, columns, counts, strict=True)
    ]
    marks = set().union(*(survey.marks for survey in surveys)) or ({0} if decimal_point else set())
    orders = set().union(*(survey.orders for survey in surveys))
    return [survey.settle(marks, orders) for survey in surveys]


def is_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.search(name))


class _Survey:
    """What a column's distinct cells could be."""

    def __init__(
        self,
        name: str,
        cells: Sequence[Cell],
        counts: Counter[Cell],
        row_numbers: Sequence[int],
        total_labels: set[Cell],
    ) -> None:
        self.name, self.cells, self.counts = name, cells, counts
        self.row_numbers, self.total_labels = row_numbers, total_labels
        self.sample = list(islice(filter(self._is_present, self.counts), _SAMPLE))
        self.ready: list[str] = []
        self.others: list[Cell] = []  # in a column of figures, the cells that are not ready
        self.dates: dict[Cell, Date] = {}
        self.numbers: dict[Cell, Number] = {}
        if self._seems(self._date):
            self.others = list(self.counts)
            self.dates = self._mostly(self._date)
        if not self.dates and self._seems(_number):
            self._survey_numbers()
        self.marks, self.orders = _proven(self.numbers), _proven(self.dates)
        if any("." in cell for cell in self.ready):
            self.marks.add(0)

    def _survey_numbers(self) -> None:
        self.others = []
        for cell in self.counts:
            if isinstance(cell, str) and _READY.fullmatch(cell):
                self.ready.append(cell)
            elif isinstance(cell, str) and _CODE.fullmatch(cell):
                self.ready = []
                return
            else:
                self.others.append(cell)
        self.numbers = self._mostly(_number)

    def _is_present(self, cell: Cell) -> bool:
        return cell not in self.total_labels and not is_missing(cell)

    def _date(self, cell: Cell) -> Date | None:
        text = show(cell)
        return parse_date(text) or (parse_date_number(text) if _DATE_HEADING.search(self.name) else None)

    def _seems(self, parse: Callable[[Cell], object]) -> bool:
        return sum(parse(cell) is not None for cell in self.sample) * 4 >= len(self.sample) > 0

    def _mostly(self, parse: Callable[[Cell], Parsed | None]) -> dict[Cell, Parsed]:
        """The other cells that parse, unless a third of the column, or any identifier, does not."""
        parsed = {cell: result for cell in self.others if (result := parse(cell)) is not None}
        unread = [cell for cell in self.others if cell not in parsed]
        strays = sum(self.counts[cell] for cell in unread if self._is_present(cell))
        figures = self.counts.total() - sum(self.counts[cell] for cell in unread)
        if strays * 2 > figures or (strays and is_identifier(self.name)):
            self.ready = []
            return {}
        return parsed

    def _column(self, read: Mapping[Cell, str]) -> TypedColumn:
        """A column of text, with some cells `read` anew. Stored numbers must be among them."""
        changes = {cell: value for cell, value in read.items() if value != cell}
        values: Any = self.cells
        distinct: Any = self.counts
        if changes:
            values = list(map(changes.get, values, values))
            distinct = dict.fromkeys(map(changes.get, distinct, distinct))
        return TypedColumn(self.name, self.cells, values, distinct)

    def _figures(self, read: Mapping[Cell, str]) -> TypedColumn:
        return self._column({cell: read.get(cell, "") for cell in self.others})

    def settle(self, marks: set[int], orders: set[int]) -> TypedColumn:
        try:
            if self.dates:
                return self._as_dates(self.orders or orders)
            if self.numbers or self.ready:
                return self._as_numbers(self.marks or marks)
        except _Doubt as reason:
            doubt = f'Column "{self.name}" is kept as text: {reason}'
            written = self._column({cell: show(cell) for cell in self.counts})
            return replace(written, doubt=doubt, warnings=[doubt])
        if self.sample and all(show(cell).lower() in _TRUTH for cell in self.sample):
            truths = {cell: show(cell).lower() if cell in self.sample else "" for cell in self.counts}
            return replace(self._column(truths), type="boolean", sql_type="BOOLEAN")
        return self._as_text()

    def _as_text(self) -> TypedColumn:
        stored: dict[Cell, str] = {cell: show(cell) for cell in self.counts if isinstance(cell, float)}
        changes = {} if is_identifier(self.name) else respellings(self.counts)
        column = self._column(stored | changes)
        if changes:
            stray, usual = next(iter(changes.items()))
            column.warnings.append(
                f'In column "{self.name}", {self._at(stray)}, which is counted as "{usual}"'
                f"{_more(len(changes), 'spelling')}."
            )
        return column

    def _as_dates(self, orders: set[int]) -> TypedColumn:
        values = self._choose(self.dates, orders, "Write the dates year first, as in 2024-01-31.")
        timed = any(len(value) > 10 for value in values.values())
        column = replace(self._figures(values), type="date", sql_type="TIMESTAMP" if timed else "DATE")
        self._explain(column, values, "date")
        return column

    def _as_numbers(self, marks: set[int]) -> TypedColumn:
        fix = "Write the numbers without thousands separators, and with two or four decimals if any."
        values = {cell: _shortest(value) for cell, value in self._choose(self.numbers, marks, fix).items()}
        # Very many numbers have only a few shapes, such as 11.10.
        shapes = set(" ".join([*values.values(), *self.ready]).translate(_SHAPE).split(" "))
        places = max(len(shape.partition(".")[2].rstrip("0")) for shape in shapes)
        digits = max(len(shape.partition(".")[0]) for shape in shapes)
        exact = places <= _EXACT_PLACES and digits + places <= 18
        sql_type = "DOUBLE" if not exact else f"DECIMAL(18,{places})" if places else "BIGINT"
        column = replace(
            self._figures(values),
            type="number" if places else "integer",
            sql_type=sql_type,
            unit=self._unit(),
            places=places,
        )
        self._explain(column, values, "number")
        return column

    def _unit(self) -> str:
        first_with: dict[str, Cell] = {"": self.ready[0]} if self.ready else {}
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
            bare = [*self.ready, *(n.with_point or n.with_comma for n in self.numbers.values() if not n.unit)]
            if not any(float(number or 0) for number in bare):
                return "%"
            if all(abs(float(number or 0)) < 1 for number in bare):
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

    def _explain(self, column: TypedColumn, read: Mapping[Cell, str], noun: str) -> None:
        """Say how the cells were read. A word counts as empty, but a figure that was not read must not."""
        unread = [cell for cell in self.others if cell not in read and cell not in self.total_labels]
        for cell in filter(self._is_present, unread):
            if any(map(str.isdigit, show(cell))):
                raise _Doubt(f"{self._at(cell)}, which is not a {noun}. Correct or empty that cell.")
        if unread:
            words = [cell for cell in unread if any(map(str.isalnum, show(cell)))]
            more = _more(sum(self.counts[cell] for cell in unread), "cell")
            (column.warnings if words else column.notes).append(
                f'In column "{self.name}", {self._at((words or unread)[0])}, which is not a {noun}'
                f" and counts as empty{more}."
            )
        for cell, value in read.items():
            if _shortest(show(cell)) != value:
                column.notes.append(f'In column "{self.name}", "{show(cell)}" is read as {value}.')
                break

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
