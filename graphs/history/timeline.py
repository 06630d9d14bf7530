"""Where a task's time went: each node's waiting, model, tool and review time, and the critical path."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal
from uuid import UUID

from django.utils import timezone

from graphs.models import Step, TaskGraph, TaskNode
from graphs.states import NodeStatus

Kind = Literal["waiting", "model", "tool", "review", "work"]  # work is the rest of an attempt
_KINDS: dict[str, Kind] = {
    NodeStatus.READY: "waiting",
    NodeStatus.RUNNING: "work",
    NodeStatus.VERIFYING: "work",
    NodeStatus.AWAITING_REVIEW: "review",
    NodeStatus.AWAITING_DECISION: "review",
    NodeStatus.FAILED: "review",  # it waits for a person's help
}
_MOVES = ("node_status", "dispatch", "worker_start", "worker_output", "verification_pass")


@dataclass(frozen=True)
class Span:
    kind: Kind
    start: datetime
    end: datetime

    @property
    def seconds(self) -> float:
        return (self.end - self.start).total_seconds()


@dataclass
class Lane:
    node: TaskNode
    spans: list[Span] = field(default_factory=list)  # a call lies within a span of work
    critical: bool = False

    def seconds(self, kind: Kind) -> float:
        own = sum(span.seconds for span in self.spans if span.kind == kind)
        return max(own - self.seconds("model") - self.seconds("tool"), 0) if kind == "work" else own


def timeline(task: TaskGraph) -> list[Lane]:
    """The nodes that have taken any time, in the graph's order."""
    lanes = {node.pk: Lane(node) for node in task.nodes.only("task", "key", "role", "title", "status")}
    began: dict[UUID, tuple[Kind | None, datetime]] = {}
    events = task.events().filter(node_id__in=lanes)
    moves = events.filter(type__in=_MOVES) | events.filter(type__startswith="node_")
    for node, time, body in moves.values_list("node_id", "time", "body"):
        if node and (status := json.loads(body)["data"].get("status")):
            kind, since = began.get(node, (None, time))
            if kind != _KINDS.get(status):
                lanes[node].spans += [Span(kind, since, time)] if kind else []
                began[node] = _KINDS.get(status), time
    now = task.finished_at or timezone.now()
    for node, (kind, since) in began.items():
        lanes[node].spans += [Span(kind, since, max(since, now))] if kind else []
    steps = Step.objects.filter(node__in=lanes).values_list("node", "kind", "started_at", "finished_at")
    for node, called, start, end in steps:
        lanes[node].spans.append(Span("model" if called == "model" else "tool", start, end))
    busy = {pk: lane for pk, lane in lanes.items() if lane.spans}
    _mark_critical_path(task, busy)
    return list(busy.values())


def _mark_critical_path(task: TaskGraph, lanes: dict[UUID, Lane]) -> None:
    """From the end of the graph backwards, each time through the input that was done last."""
    inputs: dict[UUID, list[UUID]] = defaultdict(list)
    for source, target in task.edges.values_list("source", "target"):
        inputs[target] += [source] if source in lanes else []
    feeding = {source for target, sources in inputs.items() if target in lanes for source in sources}
    choices = [pk for pk in lanes if pk not in feeding]
    while choices:
        last = max(choices, key=lambda pk: max(span.end for span in lanes[pk].spans))
        lanes[last].critical = True
        choices = inputs[last]
