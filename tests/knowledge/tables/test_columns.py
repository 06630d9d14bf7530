import pytest

from knowledge.tables.sql import QueryError
from tests.support.tables import Asked

pytestmark = pytest.mark.usefixtures("scoped")


def column_of(cells, heading="v", separator=","):
    lines = [f"item{separator}{heading}", *(f'i{n}{separator}"{cell}"' for n, cell in enumerate(cells))]
    return Asked("\n".join(lines))


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["1,234.50", "1,200", "7"], [1234.5, 1200, 7], ""),
        (["1.234,50", "1.200", "0,5"], [1234.5, 1200, 0.5], ""),
        (["1\u00a0234,5", "1'200", "12,34,567"], [1234.5, 1200, 1234567], ""),
        (["$1,200", "-$5", "$-6.5", "($7)", "$(8)", "USD 9"], [1200, -5, -6.5, -7, -8, 9], "$"),
        (["(80.25)", "80.25-", "−3", "１２", "1.5E+03"], [-80.25, -80.25, -3, 12, 1500], ""),
        (["12.5%", "(3%)", "-1 %"], [12.5, -3, -1], "%"),
        (["1.2万元", "3亿元", "500元"], [12_000, 300_000_000, 500], "元"),
        (["£1.5m", "£20k", "£2bn"], [1_500_000, 20_000, 2_000_000_000], "£"),
        (["3 kg", "4.5 kg"], [3, 4.5], "kg"),
        (["5", "n/a", "-", "#DIV/0!", ""], [5, None, None, None, None], ""),
    ],
)
def test_numbers_are_read_as_people_write_them(cells, values, unit):
    file = column_of(cells)
    assert file.column() == values
    assert file.tables["t"].columns[1].unit == unit


@pytest.mark.parametrize(
    "cells",
    [
        ["2024/1/31", "2024.02.01"],
        ["31/01/2024", "01/02/2024"],
        ["1/31/24", "2/1/24"],
        ["31.01.2024", "01.02.2024"],
        ["31 Jan 2024", "February 1st, 2024"],
        ["31-Jan-24", "1-Feb-24"],
        ["2024年1月31日", "2024-02-01T00:00:00"],
        ["45322", "45323"],
        ["20240131", "20240201"],
    ],
)
def test_dates_are_read_in_any_spelling(cells):
    assert column_of(cells, "Order date").column() == ["2024-01-31", "2024-02-01"]


@pytest.mark.parametrize(
    "cells",
    [["007", "120"], ["110101199003077777", "110101199003078888"], ["1.2.10", "1.3.11"], ["NA", "EU"]],
)
def test_identifiers_stay_as_written(cells):
    assert column_of(cells).column() == cells


@pytest.mark.parametrize(
    ("cells", "separator", "cause"),
    [
        (["01/02/2024", "03/04/2024"], ",", 'row 2 has "01/02/2024", which may be 2024-02-01 or 2024-01-02'),
        (["7", "1.200"], ";", 'row 3 has "1.200", which may be 1.2 or 1200'),
        (["1", "2", "about 30"], ",", 'row 4 has "about 30", which is not a number'),
        (["$1", "€2"], ",", 'row 2 has "$1" but row 3 has "€2", in another unit'),
        (["15%", "0.2"], ",", 'row 3 has "0.2", which may be a fraction'),
    ],
)
def test_a_column_in_doubt_is_named_and_not_guessed(cells, separator, cause):
    file = column_of(cells, separator=separator)
    assert cause in file.warnings
    assert file.column() == cells
    with pytest.raises(QueryError) as refusal:
        file.rows("SELECT max(v) FROM t")
    assert cause in str(refusal.value)


def test_a_query_may_settle_the_doubt():
    file = column_of(["01/02/2024", "03/04/2024"])
    assert file.column("SELECT max(strptime(v, '%d/%m/%Y')) FROM t") == ["2024-04-03"]


def test_one_column_settles_its_neighbour():
    file = Asked("units;price;from;to\n1.200;2,5;01/02/2024;28/02/2024\n")
    assert file.rows() == [(1200, 2.5, "2024-02-01", "2024-02-28")]


def test_a_word_among_numbers_counts_as_empty_with_a_warning():
    file = column_of(["1", "2", "waived"])
    assert file.column("SELECT sum(v) FROM t") == [3]
    assert 'row 4 has "waived"' in file.warnings


def test_one_label_typed_in_several_ways_is_one_group():
    file = column_of(["north", "North", "Ｎorth", " North. ", "South", "Cafe\u0301", "Café"])
    assert file.rows("SELECT v, count(*) FROM t GROUP BY v ORDER BY v") == [
        ("Café", 2),
        ("North", 4),
        ("South", 1),
    ]
    assert 'row 2 has "north", which is counted as "North"' in file.warnings
