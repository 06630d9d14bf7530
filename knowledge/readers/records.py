"""JSON and JSON Lines: lists of records become tables, and everything else "path: value" lines."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import Any

from knowledge.content import Limits, Reading, Unreadable
from knowledge.readers import text
from knowledge.readers.grids import combine
from knowledge.readers.paragraphs import Paragraph, reads_as_prose, tidy, width
from knowledge.readers.passages import pack
from knowledge.tables.grid import read_grid

_MOST_COLUMNS = 200
_LONGEST_CELL = 300
_TOP = "top level"


@dataclass(frozen=True)
class _Value:
    path: str
    text: str


@dataclass(frozen=True)
class _Records:
    path: str
    rows: list[list[object]]


def read(path: Path, *, name: str, folder: Path, limits: Limits) -> Reading:
    stem = PurePosixPath(name).stem
    readings = []
    for _, run in groupby(_walk(_parse(text.decode(path.read_bytes())), ""), type):
        parts = list(run)
        readings.append(_values([part for part in parts if isinstance(part, _Value)]))
        readings += (_table(part, stem, folder, limits) for part in parts if isinstance(part, _Records))
    return combine(readings)


def _parse(source: str) -> Any:
    """One value, or a list of the several that follow each other in JSON Lines."""
    decoder = json.JSONDecoder(strict=False)
    values, position = [], 0
    try:
        while position < len(source):
            if source[position].isspace():
                position += 1
            else:
                value, position = decoder.raw_decode(source, position)
                values.append(value)
    except json.JSONDecodeError as error:
        raise Unreadable(
            f"The JSON is corrupt at line {error.lineno}, column {error.colno}: {error.msg}."
        ) from error
    return values[0] if len(values) == 1 else values


def _walk(value: Any, path: str) -> Iterator[_Value | _Records]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _walk(item, f"{path}.{tidy(key)}" if path else tidy(key))
    elif rows := _rows(value):
        yield _Records(path, rows)
    elif isinstance(value, list) and not _is_short_list(value):
        for index, item in enumerate(value):
            yield from _walk(item, f"{path}[{index}]")
    elif value not in ([], ""):
        yield _Value(path, _shown(value))


def _rows(value: Any) -> list[list[object]]:
    """A header and rows, if the value is a list of records that would suit a spreadsheet."""
    if not isinstance(value, list) or len(value) < 2 or not all(isinstance(item, dict) for item in value):
        return []
    records = [dict(_cells(item, "")) for item in value]
    header = list(dict.fromkeys(key for record in records for key in record))
    nested = any(isinstance(cell, list) for record in records for cell in record.values())
    wordy = any(len(str(cell)) > _LONGEST_CELL for record in records for cell in record.values())
    if nested or wordy or not 0 < len(header) <= _MOST_COLUMNS:
        return []
    return [list(header), *([record.get(key) for key in header] for record in records)]


def _cells(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, object]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{key}.")
        else:
            yield prefix + key, _shown(value) if isinstance(value, list) and _is_short_list(value) else value


def _is_short_list(items: list[Any]) -> bool:
    return all(not isinstance(item, dict | list) and width(str(item)) <= 40 for item in items)


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    return value if isinstance(value, str) else json.dumps(value)


def _table(records: _Records, stem: str, folder: Path, limits: Limits) -> Reading:
    def locate(top: int, bottom: int, _left: int, _right: int) -> str:
        first = max(top, 1)  # row 0 is the header
        return (
            f"{records.path} {f'record {first}' if first >= bottom else f'records {first}-{bottom}'}".strip()
        )

    name = f"{stem} {records.path}".strip()
    return read_grid(records.rows, name=name, locator=locate, folder=folder, limits=limits)


def _values(values: list[_Value]) -> Reading:
    """Text stands alone under its path. Short values are listed together, each with its path."""
    paragraphs: list[Paragraph] = []
    for number, value in enumerate(values):
        if reads_as_prose(value.text.strip()):
            found = [
                Paragraph(value.path, level=1),
                *text.paragraphs(text.normalise(value.text)),
                Paragraph("", level=1),
            ]
        else:
            found = [Paragraph(tidy(f"{value.path}: {value.text}".removeprefix(": ")), "other")]
        paragraphs += (replace(paragraph, places=[(0, number)]) for paragraph in found)
    return Reading(blocks=pack(paragraphs, "line", named=lambda number: values[number].path or _TOP))
