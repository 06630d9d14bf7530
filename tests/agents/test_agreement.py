"""The exact checks of a rewording. The judge here accepts everything."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.verifier import Ruling, verify_texts
from agents.verifier.dates import missing_dates

LOAN = "On 14 March 2023 the board did not approve the $2,450,000 loan from Nordbank."
SALES = "Sales in the northern region rose 12.4% to €3.2 million in 2023."
STAFF = "Maria Santos hired twelve engineers for the Lisbon office."
REVENUE = "2023年公司营业收入为1105.8万元，同比增长10.6%。"
VOTE = "董事会没有批准新的贷款计划。"
RULE = "The carrier must not subcontract refrigerated transport to other firms."
CEILING = "Payment terms must not exceed 60 days for any customer."
GRANT = "补贴不得用于新店建设。"
OUTLOOK = "We expect revenue of $40 million next year."


class Credulous:
    def rule(self, cases):
        return [Ruling("verified", "judge", "", 1) for _ in cases]


def ruling(claim, *passages):
    return verify_texts([(claim, passages)], judge=Credulous())[0]


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        (LOAN, "2,450,000", "2,950,000"),
        (LOAN, "14 March", "15 March"),
        (LOAN, "March", "April"),
        (LOAN, "2023", "2022"),
        (LOAN, "$", "€"),
        (LOAN, "Nordbank", "Westbank"),
        (LOAN, "did not approve", "approved"),
        (LOAN, " not", ""),
        (SALES, "rose", "fell"),
        (SALES, "million", "billion"),
        (SALES, "12.4%", "12.4 percentage points"),
        (SALES, "rose", "never rose"),
        (STAFF, "twelve", "twenty"),
        (STAFF, "twelve", "14"),
        (STAFF, "Lisbon", "Madrid"),
        (STAFF, "Maria Santos", "Peter Novak"),
        (REVENUE, "1105.8", "1205.8"),
        (REVENUE, "万元", "亿元"),
        (REVENUE, "万元", "万美元"),
        (REVENUE, "增长", "下降"),
        (REVENUE, "2023", "2021"),
        (VOTE, "没有", ""),
        (RULE, " not", ""),
        (CEILING, " not", ""),
        (GRANT, "不", ""),
        (VOTE, "没有", "已经"),
        ("The fund is not listed and does not pay a dividend.", "does not pay", "pays"),
    ],
)
@pytest.mark.parametrize("opening", ["", "On record: "])
def test_a_copy_with_one_fact_changed_is_rejected(source, old, new, opening):
    found = ruling(opening + source.replace(old, new), f"The meeting opened. {source} It then closed.")
    assert (found.verdict, found.method) == ("rejected", "exact"), found.reason


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Nordbank's loan was approved by the board.", LOAN),
        ("The refusal came on 2023-03-15.", LOAN),
        ("董事会在2023年4月否决了贷款。", LOAN),
        ("董事会否决了245万欧元的贷款。", LOAN),
        ("北区销售额下降12.4%。", SALES),
        ("Income was down 10.6%.", REVENUE),
        ("Income was 11.06 million dollars.", REVENUE),
        ("Refrigerated transport is something the carrier can subcontract.", RULE),
        ("The carrier needs to subcontract refrigerated transport.", RULE),
        ("补贴须用于新店建设。", GRANT),
        ("补贴可以用于新店建设。", GRANT),
        ("The firm made $40 million.", OUTLOOK),
        ("Each crate weighs 40 tonnes.", "The weight of a crate is 40 kg."),
        ("Tom chairs the audit committee.", "Anna chairs the audit committee."),
        ("李强担任审计委员会主席。", "王芳担任审计委员会主席。"),
        ("合同由远山公司负责履行。", "合同由蓝海公司负责履行。"),
        ("Costs were $7m and income was $9m.", "Costs were $9m and income was $7m."),
        ("The audit was led by Chen Wei.", "The audit was led by Anna Berg. Chen Wei took the minutes."),
        ("A non-profit made a binding offer.", "A charity made an offer. The offer is not binding."),
        ("approve the new loan.", "The board did not\napprove the new loan."),
        ("The firm will repay the loan", "The firm will repay the loan\nif the sale completes."),
    ],
)
def test_a_doubtful_rewording_is_weak_whatever_the_judge_says(claim, source):
    found = ruling(claim, source)
    assert (found.verdict, found.method) == ("weak", "exact"), found.reason


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("On 14 March 2023 the board rejected the $2.45m loan from Nordbank.", LOAN),
        ("On March 14, 2023 the board didn't approve the $2,450,000 loan from Nordbank.", LOAN),
        ("On 14/03/2023 the board did not approve the loan of about $2.5 million.", LOAN),
        ("In Q1 2023 the board turned down a loan of more than two million dollars.", LOAN),
        ("2023年3月14日，董事会未批准Nordbank的245万美元贷款。", LOAN),
        ("董事会否决了二百四十五万美元的贷款。", LOAN),
        ("Sales in the northern region grew 12% to EUR 3,200,000 in 2023.", SALES),
        ("Sales in the northern region rose over 10 per cent to €3.2 million in FY23.", SALES),
        ("北区销售额增长百分之十二点四。", SALES),
        ("Maria Santos hired 12 engineers for the Lisbon office.", STAFF),
        ("Santos hired a dozen engineers for the Lisbon office.", STAFF),
        ("She hired twelve engineers for the Lisbon office.", STAFF),
        ("In 2023 Blue Ocean's revenue rose 10.6% to RMB 11.06 million.", REVENUE),
        ("2023年公司营业收入为1100多万元，同比上升10.6%。", REVENUE),
        ("董事会否决了新的贷款计划。", VOTE),
        ("董事会未批准新的贷款计划。", VOTE),
        ("The board did not approve the loan plan.", VOTE),
        ("Revenue should reach $40 million next year.", OUTLOOK),
        ("The new office is small by any standard.", "The new office is not large by any standard."),
        ("The firm sells bread in the market.", "The firm not only sells bread in the market, it bakes it."),
        (
            "The grant came from the WHO last spring.",
            "The grant came from the World Health Organization last spring.",
        ),
        ("It will cost between $3 million and $5 million.", "It will cost $3-5 million in all."),
        ("The carrier is barred from subcontracting refrigerated transport.", RULE),
        ("To subcontract refrigerated transport would breach the carrier's terms.", RULE),
        ("Payment terms are capped at 60 days for any customer.", CEILING),
        ("Terms that exceed 60 days are beyond the limit.", CEILING),
        ("把补贴用于新店建设属于违规。", GRANT),
        ("Subcontracting needs consent.", "Carriers may not do any subcontracting without consent."),
        ("The unit failed in July 2025.", "The review is of 14 October 2025. The July failure hit one unit."),
        ("The plant opened in 2019.", "Report for 2020. The plant opened last year."),
        ("Income was $6m in 2023.", "Income was $5m in 2022. In 2023 it reached $6m."),
        ("Ames made a non-binding offer of $40.", "Ames made an offer of $40. The offer is not binding."),
        ("Ames lent $40 interest-free.", "Ames lent $40. No interest is due."),
        ("远山提出了40万元的非正式报价。", "远山提出了40万元的报价，不正式。"),
        ("The trial lasted two weeks in total.", "The trial lasted 14 days in total."),
        ("Revenue was $4.2 million.", "In thousands of dollars\nRevenue | 4,200"),
    ],
)
def test_a_faithful_rewording_reaches_the_judge(claim, source):
    found = ruling(claim, source)
    assert (found.verdict, found.method) == ("verified", "judge"), found.reason


@pytest.mark.parametrize(
    ("text", "source", "missing"),
    [
        ("It ran from January to September 2025.", "It ran between January and September 2025.", []),
        ("It broke the terms in July.", "The July incident broke the terms.", []),
        ("It moved in May 2025.", "In 2025 the depot's May move was slow.", []),
        ("2025年末现金240万元。", "不计融资，2025年末现金240万元。", []),
        ("It broke the terms in June.", "The July incident broke the terms.", ["June"]),
        ("It moved in May.", "May we note that it moved?", ["May"]),
        ("It grew in 2025.", "The index grew by 1.2025 points.", ["2025"]),
    ],
)
def test_a_date_is_found_wherever_its_source_puts_it(text, source, missing):
    assert [date.written.rstrip(".") for date in missing_dates(text, source=source)] == missing


def test_with_no_judge_confidence_follows_the_shared_wording():
    claims = [
        "Santos hired twelve engineers for Lisbon.",
        "圣托斯招聘了工程师。",
        "The cellar flooded overnight.",
    ]
    close, translated, far = verify_texts([(claim, [STAFF]) for claim in claims], judge=None)
    assert {close.verdict, translated.verdict, far.verdict} == {"weak"}
    assert close.confidence > 0.7 > translated.confidence > far.confidence


PARTS = [
    *f"{LOAN} {SALES} a hundred and İ ſix FİRST quarter ½ ٣ ﬁve 0 .".split(),
    *REVENUE,
    *"两十百万点\n-/",
]
TEXTS = st.lists(st.sampled_from(PARTS) | st.sampled_from([" "]) | st.text(max_size=3), max_size=25).map(
    "".join
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(TEXTS, TEXTS)
def test_any_text_gets_a_verdict_and_no_text_contradicts_itself(claim, passage):
    [found] = verify_texts([(claim, [passage])], judge=None)
    assert 0 <= found.confidence <= 1
    assert ruling(passage, passage).verdict != "rejected"
