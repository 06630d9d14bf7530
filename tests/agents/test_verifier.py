from io import BytesIO
from uuid import uuid4

import pytest

from agents.protocol import DraftClaim, Finding, Ground, Quote
from agents.verifier import Ruling, verify
from agents.verifier.numbers import unsupported_figures
from agents.verifier.quotes import Source, as_source_sentence
from agents.verifier.verdicts import Evidence
from knowledge.documents import add_upload
from knowledge.ingest import read_version
from knowledge.models import Passage
from tests.support.tasks import COSTS, upload

TEXT = (
    "The board didn’t approve the $2,450,000 loan. Staff grew to 43 by December 2023.\n\n"
    "公司去年营业收入为1105.8万元。董事会没有批准贷款。"
)
TOTAL = 'SELECT sum("Cost") FROM costs WHERE "Year" = 2025'
KNOWN = {
    "a.1": Finding(
        id="a.1",
        node="a",
        text="Sales were $1,250,000.",
        kind="quoted",
        grounds=(Ground(version=uuid4(), document="d", locator="l"),),
    )
}


class Credulous:
    """Accepts whatever reaches it, so only the exact checks can stop a claim."""

    def __init__(self):
        self.cases = []

    def rule(self, cases):
        self.cases += cases
        return [Ruling("verified", "judge", "", 1) for _ in cases]


@pytest.fixture
def source(scoped):
    return read_version(upload({"minutes.txt": TEXT})[0].pk)


@pytest.fixture
def table(scoped):
    return read_version(upload({"costs.csv": COSTS})[0].pk)


def quoting(version, text, quote=None):
    passage = Passage.objects.filter(version=version).first()
    return DraftClaim(
        text=text, quotes=(Quote(passage=f"p{passage.pk}", text=text if quote is None else quote),)
    )


def check(version, *claims, judge=None):
    return verify(claims, sources=[version.pk], findings=KNOWN, judge=judge)


def verdicts(*arguments, **options):
    return [checked.ruling.verdict for checked in check(*arguments, **options)]


def test_a_whole_sentence_needs_no_judge_and_keeps_the_sources_own_characters(source):
    claims = (
        quoting(source, "The board didn't  approve the $2,450,000 loan."),
        quoting(source, "董事会没有批准贷款。"),
    )
    english, chinese = check(source, *claims)
    assert english.verified and chinese.verified
    assert english.evidence[0].quote == "The board didn’t approve the $2,450,000 loan."


@pytest.mark.parametrize(
    "text", ["approve the $2,450,000 loan.", "批准贷款。", "Staff grew to 4 3 by December 2023."]
)
def test_a_cut_or_respaced_sentence_is_not_a_whole_one(source, text):
    assert verdicts(source, quoting(source, text)) == ["weak"]


def test_a_paraphrase_goes_to_the_judge_or_stays_weak(source):
    claim, judge = (
        quoting(source, "There were 43 staff in late 2023.", "Staff grew to 43 by December 2023"),
        Credulous(),
    )
    assert verdicts(source, claim) == ["weak"]
    assert verdicts(source, claim, judge=judge) == ["verified"]
    assert judge.cases[0].exhibits[0]["quote"] == "Staff grew to 43 by December 2023"


@pytest.mark.parametrize(
    ("text", "quote", "verdict"),
    [
        ("The loan was approved.", "The board approved the loan.", "rejected"),
        ("The loan was refused.", "", "rejected"),
        ("The loan was refused.", "loan", "weak"),
        ("A loan of $3.45m was refused.", "didn’t approve the $2,450,000 loan", "weak"),
        ("A loan of $2.45m was refused.", "didn’t approve the $2,450,000 loan", "verified"),
    ],
)
def test_exact_checks_hold_whatever_the_judge_says(source, text, quote, verdict):
    assert verdicts(source, quoting(source, text, quote), judge=Credulous()) == [verdict]


def test_a_passage_outside_the_nodes_sources_is_a_false_citation(source):
    other = read_version(upload({"secret.txt": "The secret price is very low."})[0].pk)
    invented = DraftClaim(text="x", quotes=(Quote(passage="p" + "9" * 40, text="x"),))
    results = check(
        source, quoting(other, "The secret price is very low."), invented, DraftClaim(text="Trust me.")
    )
    assert [(checked.ruling.verdict, checked.evidence) for checked in results] == [("rejected", ())] * 3


@pytest.mark.parametrize("factor", ["(1 + 7.5 / 100)", "(1 + 0.075)", "1.075", "107.5 / 100"])
def test_a_rate_typed_into_a_query_may_be_stated_only_as_a_supposition(table, factor):
    query = f'SELECT sum("Cost") * {factor} AS cost_2026 FROM costs WHERE "Year" = 2025'
    expected = {
        "Assuming a rise of 7.5%, the costs of 2026 would come to 236.5.": "verified",
        "假设上涨7.5%，2025年的成本将为236.5。": "verified",
        "With their rise of 7.5%, the costs of 2025 came to 236.5.": "rejected",
        "Assuming a rise of 9.5%, the costs of 2025 would come to 236.5.": "rejected",
        "Assuming a rise of 7.5%, costs come to 236.5, and the margin is 7.5%.": "rejected",
        "If the table is right the rise was 7.5%.": "rejected",
    }
    checked = check(table, *(DraftClaim(text=text, query=query) for text in expected), judge=Credulous())
    assert {each.claim.text: each.ruling.verdict for each in checked} == expected


def test_a_claim_may_name_a_year_that_its_query_counted_out(table):
    query = 'SELECT 2025 + 2, sum("Cost") * 3 FROM costs WHERE "Year" = 2025'
    claims = [DraftClaim(text=f"By {year} costs add up to 660.", query=query) for year in (2027, 2028)]
    found = [each.ruling.verdict for each in check(table, *claims, judge=Credulous())]
    assert found == ["verified", "rejected"]


def test_a_figure_must_come_from_table_cells(table):
    claims = [
        DraftClaim(text=text, query=query, worded_by_code=True)
        for text, query in [
            ("Costs in 2025 were 220.", TOTAL),
            ("Costs in 2025 were 230.", TOTAL),
            ("Costs were 999.", "SELECT 999"),
            ("Costs were 999.", "SELECT max(999) FROM costs"),
            ("Costs were 999.", 'SELECT sum("Cost") * 0 + 999 FROM costs'),
            ("Costs were 999.", 'SELECT sum("Cost"), 999 FROM costs'),
            ("Costs in 2025 were high.", TOTAL),
            ("Costs were 220.", "DROP TABLE costs"),
        ]
    ]
    assert verdicts(table, *claims, judge=Credulous()) == ["verified"] + ["rejected"] * 7


def test_a_models_wording_of_a_figure_is_judged_with_sql_schema_and_rows(table):
    claim, judge = DraftClaim(text="Profit in 2025 was 220.", query=TOTAL), Credulous()
    assert verdicts(table, claim) == ["weak"]
    check(table, claim, judge=judge)
    [exhibit] = judge.cases[0].exhibits
    assert (exhibit["sql"], exhibit["rows"]) == (TOTAL, [[220]])
    assert [column["name"] for column in exhibit["tables"][0]["columns"]] == ["Year", "Item", "Cost"]


def test_an_inference_needs_real_premises_and_adds_no_figure(source):
    claims = [
        DraftClaim(text="Sales reached $1.25m.", premises=("a.1",)),
        DraftClaim(text="Sales reached $1.4m.", premises=("a.1",)),
        DraftClaim(text="Sales were good.", premises=("a.1", "a.2")),
    ]
    assert verdicts(source, *claims, judge=Credulous()) == ["verified", "weak", "rejected"]


@pytest.mark.parametrize(
    ("claim", "source", "missing"),
    [
        ("$2.5 million", "2,521,299", []),
        ("$2.6 million", "2,521,299", ["2.6 million"]),
        ("about 2,500,000", "$2,521,299", []),
        ("2,000,000", "2,400,000", ["2,000,000"]),
        ("$960,000", "$960k", []),
        ("1.2亿元", "11,980万元", []),
        ("１２．５％", "0.125", []),
        ("rose 13%", "rose 12.4%", ["13%"]),
        ("5 members in Q3 2023", "five members", []),
        ("150 members", "a 150m pier", ["150"]),
    ],
)
def test_numbers_agree_allowing_for_rounding_and_scale(claim, source, missing):
    assert unsupported_figures(claim, sources=[source]) == missing


def test_a_chart_draws_only_numbers_from_the_table(table):
    queries = [
        'SELECT "Year", sum("Cost") FROM costs GROUP BY 1',
        'SELECT "Year", 7 FROM costs',
        'SELECT "Year", "Item" FROM costs',
        TOTAL,
    ]
    claims = [
        DraftClaim(text="Cost by year.", query=query, chart="bar", worded_by_code=True) for query in queries
    ]
    assert verdicts(table, *claims) == ["verified", "rejected", "rejected", "rejected"]


@pytest.mark.parametrize(
    ("source", "quote", "cut", "whole"),
    [
        (
            "The auditor did not find that the yearly accounts were accurate.",
            "the yearly accounts were accurate",
            "The accounts were accurate.",
            "The accounts were not found to be accurate.",
        ),
        (
            "The minister denied that the port will close in winter.",
            "the port will close in winter",
            "港口将在冬季关闭。",
            "部长否认港口将在冬季关闭。",
        ),
        (
            "Staff receive a yearly bonus, provided that targets are met.",
            "Staff receive a yearly bonus",
            "Staff get a bonus each year.",
            "Staff get a bonus each year if targets are met.",
        ),
        (
            "如果审批通过，公司将在年内开工建设。",
            "公司将在年内开工建设",
            "公司年内开工。",
            "若审批通过，公司年内开工。",
        ),
        (
            "The harbour expansion plan was not approved.",
            "The harbour expansion plan",
            "The harbour expansion plan went ahead.",
            "The harbour expansion plan was refused.",
        ),
    ],
)
def test_a_quote_cannot_be_cut_so_as_to_lose_a_negation_or_condition(scoped, source, quote, cut, whole):
    version = read_version(upload({"note.txt": source})[0].pk)
    lost, kept = check(
        version, quoting(version, cut, quote), quoting(version, whole, quote), judge=Credulous()
    )
    assert (lost.ruling.verdict, kept.ruling.verdict) == ("weak", "verified"), kept.ruling
    assert "cut so as to lose" in lost.ruling.reason


def test_a_source_is_current_until_a_newer_version_has_been_read(source):
    claim = quoting(source, "Staff grew to 43 by December 2023.")
    [newer] = add_upload(
        collection=source.document.collection, name="minutes.txt", stream=BytesIO(b"Staff fell to 30.")
    )
    assert verdicts(source, claim) == ["verified"]
    newer = read_version(newer.pk)
    [checked] = check(source, claim)
    assert (checked.ruling.verdict, len(checked.evidence)) == ("weak", 1)
    assert "newer version of minutes.txt" in checked.ruling.reason
    assert verdicts(newer, quoting(newer, "Staff fell to 30.")) == ["verified"]


def test_what_rests_on_a_weak_claim_is_at_most_weak(scoped):
    shaky = {"a.1": KNOWN["a.1"].model_copy(update={"verdict": "weak"})}
    texts = ["Sales were $1,250,000.", "Sales reached $1.25m.", "Sales were $1,950,000."]
    claims = [DraftClaim(text=text, premises=("a.1",)) for text in texts]
    checked = verify(claims, sources=[], findings=shaky, judge=Credulous())
    assert [one.ruling.verdict for one in checked] == ["weak", "weak", "rejected"]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Sales under Okafor reached $1.25m.", "name Okafor"),
        ("Sales reached $1.25m in 2024.", "date 2024"),
        ("Sales reached $1.25m because prices went up.", "cause"),
        ("由于涨价，销售额达到125万美元。", "cause"),
    ],
)
def test_a_rewording_of_premises_adds_no_name_date_or_cause(scoped, text, named):
    [checked] = verify(
        [DraftClaim(text=text, premises=("a.1",))], sources=[], findings=KNOWN, judge=Credulous()
    )
    assert checked.ruling.verdict == "weak"
    assert named in checked.ruling.reason


def test_a_computed_claim_goes_the_way_of_its_result(scoped):
    table = read_version(upload({"firm.csv": "Year,Income ($),Cost ($)\n2024,500,380\n2025,450,495\n"})[0].pk)
    income = 'sum("Income ($)") FILTER ("Year" = {})'.format
    change, reverse = (f"SELECT {income(a)} - {income(b)} FROM firm" for a, b in ((2025, 2024), (2024, 2025)))
    balance = 'SELECT "Income ($)" - "Cost ($)" FROM firm WHERE "Year" = {}'.format
    pairs = [
        (change, "Income fell by 50.", "Income rose by 50."),
        (reverse, "收入减少50美元。", "收入增加50美元。"),
        (balance(2025), "There was a deficit of $45.", "There was a surplus of $45."),
        (balance(2024), "There was a surplus of $120.", "There was a deficit of $120."),
        (balance(2024), "$120 was left.", "€120 was left."),
        ('SELECT "Year", "Cost ($)" FROM firm', "Costs rose to 495.", "Costs fell to 495."),
    ]
    claims = [DraftClaim(text=text, query=query) for query, *texts in pairs for text in texts]
    assert [one.verified for one in check(table, *claims, judge=Credulous())] == [True, False] * len(pairs)


@pytest.mark.parametrize(
    ("claim", "passage"),
    [
        ("Bolt (Price: £40)", "Part | Price\nNut | £5\nPart | Refund\nBolt | £40"),
        ("Customer (Alder Ltd: Birch Inc)", "Supplier | Alder Ltd\nCustomer | Birch Inc"),
        (
            "Staff cannot claim: Wine; Approved items; Taxis",
            "Staff cannot claim:\nWine\nApproved items\nTaxis",
        ),
        ("Staff may claim: Taxis; Hotels", "Staff may claim:\nTaxis\nHotels\nbut only with approval."),
        ("It found: Fraud; Bribery was alleged but", "It found:\nFraud\nBribery was alleged but\nnot shown."),
    ],
)
def test_a_rearranged_list_or_row_is_not_the_sources_own_sentence(claim, passage):
    draft = DraftClaim(text=claim, quotes=(Quote(passage="p1", text=passage),))
    place = Evidence(version_id=uuid4(), document="a.txt", locator="")
    assert as_source_sentence(draft, {"p1": Source(text=passage, place=place)}) is None
