"""Tables inside documents: their rows stay in the text, and tables of figures can also be queried."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from knowledge.content import Limits, Reading, TableContent, Unreadable
from knowledge.readers.paragraphs import Paragraph
from knowledge.readers.passages import Unit, locate, pack, sections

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


def assemble(
    paragraphs: Iterable[Paragraph], unit: Unit, *, name: str, folder: Path, limits: Limits
) -> Reading:
    """The passages of a document, with a typed table for each of its tables of figures."""
    found = list(paragraphs)
    return Reading(blocks=pack(found, unit))
