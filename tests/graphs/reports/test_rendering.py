import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown import markdown
from markdown_it import MarkdownIt

from graphs.reports.html import to_html
from graphs.reports.layout import Layout, Marker, Paragraph, Part, Statement, lay_out
from graphs.reports.markdown import to_markdown
from tests.graphs.reports.stored import store_claim, store_node, store_report, store_source, store_task

HOSTILE = [
    "<script>alert(1)</script>",
    "![x](https://example.com/leak.png)",
    "(javascript:alert(1))",
    "[a]: https://example.com",
    "<https://example.com> and <1a@example.com>",
    "# Heading #",
    "C#",
    "1. First",
    "- - -",
    "> quoted",
    "**bold** _slanted_ __init__ `code` ~~gone~~",
    "&lt;b&gt; &#60; &copy;",
    "two\n\n    paragraphs\\",
]


@pytest.fixture
def task(scoped):
    return store_task()


def link(marker):
    return f"?citation={marker.citation_id}&sentence={marker.sentence_id}"


def test_a_report_reads_as_sections_gaps_and_references(task):
    node, notes, sheet = (
        store_node(task, "costs"),
        store_source(task, "a_b.pdf"),
        store_source(task, "sums.csv"),
    )
    store_source(task, "scan.pdf", problem="It has no text.")
    store_source(task, "menu.txt")
    cost = store_claim(
        node, "Costs rose 10.6% to $2,521,299.", sheet, "rows 1-9", query="SELECT 1", result={}
    )
    code = store_claim(node, "R&D uses C++ in <5% of cases.", notes)
    late = store_claim(node, "Steel is late.", notes)
    sections = {"Costs": [[cost, "That is a lot."], (code,), (late,)], "People": []}
    layout = lay_out(store_report(task, sections, missing=[{"title": "Rivals", "reason": "It timed out."}]))

    assert to_markdown(layout).split("\n\n") == [
        "# The port",
        "*Made by the extractive engine, with no model: source sentences and computed figures.*",
        "## Costs",
        "Costs rose 10.6% to $2,521,299. [1] That is a lot. *(writer’s judgement)*",
        "- R&D uses C++ in <5% of cases. [2]\n- Steel is late. [2]",
        "## People",
        "*Nothing was established here. Part of the work is missing.*",
        "## What is missing",
        "- Rivals: It timed out.",
        "## Unread sources",
        "- scan.pdf: It has no text.",
        "## References",
        "- [1] sums.csv, rows 1-9, computed\n- [2] a_b.pdf, page 1\n",
    ]
    assert layout.uncited == ("menu.txt",)


def test_markers_of_one_place_share_a_number_and_open_their_own_citations(task):
    node, notes = store_node(task, "costs"), store_source(task, "notes.md")
    claims = [
        store_claim(node, text, notes, page) for text, page in [("A.", "p1"), ("B.", "p2"), ("C.", "p1")]
    ]
    page = to_html(lay_out(store_report(task, {"All": [claims]})), link)

    assert re.findall(r'href="\?citation=([\w-]+)[^>]*>(\d)<', page) == [
        (str(claim.citations.get().pk), number) for claim, number in zip(claims, "121", strict=True)
    ]


def test_a_chinese_report_by_a_model_has_chinese_phrases_and_no_label(scoped):
    report = store_report(
        store_task(language="zh", engine="model"), {"概况": [["值得关注。"]], "风险": []}, title="港口"
    )

    assert to_markdown(lay_out(report)) == (
        "# 港口\n\n## 概况\n\n值得关注。 *（撰写者的判断）*\n\n## 风险\n\n*资料中没有相关内容。*\n"
    )


@pytest.mark.parametrize("size", [1, 12])
def test_the_number_of_queries_does_not_grow_with_the_report(task, django_assert_num_queries, size):
    node = store_node(task, "costs")
    sections = {f"S{n}": [[store_claim(node, "A.", store_source(task, f"{n}.md"))]] for n in range(size)}
    report = store_report(task, sections)

    with django_assert_num_queries(9):
        assert len(lay_out(report).references) == size


def assert_stays_text(text):
    cited = Statement(text, (Marker(1, "c", "s"),), judgement=False)
    part = Part(text, (Paragraph((cited, cited), bullet=False), Paragraph((cited,), bullet=True)))
    layout = Layout(
        title="T",
        language="en",
        extractive=False,
        sections=(part,),
        references=(),
        missing=(),
        unread=(),
        uncited=(),
    )
    line, source = " ".join(text.split()), to_markdown(layout).removeprefix("# T")
    commonmark = MarkdownIt("commonmark").enable("strikethrough")
    ours = re.sub(r'<a href="\?citation=c&amp;sentence=s">1</a>', "[1]", to_html(layout, link))
    for page in (ours, markdown(source), commonmark.render(source)):
        assert re.findall(r"<(\w+)", page) == ["h2", "p", "ul", "li"]
        assert html.unescape(re.sub(r"<[^>]+>", "", page)).split() == f"{line} {f'{line} [1] ' * 3}".split()


@pytest.mark.parametrize("text", HOSTILE)
def test_markup_in_source_text_stays_text(text):
    assert_stays_text(text)


@given(st.text("a1 \n\\`*_[]()<>&#;!-+.~@/:=|中", min_size=1, max_size=12).filter(str.strip))
def test_any_punctuation_stays_text(text):
    assert_stays_text(text)
