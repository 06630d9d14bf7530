"""What Word, PowerPoint and Excel files share: colours, text widths, native charts and the zip."""

import math
import re
import unicodedata
from datetime import UTC, datetime
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.oxml.ns import qn
from pptx.util import Pt
from xlsxwriter import Workbook

from graphs.exports.edition import as_table
from graphs.reports.blocks import Run, Table, shown
from graphs.reports.charts import Chart

INK, MUTED, ACCENT, RULE, WASH, WARNING = "1D2433", "5B6475", "24478F", "DDE1E8", "E9EFFB", "9A5200"
SERIES = ("2F5BB7", "D9822B", "2A9D8F", "8A5CB8")
FONT, CHINESE_FONT = "Arial", "Microsoft YaHei"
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


class ChartData(CategoryChartData):
    """The library's own workbook would make a formula of a label that starts with "="."""

    def __init__(self, chart: Chart) -> None:
        super().__init__(_number_format(chart))  # type: ignore[no-untyped-call]
        self.table = as_table(chart)
        self.kind = XL_CHART_TYPE.LINE if chart.kind == "line" else XL_CHART_TYPE.BAR_CLUSTERED
        self.categories = [_short(label) or " " for label in chart.labels]
        for series in chart.series:
            self.add_series(_short(series.name), series.values)  # type: ignore[no-untyped-call]

    @property
    def xlsx_blob(self) -> bytes:
        book = new_workbook(file := BytesIO())
        sheet = book.add_worksheet()
        for row, cells in enumerate((self.table.columns, *self.table.rows)):
            for column, cell in enumerate(cells):
                (sheet.write_string if isinstance(cell, str) else sheet.write)(row, column, cell)
        book.close()
        return file.getvalue()


def dress(drawn: Any, chart: Chart, *, points: int) -> None:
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
    return RGBColor.from_string(digits)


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
