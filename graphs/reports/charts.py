"""A report's charts. Each is the stored result of a verified claim's query, and nothing else."""

from dataclasses import dataclass
from uuid import UUID

from graphs.models import Citation, Report


@dataclass(frozen=True)
class Series:
    name: str
    values: tuple[float | None, ...]


@dataclass(frozen=True)
class Chart:
    kind: str  # bar or line
    caption: str
    axis: str  # what the labels are
    labels: tuple[str, ...]
    series: tuple[Series, ...]

    @property
    def values(self) -> list[float]:
        return [value for series in self.series for value in series.values if value is not None]


def charts_of(report: Report) -> dict[UUID, Chart]:
    """By the sentence that each follows: its caption if that is used, or else the first to rest on it."""
    citations = Citation.objects.filter(
        claim__sentences__section__report=report, claim__chart__gt="", position=0
    )
    rows = citations.order_by(
        "claim__sentences__section__position", "claim__sentences__position"
    ).values_list(
        "claim", "claim__sentences", "claim__sentences__text", "claim__chart", "claim__text", "result"
    )
    drawn: dict[UUID, tuple[UUID, Chart]] = {}
    for claim, sentence, _text, kind, caption, result in sorted(rows, key=lambda row: row[2] != row[4]):
        assert result
        (axis, *names), (labels, *columns) = result["columns"], zip(*result["rows"], strict=True)
        series = tuple(map(Series, names, columns))
        chart = Chart(
            kind, caption, axis, tuple("" if label is None else str(label) for label in labels), series
        )
        drawn.setdefault(claim, (sentence, chart))
    return dict(drawn.values())


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1_000 else f"{value:.4g}"
