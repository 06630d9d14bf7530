"""PPTX: each slide's title, shapes, tables, charts and speaker's notes."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from lxml import etree
from pptx import Presentation
from pptx.slide import Slide

from knowledge.content import Limits, Reading, Unreadable
from knowledge.readers import drawings
from knowledge.readers.grids import assemble, table_rows
from knowledge.readers.paragraphs import BULLET, Paragraph, tidy

_RELATIONSHIP = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_TITLES = ("title", "ctrTitle")
_FURNITURE = ("sldNum", "ftr", "hdr", "dt")


def read(path: Path, *, name: str, folder: Path, limits: Limits) -> Reading:
    try:
        slides = list(Presentation(str(path)).slides)
    except (KeyError, ValueError, zipfile.BadZipFile, etree.XMLSyntaxError) as error:
        raise Unreadable("The file is corrupt, or is not a PowerPoint presentation.") from error
    if len(slides) > limits.pages:
        raise Unreadable(f"The file has {len(slides):,} slides, more than the limit of {limits.pages:,}.")
    paragraphs = []
    for number, slide in enumerate(slides, 1):
        for paragraph in _slide(slide):
            paragraph.places = [(0, number)]
            paragraphs.append(paragraph)
    return assemble(paragraphs, "slide", folder=folder, limits=limits)


def _slide(slide: Slide) -> Iterator[Paragraph]:
    shapes = _shapes(slide.element)
    titles = [shape for shape in shapes if _role(shape) in _TITLES]
    yield Paragraph(" ".join(line for title in titles for line in drawings.lines(title)), level=1)
    for shape in shapes:
        if shape not in titles:
            yield from _shape(shape, slide)
    if slide.has_notes_slide:
        for shape in _shapes(slide.notes_slide.element):
            yield from map(Paragraph, drawings.lines(shape))


def _shapes(root: etree._Element) -> list[etree._Element]:
    """Walking the XML reaches into groups, and past the kinds of shape on which python-pptx raises."""
    etree.strip_elements(root, "{*}Fallback")
    shapes = root.iter("{*}sp", "{*}graphicFrame", "{*}pic")
    return [shape for shape in shapes if _role(shape) not in _FURNITURE]


def _role(shape: etree._Element) -> str:
    placeholder = shape.find("*/{*}nvPr/{*}ph")
    return "" if placeholder is None else str(placeholder.get("type", "body"))


def _shape(shape: etree._Element, slide: Slide) -> Iterator[Paragraph]:
    if (table := shape.find(".//{*}tbl")) is not None:
        yield from table_rows(_grid(table))
    elif (chart := shape.find(".//{*}graphicData/{*}chart")) is not None:
        yield from drawings.chart(_related(slide, chart.get(f"{_RELATIONSHIP}id")))
    elif (diagram := shape.find(".//{*}relIds")) is not None:
        yield from map(Paragraph, drawings.lines(_related(slide, diagram.get(f"{_RELATIONSHIP}dm"))))
    elif (picture := shape.find("{*}nvPicPr/{*}cNvPr")) is not None:
        yield Paragraph(tidy(picture.get("descr", "")), "other")
    else:
        for line in drawings.lines(shape):
            bullet = BULLET.match(line)
            yield Paragraph(
                line[bullet.end() :] if bullet else line, listed=bool(bullet) or _role(shape) == "body"
            )


def _related(slide: Slide, relationship: str) -> etree._Element:
    return drawings.parse(slide.part.related_part(relationship).blob)


def _grid(table: etree._Element) -> list[list[str]]:
    grid: list[list[str]] = []
    for row in table.iter("{*}tr"):
        above = dict(enumerate(grid[-1])) if grid else {}
        grid.append(
            [
                above.get(column, "")
                if cell.get("vMerge") in ("1", "true")
                else " ".join(drawings.lines(cell))
                for column, cell in enumerate(row.iter("{*}tc"))
            ]
        )
    return grid
