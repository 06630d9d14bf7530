"""What was used on each of the last days, as bars for a server-drawn chart."""

from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil

from django.db.models import QuerySet, Sum
from django.utils import timezone

from flownex.web.amounts import MEASURES
from graphs.models import DailySpend

DAYS = 30
STEP, HEIGHT = 10, 100  # in the drawing's own units


@dataclass(frozen=True)
class Bar:
    day: date
    amount: str
    x: int
    height: int

    @property
    def y(self) -> int:
        return HEIGHT - self.height


@dataclass(frozen=True)
class Chart:
    label: str
    total: str
    peak: str
    bars: list[Bar]


def usage_charts(spend: QuerySet[DailySpend]) -> list[Chart]:
    """One for each measure of which any was used."""
    today = timezone.now().date()
    days = [today - timedelta(days=back) for back in reversed(range(DAYS))]
    sums = {f"all_{name}": Sum(name) for name in MEASURES}
    rows = {row["day"]: row for row in spend.filter(day__gte=days[0]).values("day").annotate(**sums)}
    charts = []
    for name, (label, show) in MEASURES.items():
        amounts = {day: rows[day][f"all_{name}"] if day in rows else 0 for day in days}
        if peak := max(amounts.values()):
            bars = [
                Bar(day, show(amount), x=place * STEP, height=ceil(HEIGHT * (amount / peak)))
                for place, (day, amount) in enumerate(amounts.items())
            ]
            charts.append(Chart(label, show(sum(amounts.values())), show(peak), bars))
    return charts
