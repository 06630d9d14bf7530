"""A report as a PowerPoint deck. `slides.py` decides what is on each slide; its sources are in its notes."""

import math
import re
from collections.abc import Iterator
from copy import deepcopy
from itertools import count
from typing import Any

from pptx import Presentation
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE as RELATION
from pptx.opc.packuri import PackURI
from pptx.oxml.ns import qn
from pptx.util import Pt

from graphs.exports import office
from graphs.exports.edition import Edition
from graphs.exports.slides import GAP, HEIGHT, SMALL, WIDTH, Slide, deal, height
from graphs.reports.blocks import Line, Table, is_number, plain, runs, shown
from graphs.reports.composition import notices, reference_line

LEFT, TOP, CAPTION = 50, 105, 15  # points
COVER, POINTS = 0, 1  # layouts of the library's own template
_SHADES = {"aside": office.MUTED, "marker": office.ACCENT}


def render(edition: Edition) -> bytes:
    deck, layout = _blank_deck(), edition.layout
    cover = deck.slides.add_slide(deck.slide_layouts[COVER])
    _title(cover, layout.title, largest=40, room=170)
    cover.placeholders[1].text = "\n".join([edition.byline, *notices(layout)])
    for paragraph in cover.placeholders[1].text_frame.paragraphs:
        paragraph.alignment = PP_ALIGN.LEFT
        for run in paragraph.runs:
            shade = office.WARNING if run.text == edition.words["draft"] else office.MUTED
            run.font.size, run.font.color.rgb = Pt(16), office.colour(shade)
    footer = edition.words["draft"] if edition.draft else shown(layout.title)[:60]
    footers = [
        shape for shape in deck.slide_layouts[POINTS].placeholders if shape.placeholder_format.idx > 10
    ]
    footers[0].text = footer
    references = {each.number: reference_line(each, layout.phrases) for each in layout.references}
    for slide in deal(edition):
        page = deck.slides.add_slide(deck.slide_layouts[POINTS])
        _fill(page, slide, edition)
        page.shapes._spTree.extend(_numbered(shape, 100 + n) for n, shape in enumerate(footers))
        if notes := list(dict.fromkeys(_sources(slide, references, edition))):
            page.notes_slide.notes_text_frame.text = "\n".join([edition.words["sources"], *notes])
    about = deck.core_properties
    about.title, about.comments, about.author, about.last_modified_by = layout.title[:255], "", "", "FlowNex"
    about.created = about.modified = edition.written
    return office.packed(deck)


def _blank_deck() -> Any:
    """The library's template, made wide and given our type and colours."""
    deck: Any = Presentation()
    deck.slide_width, deck.slide_height = Pt(960), Pt(540)
    deck.element.sldSz.attrib.pop("type", None)
    for layout in list(deck.slide_layouts)[POINTS + 1 :]:
        deck.slide_layouts.remove(layout)
    boxes = [(LEFT, 28, WIDTH, 66), (LEFT, TOP, WIDTH, HEIGHT), (720, 500, 110, 24), (LEFT, 500, 660, 24)]
    for shape, box in zip(deck.slide_master.placeholders, [*boxes, (840, 500, 70, 24)], strict=True):
        _place(shape, *box)
    cover = deck.slide_layouts[COVER].placeholders
    _place(cover[0], LEFT, 120, WIDTH, 180)
    _place(cover[1], LEFT, 310, WIDTH, 160)
    fill = deck.slide_layouts[COVER].background.fill
    fill.solid()
    fill.fore_color.rgb = office.colour(office.WASH)
    cover[0].text_frame.vertical_anchor = MSO_ANCHOR.BOTTOM
    master = deck.slide_master.element
    for style in master.xpath(".//p:titleStyle/a:lvl1pPr | .//p:sp[.//p:ph/@type='ftr']//a:lvl1pPr"):
        style.set("algn", "l")
    master.xpath(".//p:titleStyle//a:defRPr")[0].set("b", "1")
    master.xpath(".//p:titleStyle//a:schemeClr")[0].set("val", "tx2")
    theme = deck.slide_master.part.part_related_by(RELATION.THEME)
    xml = theme.blob.decode().replace('"Calibri"', f'"{office.FONT}"').replace("1F497D", office.ACCENT)
    xml = re.sub(r'(script="Hans" typeface=")[^"]*', rf"\g<1>{office.CHINESE_FONT}", xml)
    theme._blob = xml.replace("4F81BD", office.SERIES[0]).encode()
    # The library would walk through every part to name each new one, which takes minutes for a long report.
    numbers = count(1)
    deck.part.package.next_partname = lambda pattern: PackURI(pattern % (next(numbers) + 1))
    return deck


def _place(shape: Any, *box: float) -> None:
    shape.left, shape.top, shape.width, shape.height = map(Pt, box)


def _numbered(shape: Any, number: int) -> Any:
    copy = deepcopy(shape.element)
    copy.nvSpPr.cNvPr.set("id", str(number))
    return copy


def _title(page: Any, text: str, *, largest: int, room: int) -> None:
    text = shown(text) if len(text) <= 200 else shown(text)[:199] + "…"
    wide = office.ems(text) * 1.15 / WIDTH
    size = next((size for size in range(largest, 12, -2) if math.ceil(wide * size) * size * 1.3 <= room), 12)
    page.shapes.title.text = text
    for run in page.shapes.title.text_frame.paragraphs[0].runs:
        run.font.size = Pt(size)


def _fill(page: Any, slide: Slide, edition: Edition) -> None:
    _title(page, slide.title, largest=28, room=62)
    box, figure, points = page.placeholders[1], slide.figure, slide.points
    if isinstance(figure, Table) and figure.caption:
        points = (plain(figure.caption),)
    size = CAPTION if figure else slide.size
    for place, point in enumerate(points):
        paragraph = box.text_frame.add_paragraph() if place else box.text_frame.paragraphs[0]
        _point(
            paragraph,
            point,
            edition,
            size,
            bullet=not (figure or point.number or (size == SMALL and not point.depth)),
        )
    if not points:
        box.element.getparent().remove(box.element)
    if not figure:
        return
    taken = sum(height(point, edition.layout.phrases, size) for point in points) + 6
    _place(box, LEFT, TOP, WIDTH, taken)
    left, top, width, tall = map(Pt, (LEFT, TOP + taken, WIDTH, HEIGHT - taken))
    if isinstance(figure, Table):
        shape = page.shapes.add_table(len(figure.rows) + 1, len(figure.columns), left, top, width, Pt(24))
        _table(shape.table, figure)
    else:
        data = office.ChartData(figure)
        crowded = figure.kind != "line" and len(figure.labels) * len(figure.series) > 16
        drawn = page.shapes.add_chart(data.kind, left, top, width, tall, data).chart
        office.dress(drawn, figure, points=8 if crowded else SMALL)


def _point(paragraph: Any, point: Line, edition: Edition, size: int, *, bullet: bool) -> None:
    paragraph.level, paragraph.space_before = int(point.depth == 2), Pt(size * GAP)
    if not bullet:
        setting = paragraph._p.get_or_add_pPr()
        setting.attrib.update({"marL": "0", "indent": "0"})
        setting.append(setting.makeelement(qn("a:buNone")))
    lead = plain(f"[{point.number}]").words if point.number else ()
    for run in runs(Line((*lead, *point.words)), edition.layout.phrases):
        added = paragraph.add_run()
        added.text, font = " " * (run.style == "link") + office.glued(run), added.font
        font.size = Pt(
            round(size * {"marker": 0.7, "aside": 0.85}.get(run.style, 1)) - 2 * (point.depth == 2)
        )
        font._element.set("lang", office.LOCALES[edition.layout.language])
        if run.style in _SHADES:
            font.color.rgb = office.colour(_SHADES[run.style])
        elif run.style == "strong":
            font.bold = True
        elif run.style == "link":
            added.hyperlink.address = run.text


def _table(drawn: Any, table: Table) -> None:
    for column, share in zip(drawn.columns, office.shares(table), strict=True):
        column.width = Pt(share * WIDTH)
    for row, cells in zip(drawn.rows, (table.columns, *table.rows), strict=True):
        row.height = Pt(26)
        for box, cell in zip(row.cells, cells, strict=True):
            paragraph = box.text_frame.paragraphs[0]
            run = paragraph.add_run()
            run.text, run.font.size = shown(cell), Pt(SMALL)
            paragraph.alignment = PP_ALIGN.RIGHT if is_number(cell) else PP_ALIGN.LEFT


def _sources(slide: Slide, references: dict[int, Line], edition: Edition) -> Iterator[str]:
    for marker in (each for point in slide.points for words in point.words for each in words.markers):
        place = "".join(run.text for run in runs(references[marker.number], edition.layout.phrases))
        evidence = edition.evidence[marker.citation_id]
        grounds = f"“{shown(evidence.quote)}”" if evidence.quote else shown(evidence.query)
        yield f"[{marker.number}] {place}{edition.layout.phrases.colon}{grounds}"
