import pytest

from knowledge.content import Unreadable
from tests.support.files import lines_of, read

ROWS = [
    ["地区", "客户", "金额"],
    ["华北", "北京远山贸易有限公司", "10"],
    ["华南", "广州海风电子有限公司", "20"],
]
LINES = [" | ".join(row) for row in ROWS]


def saved(separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in ROWS)


@pytest.mark.parametrize(
    "content",
    [
        saved(";", "\r\n").encode("utf-8-sig"),
        saved("\t").encode("utf-16"),
        saved().encode("gb18030"),
        saved(", ", "\r"),
        saved("|"),
        "sep=;\n" + saved(";"),
    ],
)
def test_separator_and_encoding_make_no_difference(tmp_path, content):
    reading = read(tmp_path, "sales.csv", content)
    assert lines_of(reading) == LINES
    assert [column.type for column in reading.tables[0].columns] == ["text", "text", "integer"]


@pytest.mark.parametrize(
    ("cell", "encoding"), [("€2", "utf-8"), ("Müller", "cp1252"), ("华北地区", "gb18030")]
)
def test_a_few_characters_outside_ascii_are_read_right(tmp_path, cell, encoding):
    assert lines_of(read(tmp_path, "t.csv", f"item,n\n{cell},1\n".encode(encoding)))[1] == f"{cell} | 1"


def test_passages_of_a_long_table_stop_but_the_table_does_not(tmp_path):
    reading = read(tmp_path, "long.csv", "n,square\n" + "".join(f"{n},{n * n}\n" for n in range(5_001)))
    assert [block.locator for block in reading.blocks[:2]] == ["rows 2-21", "rows 22-41"]
    assert reading.blocks[-1].text.startswith("n | square\n4980 | ")
    assert reading.tables[0].row_count == 5_001
    assert "SQL covers them all" in reading.warnings[0]


@pytest.mark.parametrize("rows", [11, 500])
def test_a_table_past_the_limit_is_refused(tmp_path, rows):
    with pytest.raises(Unreadable, match="limit of 10 rows"):
        read(tmp_path, "long.csv", "a,b\n" + "x,1\n" * rows, table_rows=10)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("item,amount\nBolt,5\nNut,1,200\nPin,7\n", "Row 3 has 3 fields but the header has 2"),
        ('item,amount\n"Bolt,5\nNut,6\n', "Line 2 opens a quotation mark"),
    ],
)
def test_a_broken_row_is_named(tmp_path, text, cause):
    with pytest.raises(Unreadable, match=cause):
        read(tmp_path, "parts.csv", text)
