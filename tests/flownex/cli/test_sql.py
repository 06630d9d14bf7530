import csv
import io


def rows_of(done):
    assert done.returncode == 0, done.stderr
    return list(csv.reader(io.StringIO(done.stdout)))


def test_every_row_comes_out_under_the_files_own_headers(product, tmp_path):
    rows = [["Order No", "数量"], *([f"A{number:05}", str(number)] for number in range(30_000))]
    (tmp_path / "orders.csv").write_text("".join(f"{name},{count}\n" for name, count in rows), "utf-8")

    assert rows_of(product.run("sql", tmp_path / "orders.csv", "--query", "SELECT * FROM orders")) == rows


def test_text_cannot_come_alive_as_a_formula_and_negative_numbers_stay(product, documents):
    query = """
        SELECT '=1+1' AS "=A1", '@name', '-2+3', ' +A1', 'a=b', -sum(Cost), -1.5, '-7', NULL,
            DATE '2025-03-01'
        FROM costs
    """

    header, row = rows_of(product.run("sql", documents, "--query", query))

    assert header[0] == "'=A1"
    assert row == ["'=1+1", "'@name", "'-2+3", "' +A1", "a=b", "-320", "-1.5", "-7", "", "2025-03-01"]


def test_a_wrong_query_is_one_line_that_names_the_cause(product, documents):
    done = product.run("sql", documents, "--query", "SELECT Price FROM costs")

    [line] = done.stderr.splitlines()
    assert "Price" in line
    assert (done.returncode, done.stdout) == (1, "")
