import pytest

from knowledge.sentences import split_sentences
from tests.support.files import lines_of, read

CHINESE = "公司去年的营业收入增长了百分之十二，主要来自华东地区的新客户。董事会认为，今年的成本压力仍然很大。"


def test_wrapped_lines_are_joined_and_items_are_not(tmp_path):
    text = (
        "Plans\n=====\n\n"
        "The board met in March and agreed to open an office in\n"
        "Lisbon, which will serve every customer in the south.\n"
        "- Hire a manager who knows the region and speaks its\n"
        "  language\n"
        "- Sign the lease\n"
    )
    [block] = read(tmp_path, "notes.txt", text).blocks
    assert block.text.split("\n") == [
        "Plans",
        "The board met in March and agreed to open an office in Lisbon, which will serve every customer in"
        " the south.",
        "Hire a manager who knows the region and speaks its language",
        "Sign the lease",
    ]
    assert (block.heading, block.locator, block.kind) == ("Plans", "lines 1-8", "prose")


def test_speakers_keep_their_own_lines(tmp_path):
    turns = ["Ana: so we should really think about the price and", "Ben: I agree with all of that."]
    assert lines_of(read(tmp_path, "talk.txt", "\n".join(turns))) == turns


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_chinese_in_any_encoding(tmp_path, encoding):
    text = f"第一章 总则\r\n一、收入\r\n{CHINESE[:26]}\r\n{CHINESE[26:]}\r\n"
    [block] = read(tmp_path, "报告.txt", text.encode(encoding)).blocks
    assert (block.heading, block.text.split("\n")[-1]) == ("第一章 总则 > 一、收入", CHINESE)


def test_a_long_paragraph_is_divided_between_sentences(tmp_path):
    sentences = [f"Branch number {number} sold more than it did in the year before." for number in range(90)]
    blocks = read(tmp_path, "long.txt", " ".join(sentences)).blocks
    assert [sentence for block in blocks for sentence in split_sentences(block.text)] == sentences
    assert all(400 <= len(block.text) <= 1_200 for block in blocks)


def test_text_without_any_break_is_still_divided(tmp_path):
    blocks = read(tmp_path, "digits.txt", "0123456789" * 2_000).blocks
    assert "".join(block.text for block in blocks) == "0123456789" * 2_000
    assert max(len(block.text) for block in blocks) <= 4_000


def test_a_list_of_names_is_not_prose(tmp_path):
    reading = read(tmp_path, "a.txt", "Ana Silva\nBen Okoro\nAcme Ltd.\nChen Wei\n\nA quorum was present.")
    assert lines_of(reading, "prose") == ["A quorum was present."]
    assert lines_of(reading, "other") == ["Ana Silva", "Ben Okoro", "Acme Ltd.", "Chen Wei"]


def test_lines_divided_by_tabs_are_a_table_and_numbered_clauses_are_not(tmp_path):
    text = (
        "Still payable.\nCharge\tAmount\nCleaning\t1,100\nWaste\t450\n\n1.\tPay in May.\n2.\tPay by card.\n"
    )
    reading = read(tmp_path, "minutes.txt", text)
    assert lines_of(reading)[1:] == [*text.split("\n")[1:4], "1. Pay in May.", "2. Pay by card."]
    assert [table.locator for table in reading.tables] == ["lines 2-4"]
