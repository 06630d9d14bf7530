"""One cell: its tidy form, its text, and what sort of thing it holds."""

import datetime
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any, Literal, cast

from knowledge.tables.dates import parse_date
from knowledge.tables.numbers import parse_number

# A float is a number that a spreadsheet stored as one, so that its decimal mark is not in question.
Cell = str | float
Row = tuple[Cell, ...]
Kind = Literal["missing", "label", "year", "date", "number"]

_BATCH_ROWS = 300  # few enough to be freed before the garbage collector looks at them
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff\ud800-\udfff]")
_MISSING = re.compile(
    r"[-‐–—－/.…?*]*|[$€£¥] ?[-–—]|n[./]?[am]\.?|nan|null|none|nil|tb[acd]|pending|unknown"
    r"|[-+]?(?:inf|infinity|∞)|#[a-z/0]+[!?]?|#+|无|暂无|不适用|未知|待定",
    re.IGNORECASE,
)


def tidy_rows(rows: Iterable[Sequence[object]]) -> list[Row]:
    """The rows with empty cells as "", text on one line, and dates as ISO text."""
    grid: list[Row] = []
    source = iter(rows)
    while batch := list(islice(source, _BATCH_ROWS)):
        if _are_tidy(batch):
            grid += map(tuple, cast("list[list[str]]", batch))
        else:
            # Equal cells are tidied once and share one string, which keeps a large table small.
            texts = {cell: _tidy(cell) for cell in set(chain.from_iterable(batch)) if isinstance(cell, str)}
            grid += (
                tuple([texts[cell] if isinstance(cell, str) else _stored(cell) for cell in row])
                for row in batch
            )
    return grid


def _are_tidy(rows: Sequence[Sequence[Any]]) -> bool:
    """One look at all the cells together, which is far quicker than tidying each."""
    try:
        whole = "|".join(["", *map("|".join, rows), ""])
    except TypeError:  # a workbook's numbers and dates
        return False
    untidy = any(sign in whole for sign in ("  ", "| ", " |", '="')) or not whole.isprintable()
    return not untidy and unicodedata.is_normalized("NFC", whole)


def _tidy(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    if text.startswith('="') and text.endswith('"'):  # how exports guard leading zeros
        text = text[2:-1]
    return " ".join(text.split())


def _stored(value: object) -> Cell:
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int) and abs(value) < 10**15:
        return float(value)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def show(cell: Cell) -> str:
    """Fifteen digits are all that a spreadsheet shows; the rest is binary noise."""
    return cell if isinstance(cell, str) else f"{cell + 0:.15g}"


def filled(row: Row) -> list[int]:
    return [index for index, cell in enumerate(row) if cell != ""]


def is_missing(cell: Cell) -> bool:
    """Whether the cell says that it has no value, as "n/a" and "#DIV/0!" do."""
    return isinstance(cell, str) and bool(_MISSING.fullmatch(cell))


@lru_cache(maxsize=4096)
def kind(cell: Cell) -> Kind:
    text = show(cell)
    if is_missing(text):
        return "missing"
    if re.fullmatch(r"(?:19|20)\d\d", text):
        return "year"
    if parse_date(text):
        return "date"
    return "number" if parse_number(text) else "label"
