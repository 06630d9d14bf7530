"""A report as an Excel workbook: its text, its claims with their evidence, and each query with its result."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache
from io import BytesIO
from typing import Any

from graphs.exports import office
from graphs.exports.edition import Edition, Evidence
from graphs.reports.blocks import Cell, Line, Table, runs, shown
from graphs.reports.composition import back_matter, body, notices

LONGEST_CELL, EXACT_DIGITS, TALLEST_ROW = 32_767, 15, 409  # Excel's limits
_DATE = re.compile(r"(19|[2-9]\d)\d\d-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d+)?)?")
_HEAD = {"bold": True, "bg_color": f"#{office.WASH}"}
_QUIET = {"font_color": f"#{office.MUTED}"}


def render(edition: Edition) -> bytes:
    book, words = _Book(edition, file := BytesIO()), edition.words
    _text(book, edition)
    results: dict[tuple[str, Table | None], Evidence] = {}
    for each in edition.evidence.values():
        if each.query:
            results.setdefault((each.query, each.result), each)
    names = {key: words["result"].format(n) for n, key in enumerate(results, 1)}

    columns = ("reference", "claim", "verdict", "document", "locator", "quote", "sheet", "reason")
    sheet = book.sheet(words["evidence"], (11, 56, 11, 24, 22, 56, 11, 36))
    rows = dict.fromkeys(
        (
            e.number,
            e.claim,
            e.verdict,
            e.document,
            e.locator,
            e.quote,
            names.get((e.query, e.result)),
            e.reason,
        )
        for e in edition.evidence.values()
    )
    sheet.table(Table(tuple(words[name] for name in columns), tuple(rows)), sortable=True)
    if results:
        sheet = book.sheet(words["queries"], (11, 50, 24, 80))
        queries = tuple((names[key], each.claim, each.document, each.query) for key, each in results.items())
        heads = tuple(words[name] for name in ("sheet", "claim", "document", "query"))
        sheet.table(Table(heads, queries), sortable=True)
    for key, each in results.items():
        table = each.result or Table((), ())
        cells = zip(table.columns, *table.rows[:200], strict=True)
        widths = [
            min(max(2 * office.ems(shown(cell)) + 5 for cell in (*column, "x" * 9)), 60) for column in cells
        ]
        sheet = book.sheet(names[key], [*widths, max(100 - sum(widths), 2)])
        sheet.banner(each.claim, bold=True)
        sheet.banner(f"[{each.number}] {each.document}{edition.layout.phrases.comma}{each.locator}", **_QUIET)
        sheet.table(table, sortable=True, dates=True)
        sheet.row += 1
        sheet.banner(each.query, **_QUIET)
    book.book.close()
    return file.getvalue()


def _text(book: "_Book", edition: Edition) -> None:
    """The charts' figures are on the sheets of results."""
    layout = edition.layout
    sheet = book.sheet(edition.words["report"], [20] * 6)
    sheet.page.hide_gridlines(2)
    sheet.banner(layout.title, bold=True, font_size=16)
    for notice in (edition.byline, *notices(layout)):
        if notice != edition.words["draft"]:
            sheet.banner(notice, **_QUIET)
    for chapter in (*body(layout), *back_matter(layout)):
        sheet.row += 1
        sheet.banner(chapter.title, bold=True, font_size=12, font_color=f"#{office.ACCENT}")
        for block in chapter.blocks:
            if isinstance(block, Table):
                sheet.banner(block.caption, **_QUIET)
                sheet.table(block)
            elif isinstance(block, Line):
                lead = f"[{block.number}] " if block.number else ("", "• ", "– ")[block.depth]
                text = lead + "".join(run.text for run in runs(block, layout.phrases))
                sheet.banner(text, align="left", indent=2 * (block.depth == 2))


class _Book:
    def __init__(self, edition: Edition, file: BytesIO) -> None:
        self.edition, self.book = edition, office.new_workbook(file)
        self.book.set_properties({"title": edition.layout.title[:255], "created": edition.written})
        usual = {"font_name": office.FONT, "font_size": 10, "text_wrap": True, "valign": "top"}
        self.look = cache(lambda **own: self.book.add_format(usual | own))

    def sheet(self, name: str, widths: Sequence[float]) -> "_Sheet":
        sheet = _Sheet(self, self.book.add_worksheet(name), widths)
        if self.edition.draft:
            sheet.banner(self.edition.words["draft"], bold=True, font_color=f"#{office.WARNING}")
        return sheet


class _Sheet:
    def __init__(self, book: _Book, page: Any, widths: Sequence[float]) -> None:
        self.look, self.page, self.widths, self.row = book.look, page, widths, 0
        for column, width in enumerate(widths):
            page.set_column(column, column, width)
        page.set_landscape()
        page.set_paper(9)  # A4
        page.fit_to_pages(1, 0)

    def banner(self, text: str, **look: Any) -> None:
        """Text across the sheet."""
        if not text:
            return
        size, last = look.get("font_size", 10), len(self.widths) - 1
        self.page.set_row(self.row, _height(text, sum(self.widths), size))
        if last:
            self.page.merge_range(self.row, 0, self.row, last, "", self.look(**look))
        self._write(0, text, **look)
        self.row += 1

    def table(self, table: Table, *, sortable: bool = False, dates: bool = False) -> None:
        top = self.row
        for column, (name, numeric) in enumerate(zip(table.columns, table.numeric, strict=True)):
            right = dates and numeric
            self._write(column, name, **_HEAD, align="right" if right else "left", indent=2 * right)
        for cells in table.rows:
            self.row += 1
            heights = (_height(shown(cell), width) for cell, width in zip(cells, self.widths, strict=False))
            self.page.set_row(self.row, max(heights))
            for column, cell in enumerate(cells):
                self._write(column, _dated(cell) if dates else cell, **({} if dates else {"align": "left"}))
        if sortable and table.columns:
            self.page.autofilter(top, 0, self.row, len(table.columns) - 1)
            self.page.freeze_panes(top + 1, 0)
            self.page.repeat_rows(top)
        self.row += 1

    def _write(self, column: int, cell: Cell | datetime, **look: Any) -> None:
        at = (self.row, column)
        if isinstance(cell, datetime):
            shape = "yyyy-mm-dd hh:mm:ss" if cell.time() != datetime.min.time() else "yyyy-mm-dd"
            self.page.write_datetime(*at, cell, self.look(**look, num_format=shape))
        elif isinstance(cell, bool):
            self.page.write_boolean(*at, cell, self.look(**look))
        elif isinstance(cell, float) or (isinstance(cell, int) and abs(cell) < 10**EXACT_DIGITS):
            grouped = "," in shown(cell) and ("#,##0" if cell == int(cell) else "#,##0.00")
            self.page.write_number(*at, cell, self.look(**look, num_format=grouped or "General"))
        elif cell is not None:
            text = str(cell) if len(str(cell)) <= LONGEST_CELL else str(cell)[: LONGEST_CELL - 1] + "…"
            # The prefix keeps it text even after someone edits the cell.
            guarded = text.startswith(("=", "+", "-", "@"))
            self.page.write_string(*at, office.as_string(text), self.look(**look, quote_prefix=guarded))


def _height(text: str, width: float, size: int = 10) -> float:
    """Of a row that holds it. Not every program fits a row to its text, and none a merged row."""
    room = max(width * 5 / size - 1.5, 1)
    lines = sum(math.ceil(office.ems(line) / room) or 1 for line in text.splitlines() or [""])
    return min(lines * size * 1.45 + 3, TALLEST_ROW)


def _dated(cell: Cell) -> Cell | datetime:
    if isinstance(cell, str) and _DATE.fullmatch(cell):
        with suppress(ValueError):
            return datetime.fromisoformat(cell)
    return cell
