import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Income was $2.5m.", "The rest came later."],
        ["Some costs, e.g. Travel, fell.", "Did rent?", "No!"],
        ["See No. 4 and Fig. 2.", "The answer was no.", "Nobody asked again."],
        ["The U.S. Treasury agreed.", "It moved to the U.S.", "The rest stayed."],
        ["Dr. J. A. Smith met Ms. Lee at 3 p.m. on Friday.", "They agreed."],
        ["Acme Inc. Europe grew.", "It bought Beta Ltd.", "This cost little."],
        ['She said "We are done."', "Nobody objected (at first.)", "Then they did."],
        ['"Is it done?" she asked.', "It was."],
        ["1. Approve the budget.", "It closed in 2023.", "43 members stayed."],
        ["See example.org/a.b for v1.2.", "iPhone sales rose.[3]", "Costs fell."],
    ],
)
def test_english(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["收入增长了3.5%。", "成本呢？", "下降了！"],
        ["他说：“收入增长了。成本下降了。”", "会议结束。"],
        ["他说：“引号没有关上。", "会议结束。"],
        ["完成了吗?", "完成了；但是晚了。"],
    ],
)
def test_chinese(sentences):
    assert split_sentences("".join(sentences)) == sentences


def test_a_newline_always_ends_a_sentence():
    assert split_sentences(" Ask Dr.\r\n\nsmith about it ") == ["Ask Dr.", "smith about it"]


@given(st.text(alphabet='aA1 .!?。“”"\n中)'))
def test_sentences_are_exact_parts_and_lose_nothing(text):
    sentences = split_sentences(text)
    assert all(sentence and sentence == sentence.strip() and sentence in text for sentence in sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())
