"""An empty PowerPoint deck in FlowNex's look."""

import re
from typing import Any

from pptx import Presentation
from pptx.enum.text import MSO_ANCHOR
from pptx.opc.constants import RELATIONSHIP_TYPE as RELATION
from pptx.util import Pt

from graphs.exports import office
from graphs.exports.slides import HEIGHT, WIDTH

LEFT, TOP = 50, 105  # points
COVER, POINTS = 0, 1  # layouts of the library's own template


def blank_deck() -> Any:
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
    return deck


def _place(shape: Any, *box: float) -> None:
    shape.left, shape.top, shape.width, shape.height = map(Pt, box)
