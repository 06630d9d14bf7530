import pytest

from knowledge.tables import sql
from knowledge.tables.sql import QueryError, catalog, run_queries, run_query
from tenants.scope import tenant_scope
from tests.support.library import read_documents
from tests.support.tables import Asked, workbook

pytestmark = pytest.mark.usefixtures("scoped")

SALES = "region,day,amount\nNorth,2024-01-05,0.1\nSouth,2024-02-01,0.2\nNorth,2024-03-01,7\n"
ROWS = [["item", "amount"], ["Bolt", 1]]

# A query, whether each of its columns comes from cells, and its constants.
LINEAGE = [
    ("SELECT region, round(sum(amount), 2) FROM t WHERE amount > 5 GROUP BY 1 LIMIT 3", [True, True], []),
    ("SELECT 999, max(999), count(*) FROM t", [False, False, True], [999]),
    ("SELECT '999'::int, arg_max(998, amount) FROM t", [False, False], [998, 999]),
    ("SELECT sum(amount) * 0 + 999 FROM t", [True], [0, 999]),
    ("SELECT CASE WHEN amount > 5 THEN 999 END FROM t", [False], [999]),
    ("SELECT sum(CASE WHEN amount > 5 THEN 1 ELSE 0 END) FROM t", [True], []),
    ("SELECT count(*) FROM range(999)", [False], []),
    ("SELECT count(*) FROM t, range(333)", [False], []),
    ("SELECT amount FROM (VALUES (999)) v(amount)", [False], [999]),
    ("WITH t AS (SELECT 999 AS amount) SELECT amount FROM t", [False], [999]),
    ("WITH s(a, b) AS (SELECT amount, 999 FROM t) SELECT b, a FROM s", [False, True], [999]),
    ("WITH s AS (SELECT amount, 999 AS b FROM t) SELECT s.amount FROM s", [True], []),
    ("SELECT sum(amount) FROM t UNION ALL SELECT 999", [False], [999]),
    ("SELECT 'a', min(amount) FROM t UNION ALL SELECT 'b', NULL", [False, True], []),
    ("SELECT * REPLACE (999 AS amount) FROM t", [True, True, False], [999]),
    ("SELECT (SELECT max(amount) FROM t), (SELECT 999 FROM t LIMIT 1)", [True, False], [999]),
    ("SELECT amount AS a, 100 * a / lag(a, 2) OVER (ORDER BY day) FROM t", [True, True], [100]),
    (
        "SELECT * FROM t JOIN (SELECT 'North' AS region, 9 AS n) USING (region)",
        [True, True, True, False],
        [9],
    ),
    ("WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 9) FROM r", [False], [1]),
    ("SELECT v FROM (UNPIVOT t ON amount INTO NAME n VALUE v)", [True], []),
    ("SELECT list_transform([amount], lambda x: 999)[1] FROM t", [False], [1, 999]),
]


def test_tables_are_named_after_their_files():
    versions = read_documents(
        {
            "Q1 销售.csv": SALES,
            "a/stock.csv": SALES,
            "b/Stock.xlsx": workbook({"Read me": [["Exported today"], ["Ask Ann"]], "Data": ROWS}),
            "plan.xlsx": workbook({"2023": ROWS, "Next year": ROWS}),
        }
    )
    assert list(catalog(versions)) == ["Q1 销售", "stock", "Stock_2", "plan_2023", "plan_Next year"]
    assert catalog(versions[::-1]) == catalog(versions)
    result = run_query('SELECT count(*) FROM "q1 销售", STOCK_2', versions=versions)
    assert (result.rows, result.tables) == (((3,),), ("Q1 销售", "Stock_2"))


def test_results_are_exact_and_plain():
    result = Asked(SALES).result("SELECT sum(amount) AS s, min(day) AS d, 1 / 0 AS z FROM t WHERE amount < 1")
    assert (result.columns, result.rows) == (("s", "d", "z"), ((0.3, "2024-01-05", None),))


def test_a_long_result_says_that_it_was_cut():
    versions = Asked(SALES).versions
    results = [run_query("FROM t", versions=versions, max_rows=most) for most in (2, 3, None)]
    assert [(len(result.rows), result.truncated) for result in results] == [(2, True), (3, False), (3, False)]


def test_each_column_is_traced_to_cells_or_to_the_query():
    results = run_queries([query for query, *_ in LINEAGE], versions=Asked(SALES).versions)
    assert [
        (query, list(result.from_cells), list(result.constants))
        for (query, *_), result in zip(LINEAGE, results, strict=True)
    ] == LINEAGE


def test_a_table_counts_as_read_only_if_it_is():
    assert Asked(SALES).result("WITH unused AS (FROM t), t AS (SELECT 1) FROM t").tables == ()


def test_only_one_repeatable_select_over_the_tables_runs(tmp_path):
    other = tmp_path / "other.csv"
    other.write_text("a\n1\n")
    causes = {
        "DROP VIEW t": "read-only SELECT",
        "SELECT 1; SELECT 2": "read-only SELECT",
        "": "read-only SELECT",
        "SET threads = 4": "read-only SELECT",
        f"COPY t TO '{tmp_path}/copy.csv'": "read-only SELECT",
        f"FROM read_csv('{other}')": "read_csv is not allowed",
        f"FROM '{other}'": "There is no table",
        "FROM duckdb_views": 'The tables are "t"',
        "SELECT current_setting('threads')": "not allowed",
        "SELECT random()": "same result each time",
        "SELECT current_date": "same result each time",
        "FROM t USING SAMPLE 1": "same result each time",
        "SELEC 1": "not valid SQL",
        "SELECT amout FROM t": '"amount"',
    }
    *refused, last = run_queries([*causes, "SELECT count(*) FROM t"], versions=Asked(SALES).versions)
    for (query, cause), error in zip(causes.items(), refused, strict=True):
        assert isinstance(error, QueryError), query
        assert cause in str(error)
    assert last.rows == ((3,),)
    assert list(tmp_path.iterdir()) == [other]


def test_a_query_that_never_ends_is_stopped_alone(monkeypatch):
    versions = Asked(SALES).versions
    monkeypatch.setattr(sql, "SECONDS", 3)
    endless = "SELECT max(hash(range)) FROM range(1000000000000)"
    slow, quick = run_queries([endless, "SELECT count(*) FROM t"], versions=versions)
    assert "limit of 3 seconds" in str(slow)
    assert quick.rows == ((3,),)


def test_a_cancelled_batch_stops_and_is_not_run_again():
    def check():
        raise InterruptedError

    endless = "SELECT max(hash(range)) FROM range(1000000000000)"
    with pytest.raises(InterruptedError):
        run_queries([endless, endless], versions=[], check=check)


def test_another_tenants_table_does_not_exist(outsider):
    versions = Asked(SALES).versions
    with tenant_scope(outsider.tenant_id), pytest.raises(QueryError, match="There is no table"):
        run_query("FROM t", versions=versions)


def test_no_extension_is_fetched_or_recommended():
    with pytest.raises(QueryError, match=r"exists in the excel extension\.$"):
        run_query("SELECT excel_text(amount, '0.0') FROM t", versions=Asked(SALES).versions)
