"""Draw a chart as SVG. The page's style sheet gives the colours."""

import math
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from graphs.reports.charts import Chart, figure

# Narrow enough for a phone to show all of it: a chart cut off at the side misleads.
WIDTH, PLOT_HEIGHT, LEGEND_ROW, BAR, GAP = 480, 150, 18, 14, 10
CHARACTER = 7.4  # the width of a narrow one


@dataclass(frozen=True)
class _Scale:
    """From zero, or from below it, to a round number."""

    ticks: list[float]
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)


def to_svg(chart: Chart) -> str:
    top = LEGEND_ROW * math.ceil(len(chart.series) / 2) + 12
    rows = len(chart.labels) * (BAR * len(chart.series) + GAP)
    height = top + (PLOT_HEIGHT + 26 if chart.kind == "line" else rows)
    shapes = [*_legend(chart), *(_lines if chart.kind == "line" else _bars)(chart, top)]
    label = escape(chart.caption)
    svg = f'<svg viewBox="0 0 {WIDTH} {height}" role="img" aria-label="{label}">{"".join(shapes)}</svg>'
    return f'<figure class="chart">{svg}</figure>'


def _legend(chart: Chart) -> Iterator[str]:
    room = WIDTH / min(len(chart.series), 2) - 24
    for number, series in enumerate(chart.series):
        x, y = number % 2 * WIDTH // 2, number // 2 * LEGEND_ROW + 4
        size = f'x="{x}" y="{y}" width="10" height="10"'
        yield f'<rect class="series-{number}" fill="currentColor" {size} rx="2"/>'
        yield _text(series.name, x + 16, y + 9, room=room)


def _bars(chart: Chart, top: float) -> Iterator[str]:
    """Sideways, so that long labels can be read and each bar can carry its figure."""
    left = min(max(map(_width, chart.labels)), WIDTH * 0.45) + 10
    room = max(_width(figure(value)) for value in chart.values) + 8
    scale = _Scale([min(0, *chart.values), max(0, *chart.values) or 1e-9], left, WIDTH - room)
    band, zero = BAR * len(chart.series) + GAP, scale(0)
    for row, label in enumerate(chart.labels):
        yield _text(label, left - 8, top + row * band + (band - GAP) / 2 + 4, anchor="end", room=left - 10)
        for number, series in enumerate(chart.series):
            if (value := series.values[row]) is not None:
                y, (x, end) = top + row * band + number * BAR, sorted((zero, scale(value)))
                size = f'x="{x}" y="{y}" width="{max(end - x, 1):.1f}" height="{BAR - 2}"'
                yield f'<rect class="series-{number}" fill="currentColor" {size} rx="2"/>'
                yield _text(figure(value), end + 5, y + BAR - 4)
    yield f'<path class="zero" d="M{zero} {top - 4}v{len(chart.labels) * band - GAP + 6}"/>'


def _lines(chart: Chart, top: float) -> Iterator[str]:
    scale = _Scale(_ticks(chart.values), top + PLOT_HEIGHT, top)
    left = max(_width(figure(tick)) for tick in scale.ticks) + 10
    step = (WIDTH - left) / len(chart.labels)
    for tick in scale.ticks:
        yield f'<path class="{"rule" if tick else "zero"}" d="M{left:.1f} {scale(tick)}H{WIDTH}"/>'
        yield _text(figure(tick), left - 8, scale(tick) + 4, anchor="end")
    every = math.ceil((min(max(map(_width, chart.labels)), 120) + 14) / step)
    for place in range(every // 2, len(chart.labels), every):
        x = left + (place + 0.5) * step
        yield _text(chart.labels[place], x, top + PLOT_HEIGHT + 18, anchor="middle", room=120)
    for number, series in enumerate(chart.series):
        path, dots, pen = "", "", "M"
        for place, value in enumerate(series.values):
            if value is not None:
                x, y = round(left + (place + 0.5) * step, 1), scale(value)
                path += f"{pen}{x} {y}"
                tip = escape(f"{chart.labels[place]}: {figure(value)}")
                dots += f'<circle cx="{x}" cy="{y}" r="3" fill="currentColor"><title>{tip}</title></circle>'
            pen = "M" if value is None else "L"  # a missing value is a gap, not a straight line
        line = f'<path d="{path}" fill="none" stroke="currentColor" stroke-width="2"/>'
        yield f'<g class="series-{number}">{line}{dots}</g>'


def _ticks(values: list[float]) -> list[float]:
    low, high = min(0, *values), max(0, *values)
    rough = (high - low) / 4 or 1
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    first = math.floor(low / step)
    return [step * n for n in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _text(text: str, x: float, y: float, *, anchor: str = "start", room: float = WIDTH) -> str:
    shown = text[:100]
    while _width(shown) > room + 0.5 and len(shown) > 2:
        shown = shown[:-2] + "…"
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(shown)}</text>'


def _width(text: str) -> float:
    return sum(CHARACTER * (1.85 if unicodedata.east_asian_width(c) in "WF" else 1) for c in text)
