import datetime
import io
import zipfile

import pytest

from knowledge.content import Unreadable
from tests.support.files import lines_of, read
from tests.support.tables import workbook

ODS = """<office:document-content xmlns:office="o" xmlns:table="t" xmlns:text="x"><office:body>
<office:spreadsheet><table:table table:name="S">
<table:table-row><table:table-cell office:value-type="string"><text:p>n</text:p></table:table-cell>
</table:table-row>
<table:table-row><table:table-cell office:value-type="float" office:value="1.5"/></table:table-row>
</table:table></office:spreadsheet></office:body></office:document-content>"""


def test_cells_keep_their_types_and_addresses(tmp_path):
    rows = [
        [None, "Orders"],
        [],
        [None, "Day", "Weight", "Count", "Paid", "Code"],
        [None, datetime.date(2024, 1, 5), 1.234, 3.0, True, "007"],
        [None, datetime.date(2024, 1, 6), 0.1 + 0.2, "1,200", False, 12],
    ]
    reading = read(tmp_path, "orders.xlsx", workbook({"Sales": rows}))
    [table] = reading.tables
    assert (table.name, table.locator, table.title) == ("Sales", "Sales!B3:F5", "Orders")
    assert [(column.type, column.examples) for column in table.columns] == [
        ("date", ("2024-01-05", "2024-01-06")),
        ("number", ("1.234", "0.3")),
        ("integer", ("3", "1200")),
        ("boolean", ("true", "false")),
        ("text", ("007", "12")),
    ]
    assert [block.locator for block in reading.blocks] == ["Sales!B1", "Sales!B4:F5"]
    assert "2024-01-05 | 1.234 | 3 | TRUE | 007" in lines_of(reading)


def test_an_open_document_spreadsheet_is_read(tmp_path):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("META-INF/manifest.xml", "<manifest/>")
        package.writestr("content.xml", ODS.replace("\n", ""))
    assert lines_of(read(tmp_path, "one.ods", file.getvalue())) == ["n", "1.5"]


def test_a_sheet_past_the_limit_is_refused(tmp_path):
    with pytest.raises(Unreadable, match="limit of 10 rows"):
        read(tmp_path, "long.xlsx", workbook({"S": [["a", "b"]] + [["x", 1]] * 200}), table_rows=10)


def test_a_file_that_is_no_workbook_is_refused(tmp_path):
    with pytest.raises(Unreadable, match="not a workbook"):
        read(tmp_path, "sales.xls", "just words")
