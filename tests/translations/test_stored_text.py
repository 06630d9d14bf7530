"""Text that is stored in English reads as Chinese, and nobody's own words are touched."""

import re
from string import Formatter

import pytest

from graphs.localising import sentences
from graphs.localising.places import place_in
from graphs.localising.sentences import HOLE, SENTENCE_END, catalogue, column_in, text_in
from tests.translations.catalogue import stored
from tests.translations.sources import stored_sentences


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("A person rolled it back.", "已被人工回滚。"),
        ("A person rolled it back: Use the audited figures.", "已被人工回滚：Use the audited figures."),
        (
            "No document could be read. a.pdf: The PDF is password-protected.",
            "所有文档均无法读取。a.pdf：PDF 设有密码。",
        ),
        (
            "The quote “It fell. The file is empty. Or not” is not in a.pdf, page 3.",
            "引文“It fell. The file is empty. Or not”未见于 a.pdf，第 3 页。",
        ),
        (
            "The task's budget of 1,000 tokens has no room for the next call.",
            "任务预算（1,000 Token）余量不足，无法进行下一次调用。",
        ),
        (
            'Column "Paid" is kept as text: row 3 has "n/a", which is not a date.',
            "“Paid”列按文本保留：第 3 行是“n/a”，不是日期。",
        ),
        ("The judge saw a gap. The evidence is only indirect.", "The judge saw a gap. 只有间接证据。"),
        ("无法核验这处修改。The token has expired.", "无法核验这处修改。令牌已过期。"),
        (
            "The model endpoint at llm:80 cannot be reached. Check its address.",
            "模型接入点 llm:80 无法连接。请检查其地址。",
        ),
        ("The Reviewer sent it back", "被审查员退回"),  # as a report's list of what is missing cuts it
        ("3 verified, 1 weak", "3 条已核实，1 条依据不足"),
        ("1 claim, 2 files", "1 条论断，2 个文件"),
        ("2 claims gave 1 draft", "由 2 条论断得出 1 条初步推断"),
        ("retry after timeout", "因超时而重试"),
        ("It did not return one vector for each text.", "返回的向量与文本数量不符。"),
    ],
)
def test_stored_text_reads_as_chinese(stored, shown):
    assert text_in("zh-hans", stored) == text_in("zh", stored) == shown
    assert text_in("en", stored) == stored


@pytest.mark.parametrize(
    "words",
    [
        "",
        "Project files",
        "Risks",
        "a: b, c.  d\n\n{0} {x",
        "收入下降。原因：不明。",
        "Check the figures.",
        "at most 300 words",
        "The last audit failed: no receipts.",
        "The case for it is weak",
    ],
)
def test_other_words_stay_as_they_are(words):
    assert text_in("zh", words) == words


@pytest.mark.parametrize(
    ("locator", "shown"),
    [
        ("pages 3-4", "第 3-4 页"),
        ("terms.docx, table 2, rows 3-5", "terms.docx，表格 2，第 3-5 行"),
        ("orders records 2-4", "orders，第 2-4 条记录"),
        ("footnote 2", "脚注 2"),
        ("footer", "页脚"),
        ("The page 3 story", "The page 3 story"),
        ("Sales!A1:C4", "Sales!A1:C4"),
    ],
)
def test_only_numbered_places_are_translated(locator, shown):
    assert place_in("zh", locator) == shown
    assert place_in("en", locator) == locator


def test_a_tables_own_columns_keep_their_names():
    names = ["% of total", "% on 2024", "tenant", "year"]
    assert [column_in("zh", name) for name in names] == ["占比（%）", "较 2024 变动（%）", "tenant", "year"]
    assert [column_in("en", name) for name in names] == names


@pytest.mark.parametrize("piece", ["a. ", "3 weak, ", "a: ", "sql failed: ", "The quote “a. ", "\n"])
def test_more_text_means_no_more_matching(monkeypatch, piece):
    calls, fill = [], sentences._fill
    monkeypatch.setattr(sentences, "_fill", lambda *given: calls.append(1) or fill(*given))
    text_in("zh", piece * 200)
    short = len(calls)
    text_in("zh", piece * 20_000)
    assert len(calls) == 2 * short


def test_each_stored_refusal_is_still_worded_as_its_pattern():
    texts = (re.sub(r"%(\(\w+\))?[sd]", "{}", one.id) for one in stored() if isinstance(one.id, str))
    worded = {part for text in texts for part in (text, *SENTENCE_END.split(text))}
    assert {HOLE.sub("{}", english) for english in catalogue()["refusals"]} - worded == set()


def test_each_translation_names_only_values_that_its_pattern_has():
    for english, chinese in (entry for table in catalogue().values() for entry in table.items()):
        for _text, place, how, _conversion in Formatter().parse(chinese):
            assert place is None or (int(place) < len(HOLE.findall(english)) and how in ("", "text", "place"))


def test_each_sentence_that_code_stores_has_a_pattern():
    """Add what is missing to graphs/localising/zh.toml. One that no user reads gets an empty translation."""
    known = {HOLE.sub("{}", english) for table in catalogue().values() for english in table}
    assert {sentence: file for sentence, file in stored_sentences().items() if sentence not in known} == {}
