"""Which sentences answer a question, and how a question is taken apart."""

import pytest

from agents.extractive import goals
from agents.extractive.answers import answer
from agents.tools.passages import PassageView

SECTIONS = {
    "Clinic > Service": "The clinic treated 14,200 patients in 2024. Exports to Japan began in May 2023.",
    "Clinic > Building": (
        "The fire certificate expires in May 2025. The lease on the building expires on 30 June 2026."
        " The roof leaked twice and the repair cost $8,400. A scanner was installed for $52,000."
    ),
    "Clinic > Concerns": "The booking system may stop working next year.",
    "茶厂 > 经营": "受春季干旱影响，春茶产量减少了两成。最大的客户是华联超市。校车合同将于2026年1月到期。",
}
PASSAGES = [
    PassageView(
        id=key, document="a.md", locator="", heading=key, position=0, kind="prose", text=text, score=1
    )
    for key, text in SECTIONS.items()
]


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("How many patients did the clinic treat in 2024?", "14,200"),
        ("When does the lease end?", "30 June"),
        ("How much did the roof repair cost?", "$8,400"),
        ("What did the scanner cost?", "$52,000"),
        ("What are the risks to the clinic?", "booking"),
        ("春茶为什么减产？", "干旱"),
        ("最大的客户是谁？", "华联"),
    ],
)
def test_one_sentence_answers(question, words):
    [found] = answer(question, PASSAGES)
    assert words in found.text


@pytest.mark.parametrize(
    "question",
    [
        "Who designed the lighthouse?",
        "How many patients did the clinic treat in 2021?",
        "How many beds does the clinic have?",
        "What is the rent on the building?",
        "Who repaired the roof?",
        "When did exports to China begin?",
        "Why did exports to Japan begin?",
        "最大的供应商是谁？",
        "校车合同的金额是多少？",
    ],
)
def test_a_sentence_that_only_shares_the_subject_is_no_answer(question):
    assert answer(question, PASSAGES) == []


def test_it_points_to_the_question_before():
    assert "30 June" in answer("When does it expire?", PASSAGES, "Who signed the lease?")[0].text


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        (
            "What were sales and net profit in 2024?",
            ["What were sales in 2024?", "What was net profit in 2024?"],
        ),
        ("Who signed the lease and when does it end?", ["Who signed the lease?", "When does it end?"]),
        ("2024年销售额和利润分别是多少？", ["2024年销售额是多少？", "2024年利润是多少？"]),
        ("工程什么时候完工，由谁承建？", ["工程什么时候完工？", "由谁承建？"]),
    ],
)
def test_a_question_with_parts_is_taken_apart(question, parts):
    assert goals.questions(question) == parts


@pytest.mark.parametrize(
    "question",
    [
        "What were the research and development costs in 2024?",
        "What were sales in the North and South?",
        "Who signed the lease, and when?",
        "In 2024, what were sales?",
        "What happened to the firm, which was founded in 2001?",
        "2024年华东和华南的销售额是多少？",
        "项目的主要参与人员有哪些？",
    ],
)
def test_other_questions_stay_whole(question):
    assert goals.questions(question) == [question]
