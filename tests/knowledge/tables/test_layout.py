import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.tables.grid import read_grid
from tests.support.files import LIMITS
from tests.support.tables import Asked, workbook

pytestmark = pytest.mark.usefixtures("scoped")

HEAD, NORTH, SOUTH = "region,units,amount\n", "North,3,10.5\n", "South,4,20\n"
CLEAN = HEAD + NORTH + SOUTH
CELLS = ["", "", None, "a", "b", "Total", "Average", "2024", 3, "1,5", "n/a", "2024-01-05", "kg", "Note: x"]


@pytest.mark.parametrize(
    "text",
    [
        "Sales report\n\n" + CLEAN,
        "Sales report,,\n2024,,\n" + CLEAN,
        "Exported by,Ann\nExported on,2024-01-05\n\n" + CLEAN,
        "Exported by,Ann\nExported on,2024-01-05\n" + CLEAN,
        HEAD + "\n" + NORTH + ",,\n \n" + SOUTH + ",,\n",
        HEAD + ",pcs,$\n" + NORTH + SOUTH,
        "Details,Values,\n" + CLEAN,
        HEAD + NORTH + "\n" + HEAD + SOUTH,
        CLEAN + "\nSource: the ledger\nFigures are not audited.\n",
        CLEAN + "制表人：张三,,审核：李四\n",
        CLEAN + "Total,7,30.5\nUnaudited\n",
        "```csv\n" + CLEAN + "```\n",
        ",,,\n" + "".join(f",{line},\n" for line in CLEAN.splitlines()),
    ],
)
def test_what_surrounds_a_table_does_not_change_it(text):
    file = Asked(text)
    assert list(file.tables) == ["t"]
    assert file.result().columns == ("region", "units", "amount")
    assert file.rows() == [("North", 3, 10.5), ("South", 4, 20)]


@pytest.mark.parametrize(
    ("text", "columns", "first"),
    [
        (",2022,2023\nRent,5,6\nWages,7,8\n", ("column_1", "2022", "2023"), ("Rent", 5, 6)),
        (",Amount\nRent,5\nWages,7\n", ("column_1", "Amount"), ("Rent", 5)),
        ("North,3\nSouth,4\n", ("column_1", "column_2"), ("North", 3)),
        ("a,A,a\n1,2,3\n", ("a", "A_2", "a_3"), (1, 2, 3)),
        ("name,city\nAnn,Oslo\n\nBo,Rome\n", ("name", "city"), ("Ann", "Oslo")),
        ("name,city,note\nAnn,Oslo\n\nBo,Rome,late\n", ("name", "city", "note"), ("Ann", "Oslo", None)),
        ("amount\n1,5\n2,25\n", ("amount",), (1.5,)),
        (
            "item,amount\nIncome,\nFees,5\nCosts,\nRent,2\n",
            ("item", "amount", "section"),
            ("Fees", 5, "Income"),
        ),
    ],
)
def test_columns_get_usable_names(text, columns, first):
    file = Asked(text)
    assert list(file.tables) == ["t"]
    assert (file.result().columns, file.rows()[0]) == (columns, first)


def test_merged_headers_and_labels_reach_their_cells():
    rows = [
        ["Region", "Shop", 2023, None, 2024, None],
        [None, None, "H1", "H2", "H1", "H2"],
        ["North", "A", 1, 2, 3, 4],
        [None, "B", 5, 6, None, 8],
    ]
    file = Asked(workbook({"S": rows}, ["A1:A2", "B1:B2", "C1:D1", "E1:F1", "A3:A4", "E3:E4"]), "t.xlsx")
    assert file.result().columns == ("Region", "Shop", "2023 H1", "2023 H2", "2024 H1", "2024 H2")
    assert file.rows() == [("North", "A", 1, 2, 3, 4), ("North", "B", 5, 6, None, 8)]


def test_tables_below_and_beside_each_other_are_told_apart():
    rows = [
        ["Region", "Sales", None, "Product", "Stock"],
        ["North", 1, None, "Bolt", 7],
        ["South", 2, None, "Nut", 8],
        [None, None, None, "Pin", 9],
        [],
        ["Staff"],
        ["Team", "People"],
        ["Shop", 5],
    ]
    file = Asked(workbook({"S": rows}), "t.xlsx")
    assert {name: (table.locator, table.title) for name, table in file.tables.items()} == {
        "t_S": ("S!A1:B3", ""),
        "t_S_2": ("S!A7:B8", "Staff"),
        "t_S_3": ("S!D1:E4", ""),
    }


def test_a_last_row_with_only_a_name_is_data():
    assert Asked(CLEAN + "East,,\n").rows()[-1] == ("East", None, None)


def test_a_spacer_column_does_not_split_a_table():
    assert Asked("id,name,,city,age\n1,Ann,,Oslo,30\n2,Bo,,Rome,40\n").rows()[1] == (2, "Bo", "Rome", 40)


def test_every_cell_is_in_a_passage(tmp_path):
    rows = [["Stock"], [], ["part", "count"], ["Bolt", 7], ["Total", 7], [], ["The count was made by hand."]]
    reading = read_grid(rows, name="Stock", locator="slide 2", folder=tmp_path, limits=LIMITS)
    assert [(block.kind, block.text, block.locator) for block in reading.blocks] == [
        ("other", "Stock", "slide 2"),
        ("table", "part | count\nBolt | 7\nTotal | 7", "slide 2"),
        ("prose", "The count was made by hand.", "slide 2"),
    ]


@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=5), max_size=9))
def test_no_grid_loses_a_cell(tmp_path_factory, rows):
    reading = read_grid(rows, name="t", locator="here", folder=tmp_path_factory.mktemp("t"), limits=LIMITS)
    shown = {cell.strip() for block in reading.blocks for cell in re.split(r"[|\n]", block.text)}
    assert {str(cell) for row in rows for cell in row if cell} <= shown
