"""Find the paragraphs, headings and tables in HTML. Web pages, mail and DOCX all come through here."""

import re
from collections.abc import Iterator

from lxml import etree, html
from lxml.html import HtmlElement, defs

from knowledge.readers.grids import table_rows
from knowledge.readers.paragraphs import (
    BULLET,
    Paragraph,
    chinese_heading_level,
    could_be_heading,
    ends_sentence,
    tidy,
    width,
)

BOLD_LEVEL = 20  # a line in bold ranks below every real heading

UNSEEN = etree.XPath(
    "//script | //style | //template | //svg | //select | //button | //nav | //iframe | //rt | //*[@hidden]"
    " | //*[contains(translate(@style, ' ', ''), 'display:none')] | //*[@role='navigation' or @role='search']"
    # Footnote marks and "[edit]" links would end up inside sentences and headings.
    " | //sup[.//a[starts-with(@href, '#')]] | //a[@class='headerlink'] | //*[@class='mw-editsection']"
)
_HEADINGS = {"title": 1, "h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 5, "h6": 6}
_ASIDES = frozenset({"aside", "caption", "figcaption", "footer"})
_BLOCKS = (defs.block_tags - {"del", "ins"}) | _ASIDES | set(_HEADINGS)
_BLOCKS |= {"article", "body", "details", "figure", "head", "header", "main", "section", "summary"}
_WIDEST_SPAN = 50


def paragraphs(source: str) -> list[Paragraph]:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(source.encode(errors="replace"), parser) if source.strip() else None
    if root is None:
        return []
    for element in UNSEEN(root):
        if element.tag not in ("html", "body"):
            element.drop_tree()
    etree.strip_tags(root, "em", "font", "i", "span", "u")  # left unclosed, these nest without end
    found = list(_block(root))
    # A page's <title> is usually its first heading again.
    if root.findtext("head/title", "").strip() and any(other.level == 1 for other in found[1:]):
        found[0].level, found[0].kind = 0, "other"
    return found


def is_tag(text: str) -> bool:
    """Tells `<b>` from a placeholder such as `<name>`."""
    name = re.match(r"</?(\w+)", text)
    return not name or name[1].lower() in defs.tags


def _block(element: HtmlElement) -> Iterator[Paragraph]:
    if element.tag in _HEADINGS:
        text = _flat(element)
        yield Paragraph(text, level=_HEADINGS[element.tag] if width(text) <= 200 else 0)
    elif element.tag == "pre":
        yield from (Paragraph(line.rstrip(), "code") for line in element.text_content().splitlines())
    elif element.tag == "table":
        yield from _table(element)
    else:
        struck = element.tag in ("p", "li") and element.xpath(".//s | .//strike")  # no longer a statement
        aside = element.tag in _ASIDES or struck or _is_menu(element)
        for paragraph in _contents(element):
            if aside and paragraph.kind == "prose":
                paragraph.kind, paragraph.level = "other", 0
            elif element.tag == "li":
                paragraph.listed = True
                paragraph.level = paragraph.level if paragraph.level < BOLD_LEVEL else 0
            yield paragraph


def _is_menu(element: HtmlElement) -> bool:
    """A list of nothing but links."""
    return element.tag == "ul" and not element.xpath(".//text()[normalize-space()][not(ancestor::a)]")


def _contents(element: HtmlElement) -> Iterator[Paragraph]:
    spans: list[tuple[str, bool]] = []
    for item in _flow(element, bold=False):
        if isinstance(item, tuple):
            spans.append(item)
        elif item.tag == "br" and _is_soft_break(spans, item):
            spans.append((" ", False))
        else:
            yield from _paragraph(spans)
            yield from _block(item)
            spans = []
    yield from _paragraph(spans)


def _is_soft_break(spans: list[tuple[str, bool]], element: HtmlElement) -> bool:
    line = "".join(text for text, _ in spans[-3:]).strip()
    return len(line) > 40 and not ends_sentence(line) and (element.tail or "").lstrip()[:1].islower()


def _flow(element: HtmlElement, bold: bool) -> Iterator[tuple[str, bool] | HtmlElement]:
    """An element's runs of text, each with whether it is bold, and the blocks that come between them."""
    yield element.text or "", bold
    for child in element:
        if child.tag in _BLOCKS or child.tag == "br":
            yield child
        elif child.tag == "sup" and child.text_content().isdigit():
            yield child.text_content().translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")), bold
        elif child.tag != "del":
            yield from _flow(child, bold or child.tag in ("b", "strong"))
        yield child.tail or "", bold


def _paragraph(spans: list[tuple[str, bool]]) -> Iterator[Paragraph]:
    text = tidy("".join(text for text, _ in spans))
    if bullet := BULLET.match(text):
        yield Paragraph(text[bullet.end() :], listed=True)
    elif rank := chinese_heading_level(text):
        yield Paragraph(text, level=BOLD_LEVEL + rank)
    elif text:
        bold = all(bold for span, bold in spans if span.strip()) and could_be_heading(text)
        yield Paragraph(text, level=BOLD_LEVEL if bold else 0)


def _flat(element: HtmlElement) -> str:
    return tidy(" ".join(paragraph.text for paragraph in _contents(element)))


def _table(table: HtmlElement) -> Iterator[Paragraph]:
    rows = [row.xpath("td | th") for row in table.xpath("tr | */tr")]
    # A table that only lays out the page holds running text, headings or further tables.
    cells = [cell for row in rows for cell in row]
    if (
        min(len(rows), max(map(len, rows), default=0)) < 2
        or table.xpath(".//table | .//h1 | .//h2")
        or any(width(tidy(cell.text_content())) > 400 for cell in cells)
        or len(cells) != len(table.xpath(".//td | .//th"))
    ):
        yield from _contents(table)
        return
    for caption in table.xpath("caption"):
        yield from _block(caption)
    yield from table_rows(_grid(rows))


def _grid(rows: list[list[HtmlElement]]) -> list[list[str]]:
    """A cell that spans rows is repeated in each; one that spans columns is followed by blanks."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    for top, cells in enumerate(rows):
        left = 0
        for cell in cells:
            while left in grid[top]:
                left += 1
            across = [_flat(cell), *[""] * (_span(cell, "colspan") - 1)]
            for row in grid[top : top + _span(cell, "rowspan")]:
                row.update(enumerate(across, left))
    return [[row.get(column, "") for column in range(max(row, default=-1) + 1)] for row in grid]


def _span(cell: HtmlElement, attribute: str) -> int:
    value = cell.get(attribute, "").strip()[:4]
    return max(1, min(int(value), _WIDEST_SPAN)) if value.isdecimal() else 1
