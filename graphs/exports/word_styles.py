"""An empty Word document with the styles that a report needs: the company's where it has them."""

import re
from io import BytesIO
from typing import Any
from zipfile import BadZipFile

from docx import Document
from docx.opc.constants import RELATIONSHIP_TYPE as RELATION
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm
from lxml.etree import XMLSyntaxError

from graphs.exports.office import ACCENT, CHINESE_FONT, FONT, INK, MUTED, RULE, WASH

# What a template gives. Its own text, pictures, comments and embedded files stay behind.
_KEPT = {"styles", "numbering", "theme", "fontTable", "settings", "header", "footer"}
_HARMLESS_FIELD = re.compile(r"\s*(PAGE|NUMPAGES|SECTIONPAGES|DATE|TITLE|STYLEREF)\b")


def _look(
    size: float, shade: str, before: int, after: int, *, bold: bool = False, first: str = "", last: str = ""
) -> str:
    spacing = f'<w:spacing w:before="{before * 20}" w:after="{after * 20}"/>'
    run = f'{"<w:b/>" * bold}<w:color w:val="{shade}"/><w:sz w:val="{size * 2:.0f}"/>'
    return f"<w:pPr>{first}{spacing}{last}</w:pPr><w:rPr>{run}</w:rPr>"


def _bullet(level: int) -> str:
    listed = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="LIST"/></w:numPr>'
    return f'<w:pPr>{listed}<w:spacing w:after="80"/></w:pPr>'


_LINES = "".join(f'<w:{side} w:val="single" w:sz="4" w:color="{RULE}"/>' for side in ("bottom", "insideH"))
_MARGINS = "".join(f'<w:{side} w:w="90" w:type="dxa"/>' for side in ("left", "right"))
_STYLES = {
    "Title": _look(24, INK, 0, 6, bold=True),
    "heading 1": _look(14, ACCENT, 18, 6, bold=True, first="<w:keepNext/>", last='<w:outlineLvl w:val="0"/>'),
    "caption": _look(9, MUTED, 12, 4, first="<w:keepNext/>"),
    "List Bullet": _bullet(0),
    "List Bullet 2": _bullet(1),
    "Report Note": _look(9, MUTED, 0, 2),
    "Report Cell": _look(9, INK, 2, 2),
    "Bibliography": _look(9, INK, 0, 2, last='<w:ind w:left="567" w:hanging="567"/>'),
    "Report Table": f"<w:tblPr><w:tblBorders>{_LINES}</w:tblBorders><w:tblCellMar>{_MARGINS}</w:tblCellMar>"
    '</w:tblPr><w:tblStylePr w:type="firstRow"><w:rPr><w:b/></w:rPr>'
    f'<w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="{WASH}"/></w:tcPr></w:tblStylePr>',
}


def from_template(template: bytes) -> Any | None:
    """None if it is no plain Word document, such as one with macros under another name."""
    try:
        document = Document(BytesIO(template))
    except (BadZipFile, KeyError, ValueError, XMLSyntaxError):
        return None
    body = document.element.body
    body.get_or_add_sectPr()
    # A last section with no header or footer of its own shows that of the section before.
    for section in reversed(document.sections[:-1]):
        for link in section._sectPr.xpath("w:headerReference | w:footerReference"):
            if not any(
                (link.tag, link.get(qn("w:type"))) == (own.tag, own.get(qn("w:type"))) for own in body.sectPr
            ):
                body.sectPr.insert(0, link)
    body.clear_content()
    _drop(document.part, lambda kind, _external: kind not in _KEPT)
    _drop(document.part.package, lambda kind, _external: kind != "officeDocument")
    _remove(body.sectPr.xpath("w:printerSettings | w:footnotePr | w:endnotePr"))
    settings = document.settings.element
    _remove(settings.xpath("*[descendant-or-self::*/@r:id] | w:mailMerge | w:footnotePr | w:endnotePr"))
    _remove(settings.xpath("w:trackRevisions | w:documentProtection | w:updateFields"))
    for relation in document.part.rels.values():
        if relation.reltype in (RELATION.HEADER, RELATION.FOOTER, RELATION.SETTINGS, RELATION.NUMBERING):
            _make_inert(relation.target_part)
    return document


def house_document() -> Any:
    document = Document()
    _drop(document.part.package, lambda kind, _external: kind != "officeDocument")
    _drop(document.part, lambda kind, _external: kind not in _KEPT)
    _remove([style.element for style in document.styles if style.element.name_val in _STYLES])
    normal, page = document.styles["Normal"], document.sections[0]
    normal.font.name, normal.font.size = FONT, 133_350  # 10.5 points
    normal.element.rPr.rFonts.set(qn("w:eastAsia"), CHINESE_FONT)
    normal.paragraph_format.space_after, normal.paragraph_format.line_spacing = Cm(0.25), 1.1
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2.3)
    return document


def style_ids(document: Any) -> dict[str, str]:
    """By name, since ids differ with the language of the Word that saved it. Missing styles are added."""
    styles = document.styles.element
    own = {(style.name_val or "").lower(): style.styleId for style in styles.style_lst}
    ids, bullets = {}, str(_add_bullets(document))
    for name, look in _STYLES.items():
        ids[name] = own.get(name.lower()) or name.title().replace(" ", "")
        if name.lower() not in own:
            kind = "table" if name == "Report Table" else "paragraph"
            base = f'<w:basedOn w:val="{own["normal"]}"/>' if kind != "table" and "normal" in own else ""
            head = f'<w:style {nsdecls("w")} w:type="{kind}" w:styleId="{ids[name]}"><w:name w:val="{name}"/>'
            styles.append(parse_xml(f"{head}{base}<w:qFormat/>{look.replace('LIST', bullets)}</w:style>"))
    return ids


def _add_bullets(document: Any) -> int:
    if not any(relation.reltype == RELATION.NUMBERING for relation in document.part.rels.values()):
        document.part.relate_to(Document().part.numbering_part, RELATION.NUMBERING)
    numbering = document.part.numbering_part.element
    number = 1 + max(map(int, numbering.xpath("w:abstractNum/@w:abstractNumId")), default=0)
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:numFmt w:val="bullet"/><w:lvlText w:val="{sign}"/>'
        f'<w:pPr><w:ind w:left="{340 * (level + 1)}" w:hanging="280"/></w:pPr></w:lvl>'
        for level, sign in enumerate("•–")
    )
    shape = parse_xml(f'<w:abstractNum {nsdecls("w")} w:abstractNumId="{number}">{levels}</w:abstractNum>')
    numbering.insert(len(numbering.xpath("w:numPicBullet | w:abstractNum")), shape)
    return int(numbering.add_num(number).numId)


def _make_inert(part: Any) -> None:
    """Keep a letterhead's words, pictures and page numbers, and nothing that fetches or runs."""
    dropped = _drop(part, lambda kind, external: external or kind != "image")
    for element in part.element.xpath(".//*[@r:id or @r:embed or @r:link]"):
        if dropped.intersection(element.attrib.values()):
            if element.tag == qn("w:hyperlink"):
                element.attrib.clear()
            else:
                _remove([next(element.iterancestors(qn("w:r")), element)])
    for paragraph in part.element.xpath(".//w:p[.//w:instrText or .//w:fldSimple]"):
        pieces = paragraph.iter(qn("w:fldChar"), qn("w:instrText"), qn("w:fldSimple"))
        fields = "".join(each.text or f"\0{each.get(qn('w:instr'), '')}\0" for each in pieces).split("\0")
        if not all(_HARMLESS_FIELD.match(field) for field in fields if field.strip()):
            paragraph.clear_content()


def _drop(owner: Any, unwanted: Any) -> set[str]:
    dropped = {
        key for key, each in owner.rels.items() if unwanted(each.reltype.rsplit("/")[-1], each.is_external)
    }
    for key in dropped:
        del owner.rels[key]
    return dropped


def _remove(elements: list[Any]) -> None:
    for element in elements:
        if (parent := element.getparent()) is not None:
            parent.remove(element)
