from uuid import uuid4

import pytest

from agents.protocol import DraftClaim, Finding, Ground
from agents.verifier import Ruling, verify

TEXTS = [
    "Income was $2.89m in 2022.",
    "Income was $2,656,000 in 2023, and $700k in Q4 2023.",
    "The German arm earned €1.2m in 2023, a margin of 12%.",
    "2023年收入为1105.8万元，2022年为1000万元。",
    "The net result was -$524k in 2023.",
    "The minutes put income for the fourth quarter at $730k.",
]
KNOWN = {
    f"a.{n}": Finding(
        id=f"a.{n}",
        node="a",
        text=text,
        kind="quoted",
        grounds=[Ground(version=uuid4(), document="d", locator="l")],
    )
    for n, text in enumerate(TEXTS)
}
OLD, NEW = ("$2.89m", "2022"), ("$2,656,000", "2023")
CHANGE = "(a - b) / b * 100"


class Credulous:
    def rule(self, cases):
        return [Ruling("verified", "judge", "", 1) for _ in cases]


def check(text, expression, *figures):
    named = [{"name": name, "written": w, "period": p} for name, (w, p) in zip("abc", figures, strict=False)]
    claim = DraftClaim(text=text, premises=tuple(KNOWN), formula={"expression": expression, "figures": named})
    return verify([claim], sources=[], findings=KNOWN, judge=Credulous())[0]


@pytest.mark.parametrize(
    ("text", "expression", "figures"),
    [
        ("Income fell 8.1% in 2023.", CHANGE, [NEW, OLD]),
        ("Income fell by $234k, from $2.89m.", "a - b", [NEW, OLD]),
        ("The last quarter brought 26% of the year's income.", "a / b", [("$700k", "Q4 2023"), NEW]),
        ("收入增长10.6%。", CHANGE, [("1105.8万元", "2023年"), ("1000万元", "2022年")]),
        ("With 12% more, income would be $2,974,720.", "a * (1 + b / 100)", [NEW, ("12%", "")]),
        ("With 12% more, income would be $2,974,720.", "a + a * b / 100", [NEW, ("12%", "")]),
        ("Costs took 88% of its income.", "100 - a", [("12%", "2023")]),
        ("The minutes show $30k more.", "a - b", [("$730k", "Q4 2023"), ("$700k", "Q4 2023")]),
        ("Spending came to $3.18m.", "a - b", [NEW, ("-$524k", "2023")]),
    ],
)
def test_a_formula_over_cited_figures_is_recomputed(scoped, text, expression, figures):
    checked = check(text, expression, *figures)
    assert (checked.verified, checked.kind) == (True, "computed"), checked.ruling
    assert checked.evidence[0].query.startswith(expression)
    assert not checked.evidence[0].quote


@pytest.mark.parametrize(
    ("text", "expression", "figures", "reason"),
    [
        ("Income fell 9.1%.", CHANGE, [NEW, OLD], "gives -8.09689"),
        ("Income rose 8.1%.", CHANGE, [NEW, OLD], "the other way"),
        ("Income rose by $234k.", "b - a", [NEW, OLD], "the other way"),
        ("Income fell by €234k.", "a - b", [NEW, OLD], "gives USD"),
        ("Income fell 8.1% to $2.4m.", CHANGE, [NEW, OLD], "2.4m is neither"),
        ("Income fell 8.1% in 2025.", CHANGE, [NEW, OLD], "speaks of 2025"),
        ("Income fell 11.5%.", CHANGE, [NEW, ("$3m", "2022")], "in nothing that it cites"),
        ("Income fell 8.1%.", CHANGE, [NEW, ("$2.89m", "2019")], "for 2019"),
        ("Income fell 8.1%.", CHANGE, [NEW, ("$2.89m", "2023")], "not for 2023"),
        ("It was $30k more.", "a - b", [("$730k", "Q4 2019"), ("$700k", "Q4 2023")], "not for Q4 2019"),
        ("Together $3.856m.", "a + b", [NEW, ("$1.2m", "2023")], "mixes EUR and USD"),
        ("Together 2,656,012.", "a + b", [NEW, ("12%", "2023")], "unlike units"),
        ("Income fell 76%.", CHANGE, [("$700k", "Q4 2023"), OLD], "quarter's figure and a year's"),
        ("Income was $999.", "a - a + 999", [NEW], "only cited figures"),
        ("Income was 100.", "100", [], "exactly the figures"),
        ("Income was 100.", "a / (a - a)", [NEW], "by zero"),
        ("Income was 100.", "a ** a", [NEW], "only cited figures"),
        ("Income was 100.", "a.__class__", [NEW], "only cited figures"),
    ],
)
def test_a_wrong_formula_fails_whatever_the_judge_says(scoped, text, expression, figures, reason):
    checked = check(text, expression, *figures)
    assert not checked.verified
    assert reason in checked.ruling.reason
