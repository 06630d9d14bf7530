"""Turn a grid of cells into typed tables and passages."""

from collections import Counter
from collections.abc import Iterable, Sequence
from operator import itemgetter
from pathlib import Path

from knowledge.content import Block, Limits, Reading, TableContent, Unreadable
from knowledge.tables.cells import Cell, Row, filled, is_missing, show, tidy_rows
from knowledge.tables.columns import TypedColumn, type_columns
from knowledge.tables.headers import distinct_names, name_columns, unit_in
from knowledge.tables.layout import Frame, find_frames, sections, side_by_side
from knowledge.tables.parquet import write_parquet
from knowledge.tables.passages import PASSAGE_ROWS, Locate, line_text, row_blocks, text_blocks
from knowledge.tables.totals import find_totals, total_labels

# Readers refuse a grid unread when titles and headers cannot explain its excess of rows.
SPARE_ROWS = 100


def read_grid(
    rows: Iterable[Sequence[object]],
    *,
    name: str,
    locator: str | Locate,
    folder: Path,
    limits: Limits,
    decimal_point: bool = True,
    delimited: bool = False,
) -> Reading:
    """Read cells (text, numbers, dates, truth values or None), and write each table's file in `folder`.

    Without `decimal_point`, 1.234 is in doubt unless another cell settles it. In a `delimited` grid, a row
    that is longer than its header has been split in the wrong place, and is refused.
    """
    grid = tidy_rows(rows)
    lengths = list(map(len, grid))
    width = max(lengths, default=0)
    if not width:
        return Reading()
    grid = [row if len(row) == width else row + ("",) * (width - len(row)) for row in grid]
    blocks: list[Block] = []
    tables: list[TableContent] = []
    warnings: list[str] = []
    for offset, part in side_by_side(grid):
        locate = _shifted(locator, offset)
        for frame in find_frames(part):
            title = " ".join(line_text(part[index]) for index in frame.above[:3] if frame.columns)[:300]
            blocks += text_blocks(part, frame.above, locate, "")
            if frame.columns:
                if delimited:
                    _check_lengths(grid, lengths, frame)
                table, remarks = _table(part, frame, name, title, locate, folder, limits, decimal_point)
                tables.append(table)
                warnings += (f"{table.locator}: {remark}" for remark in remarks)
                blocks += row_blocks(part, frame, locate, title)
            blocks += text_blocks(part, frame.below, locate, title)
    return Reading(blocks=tuple(blocks), tables=tuple(tables), warnings=tuple(warnings))


def too_many_rows(limits: Limits) -> Unreadable:
    return Unreadable(f"A table has more than the limit of {limits.table_rows:,} rows. Split or filter it.")


def _shifted(locator: str | Locate, offset: int) -> Locate:
    if isinstance(locator, str):
        return lambda *_: locator
    return lambda top, bottom, left, right: locator(top, bottom, left + offset, right + offset)


def _check_lengths(grid: Sequence[Row], lengths: Sequence[int], frame: Frame) -> None:
    expected = max((lengths[index] for index in frame.header), default=len(grid[0]))
    for index in frame.body:
        if lengths[index] > expected and filled(grid[index][expected:]):
            raise Unreadable(
                f"Row {index + 1} has {lengths[index]} fields but the header has {expected}:"
                f' "{line_text(grid[index])[:80]}". Put quotes around values that hold the separator.'
            )


def _table(
    rows: list[Row],
    frame: Frame,
    name: str,
    title: str,
    locate: Locate,
    folder: Path,
    limits: Limits,
    decimal_point: bool,
) -> tuple[TableContent, list[str]]:
    headings = sections(rows, frame)
    body = [index for index in frame.body if index not in headings]
    row_numbers = [index + 1 for index in body]
    names = name_columns([rows[index] for index in frame.header], frame.columns)
    records = [rows[index] for index in body]
    cells: list[Sequence[Cell]] = [list(map(itemgetter(column), records)) for column in frame.columns]
    counts = list(map(Counter, cells))
    for count in counts:
        del count[""]
    labels = set().union(*map(total_labels, counts))
    columns = type_columns(
        names, cells, counts, row_numbers=row_numbers, total_labels=labels, decimal_point=decimal_point
    )
    for column, place in zip(columns, frame.columns, strict=True):
        if column.type in ("integer", "number"):
            stated = [rows[index][place] for index in frame.units if not is_missing(rows[index][place])]
            column.unit = column.unit or "".join(map(show, stated)).strip("()（）[]") or unit_in(column.name)
    totals = find_totals(columns, labels, row_numbers)
    if len(body) - len(totals.labels) > limits.table_rows:
        raise too_many_rows(limits)

    notes = _layout_notes(frame)
    if headings:
        columns.append(_section_column(frame, headings, distinct_names([*names, "section"])[-1]))
        notes.append(f'The headings between the rows are in column "{columns[-1].name}".')
    if totals.labels:
        listed = ", ".join(f'"{label}"' for label in list(dict.fromkeys(totals.labels.values()))[:12])
        notes.append(
            f"Total rows ({listed}) are left out, so that nothing is counted twice. To read them, put"
            ' "totals." before the table\'s name; their labels are in column "total_label".'
        )
    warnings = [warning for column in columns for warning in column.warnings] + totals.warnings
    if not body:
        warnings.append("The table has a header but no rows.")
    if len(frame.body) > PASSAGE_ROWS:
        warnings.append(
            f"Only the first {PASSAGE_ROWS:,} of {len(frame.body):,} rows can be searched and quoted."
            " SQL covers them all."
        )
    lines = frame.header + frame.body
    table = TableContent(
        name=name,
        locator=locate(lines[0], lines[-1], frame.columns[0], frame.columns[-1]),
        title=title,
        columns=tuple(column.describe(without=totals.labels) for column in columns),
        row_count=len(body) - len(totals.labels),
        parquet=str(write_parquet(columns, totals.labels, folder)),
        notes=(*notes, *totals.notes, *(note for column in columns for note in column.notes), *warnings),
    )
    return table, warnings


def _layout_notes(frame: Frame) -> list[str]:
    if not frame.header:
        return ["The table has no header row, so its columns are numbered."]
    first, last = frame.header[0] + 1, frame.header[-1] + 1
    notes = [f"The header is row {first}." if first == last else f"The header is rows {first} to {last}."]
    notes += [f"Row {index + 1} gives the units." for index in frame.units]
    if frame.below:
        notes.append(f"From row {frame.below[0] + 1} on, the text is read as notes and not as data.")
    return notes


def _section_column(frame: Frame, headings: dict[int, str], name: str) -> TypedColumn:
    cells, current = [], ""
    for index in frame.body:
        if index in headings:
            current = headings[index]
        else:
            cells.append(current)
    return TypedColumn(name, cells, cells, dict.fromkeys(cells))
