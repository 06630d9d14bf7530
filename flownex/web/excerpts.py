"""The part of a citation's grounds that a page has room for: a quote's surroundings, a result's rows."""

import re
from collections.abc import Sequence

from graphs.models import Citation

ROWS = 40
_GROUPED_FROM = 10_000  # so never a year
# Chinese can be cut anywhere, but half a word looks broken, and half a number is another number.
_PART = r"[!-~]{0,30}"


def ending(text: str, most: int) -> str:
    return text if len(text) <= most else "…" + re.sub(f"^{_PART}", "", text[-most - 1 :])


def beginning(text: str, most: int) -> str:
    return text if len(text) <= most else re.sub(f"{_PART}$", "", text[: most + 1]) + "…"


def with_marks(text: str, quotes: Sequence[str], context: int | None) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it is quoted. `context` characters stay beside each quote."""
    most, pieces, shown = context or len(text), list[tuple[str, bool]](), 0
    for start, end in sorted((at := text.index(quote), at + len(quote)) for quote in quotes):
        gap = text[shown:start]
        if not pieces:
            gap = ending(gap, most)
        elif len(gap) > 2 * most:
            gap = f"{beginning(gap, most)} {ending(gap, most)}"
        pieces += [(gap, False), (text[max(shown, start) : end], True)]
        shown = max(shown, end)
    return [piece for piece in (*pieces, (beginning(text[shown:], most), False)) if piece[0]]


def result_rows(citation: Citation) -> list[list[object]]:
    """Where there are several rows, the first column names them, and may hold codes such as 202501."""
    rows = citation.result["rows"][:ROWS] if citation.result else []
    names = int(len(rows) > 1)
    return [[*row[:names], *map(_grouped, row[names:])] for row in rows]


def _grouped(cell: object) -> object:
    return f"{cell:,}" if isinstance(cell, int | float) and abs(cell) >= _GROUPED_FROM else cell
