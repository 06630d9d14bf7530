"""A table's rows, titles and notes as passages."""

import re
from collections.abc import Callable, Iterator, Sequence

from knowledge.content import Block
from knowledge.tables.cells import Row, filled, show
from knowledge.tables.layout import Frame

# Names a place from its first and last row and its first and last column, all counted from 0.
Locate = Callable[[int, int, int, int], str]

PASSAGE_ROWS = 5_000
_BLOCK_ROWS = 20
_BLOCK_CHARACTERS = 1_000
_SENTENCE = re.compile(r"(?:\S+ ){3,}\S+[.!?][\"”)]?|.{6,}[。！？]")


def text_blocks(rows: Sequence[Row], lines: Sequence[int], locate: Locate, heading: str) -> Iterator[Block]:
    for index in lines[:PASSAGE_ROWS]:
        places = filled(rows[index])
        text = line_text(rows[index])
        yield Block(
            text=text,
            locator=locate(index, index, places[0], places[-1]),
            heading=heading,
            kind="table" if len(places) > 1 else "prose" if _SENTENCE.fullmatch(text) else "other",
        )


def row_blocks(rows: Sequence[Row], frame: Frame, locate: Locate, heading: str) -> Iterator[Block]:
    """A few rows a block, each block under the header."""

    def line(index: int) -> str:
        return " | ".join(show(rows[index][column]) for column in frame.columns).rstrip(" |")

    def block(first: int, last: int, lines: list[str]) -> Block:
        place = locate(first, last, frame.columns[0], frame.columns[-1])
        return Block(text="\n".join(header + lines), locator=place, heading=heading, kind="table")

    header = [line(index) for index in frame.header + frame.units]
    if not frame.body:
        yield block(frame.header[0], frame.header[-1], [])
    shown = frame.body[:PASSAGE_ROWS]
    lines: list[str] = []
    for position, index in enumerate(shown, 1):
        lines.append(line(index))
        if position == len(shown) or len(lines) == _BLOCK_ROWS or sum(map(len, lines)) > _BLOCK_CHARACTERS:
            yield block(shown[position - len(lines)], index, lines)
            lines = []


def line_text(row: Row) -> str:
    return " | ".join(show(cell) for cell in row if cell != "")
