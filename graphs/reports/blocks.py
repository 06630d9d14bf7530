"""The few things that every format knows how to draw. `composition.py` says what goes into them.

Each string is plain text, which a format escapes in its own way.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from graphs.reports.charts import Chart
from graphs.reports.phrases import Phrases

Cell = bool | int | float | str | None


@dataclass(frozen=True)
class Marker:
    """Markers for one place share a number, and each keeps the citation that supports its own sentence."""

    number: int
    citation_id: UUID
    sentence_id: UUID


@dataclass(frozen=True)
class Words:
    """A sentence, with what stands before and after it."""

    text: str = ""
    label: str = ""  # leads it, in bold
    strong: bool = False
    link: str = ""  # a web address, shown as itself before the text
    markers: tuple[Marker, ...] = ()
    asides: tuple[str, ...] = ()  # FlowNex's remarks on it, in a quieter type


@dataclass(frozen=True)
class Line:
    words: tuple[Words, ...]
    depth: int = 0  # a paragraph, a bullet, or a bullet under a bullet
    number: int = 0  # of a reference, which markers lead to


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    caption: str = ""

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds a number, and so is set flush right."""
        return [any(_is_number(row[n]) for row in self.rows) for n in range(len(self.columns))]


Block = Line | Table | Chart


@dataclass(frozen=True)
class Chapter:
    title: str  # with none, its blocks follow what came before
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class Run:
    text: str
    style: Literal["plain", "strong", "aside", "marker", "link"] = "plain"
    marker: Marker | None = None


def plain(text: str, *, depth: int = 0) -> Line:
    return Line((Words(text),), depth)


def runs(line: Line, phrases: Phrases) -> Iterator[Run]:
    """A line as stretches of one style each, with the spaces between them."""
    space = "" if phrases.colon == "：" else " "
    for place, words in enumerate(line.words):
        lead = space if place else ""
        if words.label:
            yield Run(f"{lead}{words.label}{phrases.colon}", "strong")
            lead = ""
        if words.link:
            yield Run(words.link, "link")
        if text := " ".join(words.text.split()):
            yield Run(lead + text, "strong" if words.strong else "plain")
        yield from (Run(f"[{marker.number}]", "marker", marker) for marker in words.markers)
        for aside in words.asides:
            yield Run((space if text else lead) + " ".join(aside.split()), "aside")


def shown(cell: Cell) -> str:
    """A cell for reading. Whole numbers that could be years get no separator."""
    if cell is None or isinstance(cell, bool | str):
        return "" if cell is None else " ".join(str(cell).split())
    if abs(cell) < 1:
        return f"{cell:.4g}"
    if isinstance(cell, int):
        return str(cell) if 1900 <= cell <= 2100 else f"{cell:,}"
    return f"{cell:,.2f}".removesuffix(".00")


def _is_number(cell: Cell) -> bool:
    return isinstance(cell, int | float) and not isinstance(cell, bool)
