import pytest

from flownex.web.excerpts import beginning, ending, result_rows
from graphs.models import Citation


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("It is short.", "It is short.", "It is short."),
        ("Sales were $1,250,000 or $1,300,000 at most", "Sales were …", "… at most"),
        (
            "去年全年的销售额为125万元，比前年的110万元增长了很多",
            "去年全年的销售额为125万元，…",
            "…前年的110万元增长了很多",
        ),
    ],
)
def test_a_quotes_surroundings_are_never_cut_within_a_word_or_a_number(text, start, end):
    assert (beginning(text, 14), ending(text, 12)) == (start, end)


@pytest.mark.parametrize(
    ("rows", "shown"),
    [
        ([[1388370, 2025, -12500.25, None, "12345"]], [["1,388,370", 2025, "-12,500.25", None, "12345"]]),
        ([[202501, 21120], [202502, 900]], [[202501, "21,120"], [202502, 900]]),
    ],
)
def test_large_amounts_are_grouped_but_not_years_or_the_rows_names(rows, shown):
    assert result_rows(Citation(result={"rows": rows})) == shown
