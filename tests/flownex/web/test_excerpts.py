import pytest

from flownex.web.excerpts import beginning, ending, result_rows, with_marks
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


@pytest.mark.parametrize(
    ("quotes", "context", "shown"),
    [
        (["six", "one"], None, "[one] two three four five [six] seven"),
        (["six", "one"], 5, "[one] two … … five [six] …"),
        (["three"], 4, "… two [three] …"),
        (["two three", "three four", "three"], None, "one [two three][ four] five six seven"),
    ],
)
def test_quotes_of_one_passage_are_marked_in_one_excerpt(quotes, context, shown):
    pieces = with_marks("one two three four five six seven", quotes, context)
    assert "".join(f"[{text}]" if quoted else text for text, quoted in pieces) == shown
