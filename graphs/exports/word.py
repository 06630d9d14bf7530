"""A report as a Word document: headings, lists, tables, charts that can be edited, and linked references."""

from collections.abc import Sequence
from html import escape
from itertools import starmap, zip_longest
from typing import Any

from docx.opc.constants import CONTENT_TYPE as TYPE
from docx.opc.constants import RELATIONSHIP_TYPE as RELATION
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm

from graphs.exports import office, word_styles
from graphs.exports.edition import Edition
from graphs.reports.blocks import Block, Cell, Line, Run, Table, runs, shown
from graphs.reports.charts import Chart
from graphs.reports.composition import notices

EMU_PER_TWIP = 635
_WARNING = f'<w:b/><w:color w:val="{office.WARNING}"/>'
_LOOKS = {
    "plain": "",
    "strong": "<w:b/>",
    "aside": f'<w:color w:val="{office.MUTED}"/>',
    "marker": f'<w:color w:val="{office.ACCENT}"/><w:vertAlign w:val="superscript"/>',
    "link": f'<w:color w:val="{office.ACCENT}"/><w:u w:val="single"/>',
}


def render(edition: Edition) -> bytes:
    layout, warning = edition.layout, edition.words["draft"]
    company = word_styles.from_template(edition.template) if edition.template else None
    writer = _Writer(edition, document := company or word_styles.house_document())
    parts = [writer.said(layout.title, "Title"), writer.said(edition.byline, "Report Note")]
    parts += [writer.said(each, "Report Note", _WARNING * (each == warning)) for each in notices(layout)]
    for chapter in edition.chapters():
        parts += [writer.said(chapter.title, "heading 1")] if chapter.title else []
        parts += starmap(writer.block, zip_longest(chapter.blocks, chapter.blocks[1:]))
    # Written as text and parsed once: the library searches the whole body for each paragraph that it adds.
    for element in _parse("".join([*parts, "<w:p/>"])):
        document.element.body[-1].addprevious(element)
    page = document.sections[0]
    if not company:
        number = '<w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
        page.footer._element[:] = _parse(writer.paragraph(number, "Report Note", '<w:jc w:val="right"/>'))
    if edition.draft:
        # The space keeps it off the text when a letterhead has filled the margin.
        mark = writer.paragraph(writer.text(warning, _WARNING), "Report Note", '<w:spacing w:after="200"/>')
        even = [page.even_page_header] * document.settings.odd_and_even_pages_header_footer
        for header in (page.header, *even):
            header._element[:] = [*(header._element if company else []), *_parse(mark)]
    about = document.core_properties
    about.title, about.language = layout.title[:255], office.LOCALES[layout.language]
    about.last_modified_by, about.created, about.modified = "FlowNex", edition.written, edition.written
    return office.packed(document)


class _Writer:
    def __init__(self, edition: Edition, document: Any) -> None:
        self.layout, self.part = edition.layout, document.part
        self.styles = word_styles.style_ids(document)
        page = document.sections[0]
        self.width = int((page.page_width or Cm(21)) - (page.left_margin or 0) - (page.right_margin or 0))
        self.charts = 0

    def block(self, block: Block, following: Block | None) -> str:
        if isinstance(block, Line):
            return self._line(block, leads=block.words[0].strong or isinstance(following, Chart))
        return self._table(block) if isinstance(block, Table) else self._chart(block)

    def said(self, text: str, style: str, look: str = "") -> str:
        return self.paragraph(self.text(shown(text), look), style)

    def paragraph(self, inner: str, style: str = "", setting: str = "") -> str:
        named = f'<w:pStyle w:val="{escape(self.styles[style])}"/>' if style else ""
        return f"<w:p><w:pPr>{named}{setting}</w:pPr>{inner}</w:p>"

    def text(self, text: str, look: str = "") -> str:
        language = '<w:lang w:eastAsia="zh-CN"/>' * (not text.isascii())
        return f'<w:r><w:rPr>{look}{language}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'

    def _run(self, run: Run) -> str:
        text = self.text(office.glued(run), _LOOKS[run.style])
        if run.marker:
            return f'<w:hyperlink w:anchor="reference{run.marker.number}">{text}</w:hyperlink>'
        if run.style == "link":
            link = self.part.relate_to(run.text, RELATION.HYPERLINK, is_external=True)
            return f'<w:hyperlink r:id="{link}">{text}</w:hyperlink>'
        return text

    def _line(self, line: Line, *, leads: bool) -> str:
        inner = "".join(map(self._run, runs(line, self.layout.phrases)))
        if not (n := line.number):
            return self.paragraph(
                inner,
                ("", "List Bullet", "List Bullet 2")[line.depth],
                "<w:keepNext/>" * leads,
            )
        mark = f'<w:bookmarkStart w:id="{n}" w:name="reference{n}"/><w:bookmarkEnd w:id="{n}"/>'
        return self.paragraph(f"{mark}{self.text(f'[{n}]')}<w:r><w:tab/></w:r>{inner}", "Bibliography")

    def _table(self, table: Table) -> str:
        widths = [round(share * self.width / EMU_PER_TWIP) for share in office.shares(table)]
        numeric = table.numeric

        def row(cells: Sequence[Cell], head: bool = False) -> str:
            inner = "".join(
                f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/></w:tcPr>'
                + self.paragraph(
                    self.text(shown(cell)),
                    "Report Cell",
                    "<w:keepNext/>" * head + '<w:jc w:val="right"/>' * right,
                )
                + "</w:tc>"
                for cell, width, right in zip(cells, widths, numeric, strict=True)
            )
            return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * head}</w:trPr>{inner}</w:tr>"

        grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
        return (
            f"{self.said(table.caption, 'caption')}<w:tbl><w:tblPr>"
            f'<w:tblStyle w:val="{escape(self.styles["Report Table"])}"/>'
            f'<w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:tblLayout w:type="fixed"/>'
            f'<w:tblLook w:val="0620" w:firstRow="1"/></w:tblPr><w:tblGrid>{grid}</w:tblGrid>'
            f"{row(table.columns, True)}{''.join(map(row, table.rows))}</w:tbl>"
        )

    def _chart(self, chart: Chart) -> str:
        self.charts += 1
        n, package = self.charts, self.part.package
        xml, figures = office.chart_xml(chart, points=9), office.chart_workbook(chart)
        part = Part(PackURI(f"/word/charts/chart{n}.xml"), TYPE.DML_CHART, xml, package)
        book = Part(PackURI(f"/word/embeddings/chart{n}.xlsx"), TYPE.SML_SHEET, figures, package)
        part.rels.add_relationship(RELATION.PACKAGE, book, "rId1")
        bars = len(chart.labels) * (0.45 * len(chart.series) + 0.3)
        height = Cm(7 if chart.kind == "line" else min(1.8 + bars, 20))
        return self.paragraph(
            f'<w:r><w:drawing><wp:inline><wp:extent cx="{self.width}" cy="{height}"/>'
            f'<wp:docPr id="{1000 + n}" name="Chart {n}" descr="{escape(chart.caption)}"/><a:graphic>'
            f'<a:graphicData uri="{office.CHART_URI}">'
            f'<c:chart r:id="{self.part.relate_to(part, RELATION.CHART)}"/>'
            "</a:graphicData></a:graphic></wp:inline></w:drawing></w:r>",
            setting='<w:spacing w:line="240" w:lineRule="auto"/>',
        )


def _parse(xml: str) -> list[Any]:
    return list(parse_xml(f"<w:body {nsdecls('w', 'r', 'wp', 'a', 'c')}>{xml}</w:body>"))
