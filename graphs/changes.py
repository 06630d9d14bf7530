"""One transaction on a task: its state changes, their events, and the messages that follow the commit."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils.module_loading import import_string

from audit import log
from graphs.inbox.notices import note_events
from graphs.models import HelpRequest, TaskGraph, TaskNode
from graphs.review.approvals import writer_to_hold
from graphs.states import (
    NODE_LEASED,
    NODE_MOVES,
    NODE_STUCK,
    TASK_ACTIVE,
    TASK_ENDED,
    TASK_MOVES,
    NodeStatus,
    PauseReason,
    TaskStatus,
    check_move,
    status_from_nodes,
)
from graphs.workers.roster import live_workers
from tenants import sql

# These can change a finished task's report with no node moving.
_REWORDINGS = ("report_written", "source_purged")
_RESULTS = ("task_status", *_REWORDINGS)


class Change:
    """Made by `changing`, which holds the lock on the task's row."""

    def __init__(self, task: TaskGraph, now: datetime, waited: timedelta) -> None:
        self.task = task
        self.now = now  # by the database's clock, when it asked for the lock
        self.waited = waited  # for the lock
        self.to_wake = 0  # workers, once this has committed
        self._entries: list[log.Entry] = []
        self._task_fields = {"event_count", "event_head"}
        self._moved: dict[UUID, NodeStatus] = {}
        self._reopened = False

    def record(
        self,
        type: str,
        summary: str,
        *,
        node: TaskNode | None = None,
        agent: str = "scheduler",
        inputs: Sequence[str] = (),
        data: Mapping[str, object] | None = None,
    ) -> None:
        node_id = node.pk if node else None
        entry = log.Entry(
            type=type, summary=summary, agent=agent, node_id=node_id, inputs=inputs, data=data or {}
        )
        self._entries.append(entry)

    def note_claims(self, verdicts: Mapping[UUID, str | None], *, node: TaskNode | None = None) -> None:
        """For the replay: each claim that was added, has a new verdict, or was withdrawn (None)."""
        if verdicts:
            summary = ", ".join(
                f"{n} {word or 'withdrawn'}" for word, n in Counter(verdicts.values()).items()
            )
            data = {"claims": {str(pk): verdict for pk, verdict in verdicts.items()}}
            self.record("claims_changed", summary, node=node, agent="ledger", data=data)

    def move_node(
        self,
        node: TaskNode,
        status: NodeStatus,
        *,
        event: str = "node_status",
        summary: str = "",
        agent: str = "scheduler",
        inputs: Sequence[str] = (),
        data: Mapping[str, object] | None = None,
        **fields: Any,
    ) -> None:
        """Make a legal move, set `fields` with it, and record it as one event."""
        check_move(NODE_MOVES, node.status, status)
        fields["status"] = status
        if status not in NODE_LEASED:
            fields["lease_until"] = None
        # This misses, and so raises, if the node was read outside its task's lock.
        sql.update(TaskNode, fields, id=node.pk, status=node.status, fence=node.fence)
        for name, value in fields.items():
            setattr(node, name, value)
        if status == NodeStatus.READY:
            event = "dispatch"
            self.to_wake += not node.ready_at  # the sweeper wakes a worker once a back-off is over
        elif status == NodeStatus.RUNNING:
            self.to_wake -= 1
        data = {"status": status, **(data or {})}
        self.record(event, summary or node.title, node=node, agent=agent, inputs=inputs, data=data)
        self._moved[node.pk] = status

    def move_task(
        self,
        status: TaskStatus,
        *,
        problem: str = "",
        reason: str = "",
        resume_at: datetime | None = None,
        agent: str = "scheduler",
    ) -> None:
        check_move(TASK_MOVES, self.task.status, status)
        if self.task.status == TaskStatus.PAUSED:
            HelpRequest.objects.filter(task=self.task, node=None, closed_at=None).update(closed_at=self.now)
        if self.task.status in TASK_ENDED and status not in TASK_ENDED:
            self.set(reopened_at=self.now)
        finished_at = self.now if status in TASK_ENDED else None
        self.set(
            status=status, problem=problem, pause_reason=reason, resume_at=resume_at, finished_at=finished_at
        )
        summary = (
            problem if problem and reason not in ("", PauseReason.PERSON) else status
        )  # a node's problem may quote
        self.record("task_status", summary, agent=agent, data={"status": status, "reason": reason})

    def reopen(self, *, agent: str = "scheduler") -> None:
        """Let a paused or ended task run again."""
        if self.task.status not in TASK_ACTIVE:
            self.move_task(TaskStatus.DISPATCHED if self.task.planned else TaskStatus.PENDING, agent=agent)
            self.to_wake = TaskNode.objects.filter(task=self.task, status=NodeStatus.READY).count()
            self._reopened = True

    def set(self, **fields: Any) -> None:
        for name, value in fields.items():
            setattr(self.task, name, value)
        self._task_fields.update(fields)

    def _settle(self) -> None:
        """A running task's state follows from its nodes'."""
        task = self.task
        if task.status == TaskStatus.COMPLETED and any(entry.type in _REWORDINGS for entry in self._entries):
            self._hold_report()
        if not (self._moved or self._reopened) or task.status in TASK_ENDED:
            return
        # One node that is ready or running decides it, whatever the others are.
        present: set[str] = {s for s in self._moved.values() if s in (NodeStatus.READY, NodeStatus.RUNNING)}
        present = present or {status for (status,) in _statuses(task.pk)}
        status = status_from_nodes(present, planned=task.planned)
        if status == TaskStatus.COMPLETED and task.hold_plan:  # only the Planner has run
            if task.status == TaskStatus.PAUSED:
                self.move_task(TaskStatus.PENDING)
            self.move_task(TaskStatus.PAUSED, reason=PauseReason.PLAN)
            return
        if status == TaskStatus.COMPLETED and self._hold_report():
            return
        if status == task.status or (task.status == TaskStatus.PAUSED and status != TaskStatus.COMPLETED):
            return
        if status != TaskStatus.FAILED:
            self.move_task(status)
            return
        stuck = TaskNode.objects.filter(task=task, status__in=NODE_STUCK).earliest("position")
        problem = f"{stuck.title}: {stuck.problem}"
        if HelpRequest.objects.filter(task=task, closed_at=None).exists():
            self.move_task(TaskStatus.PAUSED, problem=problem, reason=PauseReason.PERSON)
        else:
            self.move_task(TaskStatus.FAILED, problem=problem)

    def _hold_report(self) -> bool:
        """With every node done, a report that lacks the approval it needs waits on its Synthesizer."""
        writer = writer_to_hold(self.task)
        if not (writer and writer.status == NodeStatus.COMPLETED):
            return False
        self.move_node(writer, NodeStatus.AWAITING_REVIEW, event="review_requested")
        if self.task.status != TaskStatus.AWAITING_REVIEW:
            self.move_task(TaskStatus.AWAITING_REVIEW)
        return True

    def _save(self) -> None:
        self._settle()
        task = self.task
        if task.status == TaskStatus.COMPLETED and any(entry.type in _RESULTS for entry in self._entries):
            import_string("graphs.files.keeping.keep_results")(self)  # which imports this module
        if self._entries:
            sql.insert(log.seal(task, self._entries, tenant_id=task.tenant_id, task_id=task.pk))
            sql.update(
                TaskGraph, {name: getattr(task, name) for name in sorted(self._task_fields)}, id=task.pk
            )
            note_events(task, self._entries, now=self.now)
            transaction.on_commit(self._announce, robust=True)

    def _announce(self) -> None:
        task = self.task
        reserved = task.reserved_until and task.reserved_until > self.now
        if self.to_wake > 0 and task.status in TASK_ACTIVE and not reserved:
            wake_workers(self.to_wake)
        import_string(settings.FLOWNEX_NOTIFY)(tenant_id=task.tenant_id, task_id=task.pk)


class Busy(Exception):
    """Another transaction holds the task."""


@contextmanager
def changing(task_id: UUID, *, wait: bool = True) -> Iterator[Change]:
    with transaction.atomic(), sql.batch():
        asked = time.monotonic()
        task = _lock(task_id, wait).first()
        if not task:
            raise TaskGraph.DoesNotExist if wait else Busy
        change = Change(task, vars(task)["now"], timedelta(seconds=time.monotonic() - asked))
        yield change
        change._save()


def wake_workers(count: int) -> None:
    if count > max(settings.FLOWNEX_WORKERS, 1):
        # A woken thread works until nothing is ready, so more messages than threads would be wasted.
        count = min(count, max(sum(worker.threads for worker in live_workers()), settings.FLOWNEX_WORKERS))
    import_string(settings.FLOWNEX_DISPATCH)(count)


@sql.prepared
def _lock(task_id: UUID, wait: bool) -> QuerySet[TaskGraph]:
    tasks = TaskGraph.objects.select_for_update(no_key=True, skip_locked=not wait)
    return tasks.filter(pk=task_id).annotate(now=Now())


@sql.prepared
def _statuses(task_id: UUID) -> QuerySet[TaskNode, tuple[str]]:
    return TaskNode.objects.filter(task_id=task_id).order_by().values_list("status").distinct()
