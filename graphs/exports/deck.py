"""A report as a PowerPoint deck. `slides.py` decides what is on each slide; its sources are in its notes.

Slides are written as XML. The library searches the whole deck for each one that it adds, which takes minutes
for a long report.
"""

import math
from collections.abc import Iterator, Sequence
from html import escape

from pptx.opc.constants import CONTENT_TYPE as TYPE
from pptx.opc.constants import RELATIONSHIP_TYPE as RELATION
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from graphs.exports import office
from graphs.exports.deck_template import COVER, LEFT, POINTS, TOP, blank_deck
from graphs.exports.edition import Edition
from graphs.exports.slides import GAP, HEIGHT, SMALL, WIDTH, Slide, deal, height
from graphs.reports.blocks import Cell, Line, Table, plain, runs, shown
from graphs.reports.charts import Chart
from graphs.reports.composition import notices, reference_line

CAPTION = 15  # points
_SHADES = {"aside": office.MUTED, "marker": office.ACCENT}
_SCALES = {"aside": 0.85, "marker": 0.7}
_TABLE_URI = "http://schemas.openxmlformats.org/drawingml/2006/table"
_TABLE_STYLE = "{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}"  # Office's usual one


def render(edition: Edition) -> bytes:
    writer, layout = _Writer(edition), edition.layout
    writer.cover()
    for slide in deal(edition):
        writer.slide(slide)
    about = writer.deck.core_properties
    about.title, about.comments, about.author, about.last_modified_by = layout.title[:255], "", "", "FlowNex"
    about.created = about.modified = edition.written
    return office.packed(writer.deck)


class _Writer:
    def __init__(self, edition: Edition) -> None:
        self.edition, self.phrases, self.deck = edition, edition.layout.phrases, blank_deck()
        self.layouts = [layout.part for layout in self.deck.slide_layouts]
        self.references = {r.number: reference_line(r, self.phrases) for r in edition.layout.references}
        self.notes_master = self.deck.part.notes_master_part
        self.number = 0  # of the slide being written

    def cover(self) -> None:
        layout, draft = self.edition.layout, self.edition.words["draft"]
        lines = "".join(
            _paragraph(self._run(text, 16, office.WARNING if text == draft else office.MUTED), 'algn="l"')
            for text in (self.edition.byline, *notices(layout))
        )
        shapes = _shape(2, 'type="ctrTitle"', self._title(layout.title, largest=40, room=170))
        self._page(COVER).blob = _tree("sld", shapes + _shape(3, 'type="subTitle" idx="1"', lines))

    def slide(self, slide: Slide) -> None:
        page, edition, figure, points = self._page(POINTS), self.edition, slide.figure, slide.points
        if isinstance(figure, Table) and figure.caption:
            points = (plain(figure.caption),)
        size = CAPTION if figure else slide.size
        taken = sum(height(point, self.phrases, size) for point in points) + 6
        text = "".join(self._point(page, point, size) for point in points)
        shapes = [_shape(2, 'type="title"', self._title(slide.title, largest=28, room=62))]
        shapes += [_shape(3, 'idx="1"', text, _box("a", TOP, taken) if figure else "")] if points else []
        if figure:
            drawn = self._table(figure) if isinstance(figure, Table) else self._chart(page, figure)
            shapes.append(
                f'<p:graphicFrame><p:nvGraphicFramePr><p:cNvPr id="4" name="Figure" '
                f'descr="{escape(figure.caption)}"/><p:cNvGraphicFramePr/><p:nvPr/></p:nvGraphicFramePr>'
                f"{_box('p', TOP + taken, HEIGHT - taken)}<a:graphic>{drawn}</a:graphic></p:graphicFrame>"
            )
        footer = edition.words["draft"] if edition.draft else shown(edition.layout.title)[:50]
        footer = self._run(footer, 12, office.WARNING if edition.draft else office.MUTED)
        number = f'<a:fld id="{{C1FF6DA9-008F-8B48-92A6-B652298478BF}}" type="slidenum"><a:t>{self.number}'
        shapes.append(_shape(5, 'type="ftr" idx="11"', _paragraph(footer)))
        shapes.append(_shape(6, 'type="sldNum" idx="12"', _paragraph(f"{number}</a:t></a:fld>")))
        page.blob = _tree("sld", "".join(shapes))
        if sources := dict.fromkeys(self._sources(slide)):
            self._notes(page, [edition.words["sources"], *sources])

    def _part(self, name: str, content_type: str, content: bytes = b"") -> Part:
        return Part(
            PackURI(f"/ppt/{name.format(self.number)}"), content_type, self.deck.part.package, content
        )

    def _page(self, layout: int) -> Part:
        self.number += 1
        page, listed = (
            self._part("slides/slide{}.xml", TYPE.PML_SLIDE),
            self.deck.element.get_or_add_sldIdLst(),
        )
        page.relate_to(self.layouts[layout], RELATION.SLIDE_LAYOUT)
        link = self.deck.part.rels._add_relationship(RELATION.SLIDE, page)
        listed.append(listed.makeelement(qn("p:sldId"), {"id": str(255 + self.number), qn("r:id"): link}))
        return page

    def _notes(self, page: Part, lines: Sequence[str]) -> None:
        text = _shape(3, 'type="body" idx="3"', "".join(_paragraph(self._run(line, 12)) for line in lines))
        xml = _tree("notes", _shape(2, 'type="sldImg" idx="2"', "") + text)
        notes = self._part("notesSlides/notesSlide{}.xml", TYPE.PML_NOTES_SLIDE, xml)
        notes.relate_to(self.notes_master, RELATION.NOTES_MASTER)
        notes.relate_to(page, RELATION.SLIDE)
        page.relate_to(notes, RELATION.NOTES_SLIDE)

    def _run(self, text: str, size: int, shade: str = "", *, bold: bool = False, link: str = "") -> str:
        look = f'lang="{office.LOCALES[self.edition.layout.language]}" sz="{size * 100}"' + ' b="1"' * bold
        inner = f'<a:solidFill><a:srgbClr val="{shade}"/></a:solidFill>' if shade else ""
        inner += f'<a:hlinkClick r:id="{link}"/>' if link else ""
        return f"<a:r><a:rPr {look}>{inner}</a:rPr><a:t>{escape(text)}</a:t></a:r>"

    def _title(self, text: str, *, largest: int, room: int) -> str:
        text = shown(text) if len(text) <= 200 else shown(text)[:199] + "…"
        wide = office.ems(text) * 1.15 / WIDTH
        fitting = (size for size in range(largest, 12, -2) if math.ceil(wide * size) * size * 1.3 <= room)
        return _paragraph(self._run(text, next(fitting, 12)))

    def _point(self, page: Part, point: Line, size: int) -> str:
        pieces = [self._run(f"[{point.number}] ", size)] if point.number else []
        for run in runs(point, self.phrases):
            link = page.relate_to(run.text, RELATION.HYPERLINK, True) if run.style == "link" else ""
            own = round(size * _SCALES.get(run.style, 1)) - 2 * (point.depth == 2)
            shade, bold = _SHADES.get(run.style, ""), run.style == "strong"
            pieces.append(self._run(office.glued(run), own, shade, bold=bold, link=link))
        gap = f'<a:spcBef><a:spcPts val="{size * GAP * 100:.0f}"/></a:spcBef>'
        if point.number or size == CAPTION or (size == SMALL and not point.depth):
            return _paragraph("".join(pieces), 'marL="0" indent="0"', f"{gap}<a:buNone/>")
        return _paragraph("".join(pieces), f'lvl="{int(point.depth == 2)}"', gap)

    def _chart(self, page: Part, chart: Chart) -> str:
        crowded = chart.kind != "line" and len(chart.labels) * len(chart.series) > 16
        xml = office.chart_xml(chart, points=8 if crowded else SMALL)
        part = self._part("charts/chart{}.xml", TYPE.DML_CHART, xml)
        book = self._part("embeddings/chart{}.xlsx", TYPE.SML_SHEET, office.chart_workbook(chart))
        part.relate_to(book, RELATION.PACKAGE)
        link = page.relate_to(part, RELATION.CHART)
        return f'<a:graphicData uri="{office.CHART_URI}"><c:chart r:id="{link}"/></a:graphicData>'

    def _table(self, table: Table) -> str:
        sides = ["r" if numeric else "l" for numeric in table.numeric]

        def row(cells: Sequence[Cell]) -> str:
            texts = (
                _paragraph(self._run(shown(cell), SMALL), f'algn="{side}"')
                for cell, side in zip(cells, sides, strict=True)
            )
            inner = "".join(f"<a:tc><a:txBody><a:bodyPr/>{text}</a:txBody><a:tcPr/></a:tc>" for text in texts)
            return f'<a:tr h="{Pt(25)}">{inner}</a:tr>'

        grid = "".join(f'<a:gridCol w="{Pt(share * WIDTH)}"/>' for share in office.shares(table))
        return (
            f'<a:graphicData uri="{_TABLE_URI}"><a:tbl><a:tblPr firstRow="1" bandRow="1">'
            f"<a:tableStyleId>{_TABLE_STYLE}</a:tableStyleId></a:tblPr><a:tblGrid>{grid}</a:tblGrid>"
            f"{''.join(map(row, (table.columns, *table.rows)))}</a:tbl></a:graphicData>"
        )

    def _sources(self, slide: Slide) -> Iterator[str]:
        for marker in (each for point in slide.points for words in point.words for each in words.markers):
            place = "".join(run.text for run in runs(self.references[marker.number], self.phrases))
            evidence = self.edition.evidence[marker.citation_id]
            grounds = f"“{shown(evidence.quote)}”" if evidence.quote else shown(evidence.query)
            yield f"[{marker.number}] {place}{self.phrases.colon}{grounds}"


def _paragraph(inner: str, attributes: str = "", setting: str = "") -> str:
    return f"<a:p><a:pPr {attributes}>{setting}</a:pPr>{inner}</a:p>"


def _box(prefix: str, top: float, tall: float) -> str:
    place = f'<a:off x="{Pt(LEFT)}" y="{Pt(top)}"/><a:ext cx="{Pt(WIDTH)}" cy="{Pt(tall)}"/>'
    return f"<{prefix}:xfrm>{place}</{prefix}:xfrm>"


def _shape(number: int, placeholder: str, paragraphs: str, box: str = "") -> str:
    """It takes its place and look from the layout's placeholder."""
    text = f"<p:txBody><a:bodyPr/>{paragraphs}</p:txBody>" if paragraphs else ""
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="{number}" name="Text {number}"/><p:cNvSpPr/>'
        f"<p:nvPr><p:ph {placeholder}/></p:nvPr></p:nvSpPr><p:spPr>{box}</p:spPr>{text}</p:sp>"
    )


def _tree(kind: str, shapes: str) -> bytes:
    return (
        f'<?xml version="1.0" encoding="UTF-8"?><p:{kind} {nsdecls("a", "c", "p", "r")}><p:cSld><p:spTree>'
        '<p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>'
        f"{shapes}</p:spTree></p:cSld></p:{kind}>"
    ).encode()
