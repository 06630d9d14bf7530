import json


def test_each_query_gets_a_line_with_its_best_passages(product, documents, tmp_path):
    queries = tmp_path / "queries.txt"
    queries.write_bytes("late delivery of steel\r\n\r\n长颈鹿\r\n".encode("utf-8-sig"))

    done = product.run("search", documents, "--queries", queries, "--top", "1")

    assert (done.returncode, done.stderr) == (0, "")
    found, blank, nothing = map(json.loads, done.stdout.splitlines())
    [hit] = found["hits"]
    assert found["query"] == "late delivery of steel"
    assert hit.keys() == {"document", "locator", "score"}
    assert hit["document"] == "notes.md"
    assert blank == {"query": "", "hits": []}
    assert nothing == {"query": "长颈鹿", "hits": []}


def test_a_missing_file_of_queries_is_named(product, documents):
    done = product.run("search", documents, "--queries", "nowhere.txt")

    assert (done.returncode, done.stderr) == (1, "flownex: nowhere.txt: No such file or directory.\n")
