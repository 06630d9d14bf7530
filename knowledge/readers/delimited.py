"""CSV and TSV files, whatever their separator."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath

from knowledge.content import Limits, Reading, Unreadable
from knowledge.readers.text import decode
from knowledge.tables.grid import SPARE_ROWS, read_grid, too_many_rows

# In a tie the earlier wins: commas also turn up inside numbers and names.
_SEPARATORS = "\t;|,，"
_DECLARED = re.compile(r'"?sep=(.)"?\W*', re.IGNORECASE)
_SAMPLE_LINES = 200


def read(path: Path, *, name: str, folder: Path, limits: Limits) -> Reading:
    lines = [line + "\n" for line in decode(path.read_bytes()).split("\n")]
    csv.field_size_limit(10_000_000)
    if declared := _DECLARED.fullmatch(lines[0]):
        separator, lines[0] = declared[1], "\n"
    else:
        separator = _separator(lines[:_SAMPLE_LINES])
    most = limits.table_rows + SPARE_ROWS
    if len(lines) > most and next(islice(filter(any, _records(lines, separator)), most, None), None):
        raise too_many_rows(limits)
    return read_grid(
        _records(lines, separator),
        name=PurePosixPath(name).stem,
        locator=_locate,
        folder=folder,
        limits=limits,
        # Spreadsheets write semicolons in the countries whose decimal mark is the comma.
        decimal_point=separator != ";",
        delimited=True,
    )


def _separator(lines: list[str]) -> str:
    """The one that gives most rows the same number of fields."""

    def agreeing(separator: str) -> int:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    best = max(_SEPARATORS, key=agreeing)
    written = [line for line in lines if line.strip()]
    one_column = agreeing(best) * 4 < len(written) and best not in written[0]
    if best not in "".join(written[:1]) and all(
        re.fullmatch(r"-?[\d.]+(,\d+)?\s*", line) for line in written[1:]
    ):
        return ";"  # one column of numbers, whose commas are their own
    return "\t" if one_column else best


def _records(lines: list[str], separator: str) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while (start := reader.line_num) < len(lines):
        try:
            yield next(reader)
        except csv.Error as error:
            if reader.line_num > start + 1:
                raise Unreadable(
                    f"Line {start + 1} opens a quotation mark that is not closed:"
                    f" {lines[start].strip()[:80]}. Close or remove it."
                ) from error
            # Text after a closing quote harms no other row.
            yield next(csv.reader([lines[start]], delimiter=separator, skipinitialspace=True))


def _locate(top: int, bottom: int, _left: int, _right: int) -> str:
    return f"row {top + 1}" if top == bottom else f"rows {top + 1}-{bottom + 1}"
