"""Tables inside documents: their rows stay in the text, and tables of figures can also be queried."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from knowledge.content import Limits, Reading, TableContent, Unreadable
from knowledge.readers.paragraphs import Paragraph
from knowledge.readers.passages import Unit, locate, pack, sections
from knowledge.tables.grid import read_grid

FIGURE = re.compile(r"[-−+(（]{0,2}[$€£¥￥]? ?-?\d[\d.,]* ?(?:%|[kKmM]|bn|[万亿]?元?)[)）]?")
_MOST_TABLES = 50


@dataclass
class Row(Paragraph):
    """A table's row. `grid` is the whole table, and is set on its first row only."""

    grid: list[list[str]] | None = None


def table_rows(grid: list[list[str]], places: Iterable[int] = ()) -> Iterator[Row]:
    numbers = iter(places)
    whole: list[list[str]] | None = grid
    for cells in grid:
        number = next(numbers, None)
        if text := "\t".join(cells).rstrip():
            yield Row(text, "table", places=[(0, number)] if number else [], grid=whole)
            whole = None


def combine(readings: list[Reading]) -> Reading:
    return Reading(
        blocks=tuple(block for reading in readings for block in reading.blocks),
        tables=tuple(table for reading in readings for table in reading.tables),
        warnings=tuple(warning for reading in readings for warning in reading.warnings),
    )


def assemble(paragraphs: Iterable[Paragraph], unit: Unit, *, folder: Path, limits: Limits) -> Reading:
    """The passages of a document, with a typed table for each of its tables of figures."""
    found = list(paragraphs)
    grids = list(_grids_of_figures(found, unit))
    tables: list[TableContent] = []
    warnings = []
    if len(grids) > _MOST_TABLES:
        warnings.append(f"Only the first {_MOST_TABLES} of {len(grids):,} tables can be queried with SQL.")
    for number, (grid, locator, heading) in enumerate(grids[:_MOST_TABLES], 1):
        label = f"table {number}"
        try:
            typed = read_grid(grid, name=label, locator=locator, folder=folder, limits=limits).tables
        except Unreadable as refusal:
            warnings.append(f"The table at {locator} cannot be queried with SQL. {refusal}")
        else:
            tables += (table.model_copy(update={"title": table.title or heading}) for table in typed)
    return Reading(blocks=pack(found, unit), tables=tuple(tables), warnings=tuple(warnings))


def _grids_of_figures(paragraphs: list[Paragraph], unit: Unit) -> Iterator[tuple[list[list[str]], str, str]]:
    for heading, _, body in sections(paragraphs):
        for index, row in enumerate(body):
            if isinstance(row, Row) and row.grid and _holds_figures(row.grid):
                last = body[min(index + len(row.grid), len(body)) - 1]
                yield row.grid, locate(unit, row.places[0][1], last.places[-1][1], heading), heading


def _holds_figures(grid: list[list[str]]) -> bool:
    """A header, and at least two rows with a figure after their first cell."""
    rows = sum(any(FIGURE.fullmatch(cell) for cell in cells[1:]) for cells in grid[1:])
    return rows >= max(2, len(grid) / 3)
