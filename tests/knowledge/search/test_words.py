import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.search.words import terms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The supplier's deliveries were delayed", ["supplier", "deliveri", "delay"]),
        ("It is not approved", ["not", "approv"]),
        ("It wasn’t approved", ["not", "approv"]),
        ("ＲＥＶＥＮＵＥ　２０２５", ["revenu", "2025"]),
        ("$1,234,567.50 in 2024,2025", ["1234567.50", "2024", "2025"]),
        ("营业收入，涨", ["营业", "业收", "收入", "涨"]),
        ("2025年API调用", ["2025", "年", "api", "调用"]),
        ("max_file_size", ["max", "file", "size"]),
        ("Zürich Société", terms("Zurich Societe")),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected


@given(st.text(st.characters(exclude_categories=())))
def test_a_term_is_never_empty_and_holds_no_space(text):
    assert all(term.encode() and term.split() == [term] for term in terms(text))
