"""The Timeline tab: each node's spans as bars on one axis, in which long idle stretches are shortened."""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate, pairwise

from django.utils.translation import gettext_lazy as _

from flownex.web.task.selection import Selection
from graphs.history.timeline import Kind, Lane, Span, timeline
from graphs.models import TaskGraph

LABELS: dict[Kind, object] = {
    "waiting": _("Waiting for a worker"),
    "model": _("Model"),
    "tool": _("Tools"),
    "work": _("Checks and other work"),
    "review": _("Waiting for a person"),
}
LONGEST_LULL = 0.15  # of the time in which any node was at work
THINNEST = 0.15  # per cent of the axis


@dataclass(frozen=True)
class Bar:
    kind: Kind
    x: str
    width: str


class Axis:
    """A day's wait for a reviewer would otherwise leave the work a hairline."""

    def __init__(self, spans: list[Span]) -> None:
        busy: list[list[datetime]] = []
        for span in sorted((span for span in spans if span.kind == "work"), key=lambda span: span.start):
            if busy and span.start <= busy[-1][1]:
                busy[-1][1] = max(busy[-1][1], span.end)
            else:
                busy.append([span.start, span.end])
        first, last = min(span.start for span in spans), max(span.end for span in spans)
        self._marks = [first, *(moment for pair in busy for moment in pair), last]
        lengths = [(end - start).total_seconds() for start, end in pairwise(self._marks)]
        longest = LONGEST_LULL * sum(lengths[1::2]) or 1
        drawn = [length if n % 2 else min(length, longest) for n, length in enumerate(lengths)]
        self.shortened = drawn != lengths
        self._places = [0.0, *accumulate(drawn)]

    def place(self, moment: datetime) -> float:
        """In per cent."""
        n = min(bisect_right(self._marks, moment), len(self._marks) - 1)
        (start, end), (left, right) = self._marks[n - 1 : n + 1], self._places[n - 1 : n + 1]
        share = (moment - start) / (end - start) if end > start else 0
        return 100 * (left + share * (right - left)) / (self._places[-1] or 1)


def timeline_tab(task: TaskGraph, at: Selection) -> dict[str, object]:
    lanes = timeline(task)
    if not lanes:
        return {}
    axis = Axis([span for lane in lanes for span in lane.spans])
    path = [lane for lane in lanes if lane.critical]
    return {
        "lanes": [(lane, _bars(lane, axis), _times([lane])) for lane in lanes],
        "totals": list(zip(_times(lanes), _times(path), strict=True)),
        "shortened": axis.shortened,
    }


def _times(lanes: list[Lane]) -> list[tuple[Kind, object, float]]:
    return [(kind, label, sum(lane.seconds(kind) for lane in lanes)) for kind, label in LABELS.items()]


def _bars(lane: Lane, axis: Axis) -> list[Bar]:
    """Calls come last, so they are drawn over their attempt. Those too close to tell apart make one bar."""
    runs: list[tuple[Kind, float, float]] = []
    for span in lane.spans:
        left, right = axis.place(span.start), axis.place(span.end)
        if runs and runs[-1][0] == span.kind and 0 <= left - runs[-1][2] < THINNEST:
            left = runs.pop()[1]
        runs.append((span.kind, left, right))
    return [Bar(kind, f"{left:.2f}%", f"{max(right - left, THINNEST):.2f}%") for kind, left, right in runs]
