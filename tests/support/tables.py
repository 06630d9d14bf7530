"""Make workbooks, and ask a file a question the way a task does. Use `Asked` with a tenant in scope."""

import io

import openpyxl

from knowledge.tables.sql import catalog, run_query
from tests.support.library import read_documents


def workbook(sheets, merged=()):
    """An XLSX file's bytes, from a mapping of sheet names to rows. `merged` is for the first sheet."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cells in merged:
        book.worksheets[0].merge_cells(cells)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


class Asked:
    """One file, read and stored."""

    def __init__(self, content, name="t.csv"):
        self.versions = read_documents({name: content})
        self.tables = catalog(self.versions)

    def result(self, sql="FROM t"):
        return run_query(sql, versions=self.versions)

    def rows(self, sql="FROM t"):
        return list(self.result(sql).rows)

    def column(self, sql="FROM t"):
        return [row[-1] for row in self.rows(sql)]

    @property
    def notes(self):
        return " ".join(note for table in self.tables.values() for note in table.notes)

    @property
    def warnings(self):
        return " ".join(next(iter(self.tables.values())).version.warnings)
