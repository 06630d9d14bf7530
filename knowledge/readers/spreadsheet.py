"""XLSX, XLS and ODS workbooks."""

from functools import partial
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from knowledge.content import Limits, Reading, TableContent, Unreadable
from knowledge.readers.grids import combine
from knowledge.tables.cells import kind
from knowledge.tables.grid import SPARE_ROWS, read_grid, too_many_rows

_LONGEST_READ_ME = 30


def read(path: Path, *, name: str, folder: Path, limits: Limits) -> Reading:
    readings = []
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            for sheet in workbook.sheets_metadata:
                if sheet.typ != SheetTypeEnum.WorkSheet:
                    continue
                rows = _rows(workbook.get_sheet_by_name(sheet.name), limits)
                locate = partial(_locate, sheet.name)
                readings.append(
                    read_grid(rows, name=sheet.name, locator=locate, folder=folder, limits=limits)
                )
                if sheet.visible != SheetVisibleEnum.Visible and readings[-1].blocks:
                    readings.append(
                        Reading(warnings=(f'The sheet "{sheet.name}" is hidden, and was read too.',))
                    )
    except PasswordError as error:
        raise Unreadable("The file is password-protected. Save a copy without the password.") from error
    except CalamineError as error:
        raise Unreadable("The file is corrupt or is not a workbook. Open it and save it again.") from error
    whole = combine(readings)
    tables = tuple(table for table in whole.tables if not _is_read_me(table))
    return whole.model_copy(update={"tables": tables or whole.tables})


def _rows(sheet: CalamineSheet, limits: Limits) -> list[list[object]]:
    most = limits.table_rows + SPARE_ROWS
    if sheet.height > most and sum(row.count("") < len(row) for row in sheet.iter_rows()) > most:
        raise too_many_rows(limits)
    rows: list[list[object]] = sheet.to_python(skip_empty_area=False)  # type: ignore[assignment]
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left != right or top >= len(rows) or left >= len(rows[top]):
            continue
        # A label merged downwards belongs to each of its rows; an amount must still count once.
        value = rows[top][left]
        if not isinstance(value, str | float) or kind(value) != "number" or not any(rows[top][:left]):
            for row in rows[top + 1 : bottom + 1]:
                if any(row):
                    row[left] = value
    return rows


def _is_read_me(table: TableContent) -> bool:
    return [column.type for column in table.columns] == ["text"] and table.row_count <= _LONGEST_READ_ME


def _locate(sheet: str, top: int, bottom: int, left: int, right: int) -> str:
    first, last = f"{_letters(left)}{top + 1}", f"{_letters(right)}{bottom + 1}"
    return f"{sheet}!{first}" if first == last else f"{sheet}!{first}:{last}"


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
