import io
import os
import sys
from importlib.util import find_spec
from types import SimpleNamespace

import pytest
from PIL import Image

from knowledge.content import Unreadable
from knowledge.readers import render_page
from knowledge.readers.pdf import ocr
from knowledge.readers.pdf.lines import _is_padding
from tests.support.files import Picture, Text, lines_of, make_pdf, read

INCOME = (
    "Income rose in every quarter of the year, because the new members paid their dues early and in full."
)
COSTS = (
    "Costs stayed level over the same period, although the rent of the northern office went up in the spring."
)
without_ocr = pytest.mark.skipif(bool(find_spec("rapidocr")), reason="the ocr extra is installed")


def read_pdf(folder, *pages, **limits):
    return read(folder, "report.pdf", make_pdf(*pages), **limits)


def test_running_heads_and_page_numbers_are_dropped(tmp_path):
    pages = [
        [
            Text("Acme annual report", y=40),
            Text(f"Branch {number} grew."),
            Text(f"Acme | {number + 6}", y=760),
        ]
        for number in range(1, 4)
    ]
    assert [(block.page, block.text) for block in read_pdf(tmp_path, *pages).blocks] == [
        (number, f"Branch {number} grew.") for number in range(1, 4)
    ]


def test_headings_form_a_path_that_outlasts_the_page(tmp_path):
    first = [Text(INCOME, y=220, wrap=60), Text("Finances", size=18), Text("Income", y=190, bold=True)]
    second = [Text("Gifts rose too."), Text("Costs", y=600, bold=True)]
    blocks = read_pdf(tmp_path, first, second, COSTS).blocks
    assert [(block.locator, block.page, block.heading, block.text) for block in blocks] == [
        ("page 1", 1, "Finances > Income", f"Finances\nIncome\n{INCOME}"),
        ("page 2", 2, "Finances > Income", "Gifts rose too."),
        ("pages 2-3", 3, "Finances > Costs", f"Costs\n{COSTS}"),
    ]


def test_a_sentence_is_kept_whole_over_a_page_break_and_a_footnote(tmp_path):
    first = [
        Text("The board met twice and resolved that the", y=600),
        Text("1 See the minutes.", y=680, size=7),
        Text("1", x=300, y=750),
    ]
    blocks = read_pdf(tmp_path, first, "Treasurer should open a second account. She did so in May.").blocks
    assert [(block.locator, block.text) for block in blocks[:2]] == [
        ("pages 1-2", "The board met twice and resolved that the Treasurer should open a second account."),
        ("page 2", "She did so in May."),
    ]


def test_columns_are_read_in_order_whichever_was_drawn_first(tmp_path):
    page = [Text(COSTS, x=330, wrap=32), Text(INCOME, wrap=32)]
    assert lines_of(read_pdf(tmp_path, page)) == [INCOME, COSTS]


def test_a_sentence_goes_on_in_the_next_column_past_a_caption(tmp_path):
    start = INCOME.removesuffix(" in full.")
    page = [
        Text(start, wrap=32),
        Text("Ana Silva, Treasurer of the Board", y=230),
        Text(f"in full. {COSTS}", x=330, wrap=32),
        Text("Off the page", x=700),
    ]
    assert lines_of(read_pdf(tmp_path, page)) == [f"{INCOME} {COSTS}", "Ana Silva, Treasurer of the Board"]


def test_columns_drawn_line_by_line_are_not_mixed(tmp_path):
    left = [
        "Income rose in every quarter of",
        "the year, because new members paid",
        "their dues early and all in full.",
    ]
    right = [
        "Costs stayed level over the same",
        "period, although the rent of the",
        "northern office went up in May.",
    ]
    page = [
        Text(line, x, 150 + 12 * row) for row in range(3) for line, x in ((left[row], 72), (right[row], 330))
    ]
    assert lines_of(read_pdf(tmp_path, page)) == [" ".join(left), " ".join(right)]


def test_list_items_lose_their_bullets_and_keep_their_lines(tmp_path):
    page = [
        Text(
            "The board agreed to:\n• Hire a manager for the office that opens in\n  Lisbon\n• Sign the lease"
        )
    ]
    assert lines_of(read_pdf(tmp_path, page), "prose") == [
        "The board agreed to:",
        "Hire a manager for the office that opens in Lisbon",
        "Sign the lease",
    ]


def test_a_divided_word_is_joined_and_a_compound_keeps_its_hyphen(tmp_path):
    page = [
        Text("The management said that its own manage-\nment accounts show a rise in the long-\nterm debt.")
    ]
    assert lines_of(read_pdf(tmp_path, page)) == [
        "The management said that its own management accounts show a rise in the long-term debt."
    ]


def test_chinese_lines_are_joined_without_spaces(tmp_path):
    page = [
        Text("一、经营情况"),
        Text("公司去年的营业收入增长了百分之十二，主要\n来自华东地区的新客户。", y=180),
    ]
    [block] = read_pdf(tmp_path, page).blocks
    assert block.text == "一、经营情况\n公司去年的营业收入增长了百分之十二，主要来自华东地区的新客户。"
    assert block.heading == "一、经营情况"


def test_a_table_drawn_by_columns_is_read_by_rows(tmp_path):
    page = [Text("City\nPorto\nFaro\nBraga"), Text("Units\n1,200\n300\n20", x=250)]
    reading = read_pdf(tmp_path, page)
    assert lines_of(reading, "table") == ["City\tUnits", "Porto\t1,200", "Faro\t300", "Braga\t20"]
    assert [(table.locator, table.row_count) for table in reading.tables] == [("page 1", 3)]


def test_garbled_text_is_named_and_kept_out_of_prose(tmp_path):
    garbled = "6ales in the &entral region\nfell behind the 1orthern\nand the 6outhern ones."
    reading = read_pdf(tmp_path, INCOME, [Text(garbled), Text(COSTS, y=300, wrap=70)])
    assert lines_of(reading, "prose") == [INCOME, COSTS]
    assert "garbled on page 2" in reading.warnings[-1]


@without_ocr
def test_a_scan_is_refused_and_scanned_pages_are_named(tmp_path):
    with pytest.raises(Unreadable, match=r"scanned.*ocr extra"):
        read_pdf(tmp_path, [Picture()])
    [warning] = read_pdf(tmp_path, INCOME, [Picture()], [Picture(), Text("Copy")], [], [Picture()]).warnings
    assert "pages 2-3, 5" in warning


def test_a_scan_is_read_with_the_ocr_extra(tmp_path):
    if not find_spec("rapidocr"):
        pytest.skip("needs the ocr extra")
    (tmp_path / "original").write_bytes(make_pdf([Text("Income rose in March.", size=20)]))
    scan = io.BytesIO()
    Image.open(io.BytesIO(render_page(tmp_path / "original", 1))).save(scan, "PDF")
    reading = read(tmp_path, "scan.pdf", scan.getvalue())
    assert lines_of(reading) == ["Income rose in March."]
    assert "OCR" in reading.warnings[0]


def test_the_ocr_engine_starts_with_its_telemetry_off(monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    library = SimpleNamespace(RapidOCR=lambda: os.environ["ORT_DISABLE_TELEMETRY"])
    monkeypatch.setitem(sys.modules, "rapidocr", library)
    assert ocr._engine.__wrapped__() == "1"


def test_too_many_pages_are_refused(tmp_path):
    with pytest.raises(Unreadable, match="2 pages, more than the limit of 1"):
        read_pdf(tmp_path, INCOME, COSTS, pages=1)


def test_a_page_is_rendered(tmp_path):
    path = tmp_path / "blob"
    path.write_bytes(make_pdf([], [Picture()]))
    shades = [
        Image.open(io.BytesIO(render_page(path, page))).convert("L").getpixel((99, 99)) for page in (1, 2)
    ]
    assert shades == [255, 192]
    with pytest.raises(Unreadable, match="no page 3"):
        render_page(path, 3)


@pytest.mark.parametrize(
    ("neighbours", "gap", "padding"), [("表7", 0.25, True), ("表7", 0.8, False), ("e7", 0.25, False)]
)
def test_the_narrow_gap_between_chinese_and_digits_is_no_space(neighbours, gap, padding):
    assert _is_padding(neighbours, gap) == padding
