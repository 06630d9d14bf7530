from io import BytesIO
from zipfile import ZipFile

import pytest

from agents.skills.importing import read_skill
from tenants.refusal import Refusal

TOOLS = ["search", "read_document", "fetch", "sql", "mcp.crm.rating", "mcp.crm.orders"]
BODY = "# Credit check\n\n先查看客户的信用评级，再核对最近两年的逾期付款记录。\n\n---\n\n- Quote the rating."
SKILL = (
    f"---\nname: credit-check\ndescription: 评估客户的信用风险。\nallowed-tools: Read, Grep\n---\n\n{BODY}\n"
)


def read(data):
    return read_skill(BytesIO(data if isinstance(data, bytes) else data.encode()), tools=TOOLS)


def zipped(files):
    with ZipFile(data := BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        SKILL,
        SKILL.encode("utf-8-sig"),
        SKILL.encode("utf-16"),
        SKILL.encode("gbk"),
        SKILL.replace("\n", "\r\n"),
        SKILL.replace("\n", "\r"),
        SKILL.replace("---\nname", "\n\n--- \n# A comment\nName"),
        SKILL.replace("description: ", "description：").replace("allowed-tools", "allowed_tools"),
        SKILL.replace(": 评估客户的信用风险。", ": >-\n  评估客户的信用风险。\nmetadata:\n  name: other"),
        SKILL.replace("credit-check", '"credit-check"').replace(" Read, Grep", "\n- Read\n- Grep"),
        SKILL.replace("Read, Grep", "[search, read_document]"),
        SKILL.replace(" Read, Grep", "\n\t- Read\n\t- Grep"),
        zipped({"credit/SKILL.md": SKILL, "__MACOSX/credit/._SKILL.md": "x"}),
    ],
    ids=range(13),
)
def test_a_skill_reads_the_same_however_it_was_saved(saved):
    draft = read(saved)
    assert (draft.name, draft.description, draft.instructions) == (
        "credit-check",
        "评估客户的信用风险。",
        BODY,
    )
    assert (draft.tools, draft.unknown_tools, draft.other_files) == (["read_document", "search"], [], 0)


@pytest.mark.parametrize(
    "typed", ["Use when: a customer is late", "Our #1 check", "[beta] Credit", '"Late" ones', "no"]
)
def test_a_description_that_is_not_quite_yaml_is_kept_as_typed(typed):
    assert read(f"---\nname: a\ndescription: {typed}\n---\nText").description == typed


def test_with_no_head_the_heading_and_first_paragraph_stand_in():
    draft = read(BODY)
    assert (draft.name, draft.description[:6], draft.tools) == ("Credit check", "先查看客户的", None)


def test_tools_that_are_unknown_here_are_named_and_widen_nothing():
    draft = read("---\nallowed-tools: Bash(git add:*) WebFetch mcp__crm__rating\n---\nText")
    assert (draft.tools, draft.unknown_tools) == (["fetch", "mcp.crm.rating"], ["Bash"])
    assert read("---\nallowed-tools: mcp__crm__*\n---\nText").tools == ["mcp.crm.orders", "mcp.crm.rating"]
    assert (
        read("---\nallowed-tools: Bash\n---\nText").tools
        == read("---\nallowed-tools: []\n---\nText").tools
        == []
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no instructions"),
        (b"---\nname: a\n---\n", "no instructions"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a text file"),
        (b"x" * 200_001, "200 KB"),
        (zipped({"a/SKILL.md": "A", "b/skill.md": "B"}), "holds 2"),
        (zipped({"SKILL.md": SKILL})[:-30], "damaged"),
    ],
    ids=range(6),
)
def test_a_file_that_is_no_skill_is_refused_with_its_cause(data, cause):
    with pytest.raises(Refusal, match=cause):
        read(data)
