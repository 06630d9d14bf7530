"""Text and chart data in DrawingML, the XML in which Word and PowerPoint keep shapes and charts."""

from collections.abc import Iterator

from lxml import etree

from knowledge.readers.grids import table_rows
from knowledge.readers.paragraphs import Paragraph, tidy


def parse(xml: bytes) -> etree._Element:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False))


def lines(element: etree._Element) -> list[str]:
    """The text of each paragraph under `element`."""
    runs = (paragraph.iter("{*}t", "{*}br", "{*}tab") for paragraph in element.iter("{*}p"))
    return [text for run in runs if (text := tidy("".join(part.text or " " for part in run)))]


def chart(root: etree._Element) -> Iterator[Paragraph]:
    """A chart's titles, and the values that it caches, as a table with a column for each series."""
    for title in root.iter("{*}title"):
        yield Paragraph(" ".join(lines(title)), "other")
    header = ["Category"]
    rows: dict[tuple[int, str], dict[int, str]] = {}
    for column, series in enumerate(root.iter("{*}ser")):
        header.append(tidy(series.findtext("{*}tx//{*}v") or f"Series {column + 1}"))
        categories = _points(series, "cat") or _points(series, "xVal")
        for index, value in (_points(series, "val") or _points(series, "yVal")).items():
            rows.setdefault((index, categories.get(index, str(index + 1))), {})[column] = _shortest(value)
    body = [
        [key[1], *(rows[key].get(column, "") for column in range(len(header) - 1))] for key in sorted(rows)
    ]
    if body:
        yield from table_rows([header, *body])


def _points(series: etree._Element, axis: str) -> dict[int, str]:
    points: dict[int, str] = {}
    for point in series.iterfind(f"{{*}}{axis}//{{*}}pt"):
        index = int(point.get("idx", 0))
        points[index] = tidy(
            f"{point.findtext('{*}v', '')} {points.get(index, '')}"
        )  # outer levels come later
    return points


def _shortest(value: str) -> str:
    """Office caches 4.4 as 4.4000000000000004."""
    try:
        return f"{float(value):.15g}"
    except ValueError:
        return value
