"""Markdown, without its markup."""

import re
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from knowledge.content import Limits, Reading
from knowledge.readers import markup
from knowledge.readers.grids import assemble, table_rows
from knowledge.readers.paragraphs import Paragraph, could_be_heading, tidy
from knowledge.readers.text import decode, unwrap

_FRONT_MATTER = re.compile(r"---\n(\w[\w-]*:.*?)\n---\n", re.DOTALL)
_CHECKBOX = re.compile(r"^\[[ xX]\] ")


def read(path: Path, *, name: str, folder: Path, limits: Limits) -> Reading:
    return assemble(_paragraphs(decode(path.read_bytes())), "line", folder=folder, limits=limits)


def _paragraphs(text: str) -> Iterator[Paragraph]:
    if front := _FRONT_MATTER.match(text):
        for number, line in enumerate(front[1].split("\n"), 2):
            if line.startswith("title:"):
                yield Paragraph(tidy(line.removeprefix("title:")).strip("\"'"), level=1, places=[(0, number)])
            else:
                yield Paragraph(tidy(line), "other", places=[(0, number)])
        text = "\n" * front[0].count("\n") + text[front.end() :]
    yield from _walk(SyntaxTreeNode(MarkdownIt("commonmark").enable("table").parse(text)), listed=False)


def _walk(parent: SyntaxTreeNode, listed: bool) -> Iterator[Paragraph]:
    for node in parent.children:
        line = _first_line(node)
        if node.type == "heading":
            yield Paragraph(tidy(_plain(node)), level=int(node.tag[1]), places=[(0, line)])
        elif node.type == "paragraph":
            yield from _paragraph(node, listed)
        elif node.type in ("fence", "code_block"):
            for number, code in enumerate(node.content.split("\n"), line + (node.type == "fence")):
                yield Paragraph(code.rstrip(), "code", places=[(0, number)])
        elif node.type == "table":
            rows = [row for part in node.children for row in part.children]
            grid = [[tidy(_plain(cell)) for cell in row.children] for row in rows]
            yield from table_rows(grid, map(_first_line, rows))
        elif node.type == "html_block":
            for paragraph in markup.paragraphs(node.content):
                paragraph.places = [
                    (0, line),
                    (len(paragraph.text) - 1, line + node.content.strip().count("\n")),
                ]
                yield paragraph
        else:
            yield from _walk(node, listed or node.type == "list_item")


def _paragraph(node: SyntaxTreeNode, listed: bool) -> Iterator[Paragraph]:
    lines = [tidy(line) for line in _CHECKBOX.sub("", _plain(node)).split("\n")]
    found = unwrap([(number, line) for number, line in enumerate(lines, _first_line(node)) if line])
    spans = [span.type for span in node.children[0].children if span.type != "text" or span.content]
    for paragraph in found:
        paragraph.listed |= listed
        if spans == ["strong"] and not listed and could_be_heading(paragraph.text):
            paragraph.level = markup.BOLD_LEVEL
        yield paragraph


def _plain(node: SyntaxTreeNode) -> str:
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if node.type == "html_inline":
        if node.content.lower().startswith("<br"):
            return " "
        return "" if markup.is_tag(node.content) else node.content
    if node.type in ("text", "code_inline"):
        return node.content
    return "".join(map(_plain, node.children))


def _first_line(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 1
