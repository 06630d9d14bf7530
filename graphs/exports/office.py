"""What Word, PowerPoint and Excel files share: colours, text widths, native charts and the zip."""

import math
import re
import unicodedata
from datetime import UTC, datetime
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from pptx.chart.chart import Chart as NativeChart
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.opc.oxml import serialize_part_xml
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt
from xlsxwriter import Workbook

from graphs.exports.edition import as_table
from graphs.reports.blocks import Run, Table, shown
from graphs.reports.charts import Chart

INK, MUTED, ACCENT, RULE, WASH, WARNING = "1D2433", "5B6475", "24478F", "DDE1E8", "E9EFFB", "9A5200"
SERIES = ("2F5BB7", "D9822B", "2A9D8F", "8A5CB8")
FONT, CHINESE_FONT = "Arial", "Microsoft YaHei"
CHART_URI = "http://schemas.openxmlformats.org/drawingml/2006/chart"
LOCALES = {"en": "en-US", "zh": "zh-CN"}


def ems(text: str) -> float:
    """About how wide it is set, erring on the wide side."""
    if text.isascii():
        return 0.5 * len(text) + 0.22 * len(re.findall(r"[A-Zmw%@]", text))
    return sum(1 if unicodedata.east_asian_width(c) in "WF" else 0.68 if c.isupper() else 0.55 for c in text)


def glued(run: Run) -> str:
    """Its text. A marker gets a no-break space, so that it does not start a line."""
    return "\xa0" * (run.style == "marker") + run.text


def shares(table: Table) -> list[float]:
    """Of a table's width, for each column."""
    columns = zip(table.columns, *table.rows, strict=True)
    widths = [min(max(ems(shown(cell)) for cell in column), 24) + 3 for column in columns]
    return [width / sum(widths) for width in widths]


def new_workbook(file: BytesIO) -> Any:
    """One in which a string is only ever a string."""
    book = Workbook(file, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False})
    book.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})
    return book


def chart_xml(chart: Chart, *, points: int) -> bytes:
    """It is the same in Word as in PowerPoint. Its part must relate to `chart_workbook` as rId1."""
    data: Any = CategoryChartData(_number_format(chart))  # type: ignore[no-untyped-call]
    data.categories = [_short(label) or " " for label in chart.labels]
    for series in chart.series:
        data.add_series(_short(series.name), series.values)
    kind = XL_CHART_TYPE.LINE if chart.kind == "line" else XL_CHART_TYPE.BAR_CLUSTERED
    space: Any = parse_xml(data.xml_bytes(kind))
    _dress(NativeChart(space, None), chart, points=points)  # type: ignore[no-untyped-call]
    unframed = f"<c:spPr {nsdecls('c', 'a')}><a:noFill/><a:ln><a:noFill/></a:ln></c:spPr>"
    space.chart.addnext(parse_xml(unframed))
    space.get_or_add_externalData().rId = "rId1"
    return serialize_part_xml(space)


def chart_workbook(chart: Chart) -> bytes:
    """The library's own would make a formula of a label that starts with "="."""
    table, book = as_table(chart), new_workbook(file := BytesIO())
    sheet = book.add_worksheet()
    for row, cells in enumerate((table.columns, *table.rows)):
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                sheet.write_string(row, column, as_string(cell))
            else:
                sheet.write(row, column, cell)
    book.close()
    return file.getvalue()


def as_string(text: str) -> str:
    """XlsxWriter takes a string of one shape for its own XML."""
    return text + " " * (text.startswith("<r>") and text.endswith("</r>"))


def _dress(drawn: Any, chart: Chart, *, points: int) -> None:
    """Give a native chart the look of those on the page."""
    bars = chart.kind != "line"
    drawn.font.size, drawn.font.name, drawn.font.color.rgb = Pt(points), FONT, colour(MUTED)
    drawn.has_title, drawn.has_legend = False, True
    drawn.legend.position, drawn.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
    labels, values, plot = drawn.category_axis, drawn.value_axis, drawn.plots[0]
    labels.reverse_order, labels.tick_label_position = bars, XL_TICK_LABEL_POSITION.LOW
    labels.major_tick_mark = values.major_tick_mark = XL_TICK_MARK.NONE
    values.has_major_gridlines = values.visible = not bars
    if min(chart.values, default=0) >= 0:
        values.minimum_scale = 0
    plot.vary_by_categories = False
    if bars:
        plot.gap_width, plot.has_data_labels = 60, True
        plot.data_labels.show_value, plot.data_labels.number_format = True, _number_format(chart)
    else:
        values.major_gridlines.format.line.color.rgb = colour(RULE)
        values.format.line.fill.background()
        values.tick_labels.number_format = _number_format(chart)
        skip = labels._element.makeelement(qn("c:tickLblSkip"), val=str(math.ceil(len(chart.labels) / 8)))
        labels._element.find(qn("c:noMultiLvlLbl")).addprevious(skip)
    for number, series in enumerate(plot.series):
        own = colour(SERIES[number % len(SERIES)])
        if bars:
            series.format.fill.solid()
            series.format.fill.fore_color.rgb, series.invert_if_negative = own, False
        else:
            series.format.line.color.rgb, series.format.line.width, series.smooth = own, Pt(2), False


def colour(digits: str) -> RGBColor:
    return RGBColor(*bytes.fromhex(digits))  # type: ignore[no-untyped-call]


def packed(document: Any) -> bytes:
    """Without the clock's time in it, so that the same report gives the same bytes."""
    document.save(timed := BytesIO())
    with ZipFile(timed) as old, ZipFile(file := BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(ZipInfo(name), old.read(name), ZIP_DEFLATED)
    return file.getvalue()


def _number_format(chart: Chart) -> str:
    largest = max(map(abs, chart.values), default=0)
    whole = all(value == round(value) for value in chart.values)
    return "#,##0" if largest >= 1_000 else "General" if whole or largest < 1 else "0.00"


def _short(label: str) -> str:
    return label if len(label := shown(label)) <= 60 else label[:59] + "…"
