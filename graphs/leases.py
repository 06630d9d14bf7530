"""A worker's hold on a node. Whatever an attempt writes goes through `fenced`."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import QuerySet

from agents.failures import Interrupted, TimedOut
from agents.models import Profile
from graphs.changes import Change, changing
from graphs.models import Attempt, TaskGraph, TaskNode
from graphs.states import NODE_LEASED
from tenants import sql


@dataclass(eq=False, kw_only=True)
class Lease:
    """The rows are as they stood when the node was claimed."""

    task: TaskGraph
    node: TaskNode
    attempt: Attempt
    profile: Profile
    upstream: list[TaskNode]  # the nodes whose outputs it is handed
    sources: dict[UUID, str]  # the document versions that it may read, with their use
    successors: list[str]  # the keys of the nodes that it hands over to
    renewed: float = field(default_factory=time.monotonic)
    lost: threading.Event = field(default_factory=threading.Event)
    _deadlines: tuple[tuple[float, str], ...] = ()

    def check(self) -> None:
        if self.lost.is_set():
            raise Interrupted
        if overdue := self.overdue():
            raise overdue

    def check_held(self) -> None:
        """Ask the database, as the heartbeat may have yet to notice."""
        if not _holds(self.node.pk, self.attempt.fence).first():
            raise Interrupted

    def overdue(self) -> TimedOut | None:
        return next((TimedOut(message) for at, message in self._deadlines if time.monotonic() > at), None)

    @contextmanager
    def within(self, seconds: float, who: str) -> Iterator[None]:
        """Set a deadline. The heartbeat enforces it even on a thread that never calls `check`."""
        outer = self._deadlines
        self._deadlines = (
            *outer,
            (time.monotonic() + seconds, f"{who} passed its deadline of {seconds:g} s."),
        )
        try:
            yield
        finally:
            self._deadlines = outer

    @contextmanager
    def fenced(self) -> Iterator[tuple[Change, TaskNode]]:
        """A change to the task, and the node as it is now, provided that this is still its attempt."""
        with ExitStack() as stack:
            try:
                change = stack.enter_context(changing(self.task.pk))
            except TaskGraph.DoesNotExist:  # it was cancelled, and then deleted
                raise Interrupted from None
            node = _held(self.node.pk, self.attempt.fence).first()
            if node is None:
                raise Interrupted
            yield change, node


def end_attempt(change: Change, node: TaskNode, ending: Attempt.Ending, problem: str = "") -> None:
    end = {"ending": ending, "problem": problem, "finished_at": change.now}
    sql.update(Attempt, end, expected=False, node_id=node.pk, fence=node.fence, ending="")


@sql.prepared
def _held(node_id: UUID, fence: int) -> QuerySet[TaskNode]:
    return TaskNode.objects.filter(pk=node_id, fence=fence, status__in=NODE_LEASED)


@sql.prepared
def _holds(node_id: UUID, fence: int) -> QuerySet[TaskNode, tuple[int]]:
    return TaskNode.objects.filter(pk=node_id, fence=fence, status__in=NODE_LEASED).values_list("fence")
