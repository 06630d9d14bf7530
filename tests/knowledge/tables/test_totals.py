import pytest

from tests.support.tables import Asked

pytestmark = pytest.mark.usefixtures("scoped")

STATEMENT = """Line item,2022,2023
Fees,100,120
Grants,50,60
Total revenue,150,180
Wages,70,80
Rent,20,30
Total expenses,90,110
"""


@pytest.mark.parametrize(
    "text",
    [
        "region,amount\nNorth,10\nSouth,20\nTotal,30\n",
        "region,amount\nNorth,10\nSouth,20\n\nTOTAL:,30\nAverage,15\n",
        "region,amount\nNorth,10\nSouth,20\nAll regions,30\n",
        "region,amount\nTotal,30\nNorth,10\nSouth,20\n",
        "region,amount\nNorth,10\nSouth,20\n,30\n",
        "地区,amount\n华北,10\n华南,20\n合 计,30\n",
        "date,amount\n2024-01-05,10\n2024-01-06,20\nTotal,30\n",
        "units,amount\n1,10\n2,20\nTotal,30\n",
        "region,shop,amount\nNorth,A,10\nNorth total,,10\nSouth,B,20\nSouth total,,20\nGrand Total,,30\n",
        "year,sex,amount\n2023,Total,10\n2023,Women,10\n2024,Total,20\n2024,Women,20\n",
        "item,price,amount\nBolt,2,10\nNut,4,20\nTotal,3,30\n",
    ],
)
def test_totals_are_not_counted_twice(text):
    file = Asked(text)
    assert file.rows("SELECT count(*), sum(amount) FROM t") == [(2, 30)]
    assert file.tables["t"].row_count == 2
    assert not file.warnings


def test_a_statements_totals_can_still_be_queried():
    file = Asked(STATEMENT)
    assert file.column('SELECT sum("2023") FROM t') == [290]
    result = file.result("""SELECT "2023" - "2022" FROM totals.t WHERE total_label = 'Total revenue'""")
    assert (result.rows, result.from_cells, result.tables) == (((30,),), (True,), ("t",))
    assert '"Total revenue", "Total expenses"' in file.notes


def test_a_wrong_total_is_reported():
    file = Asked(STATEMENT.replace("150,180", "150,190"))
    mismatch = 'Row 4 ("Total revenue") states 190 for "2023", but its parts add up to 180.'
    assert mismatch in file.warnings
    assert mismatch in file.notes
    assert file.column('SELECT sum("2023") FROM t') == [290]


@pytest.mark.parametrize(
    "text",
    [
        "customer,city,amount\nAcme,Oslo,10\nBeta,Rome,20\nTotal,Paris,70\n",
        "customer,city,units,amount\nAcme,Oslo,3,10\nBeta,Rome,4,20\nTotal Tools,Bern,7,70\n",
        "measure,amount\nTotal assets,60\nTotal debt,15\nStaff,25\n",
        "部门,amount\n销售部,10\n财务部,20\n总经办,70\n",
    ],
)
def test_a_row_that_only_sounds_like_a_total_is_data(text):
    assert Asked(text).rows("SELECT count(*), sum(amount) FROM t") == [(3, 100)]
