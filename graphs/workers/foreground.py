"""Run one task in this process from start to finish, with no person to ask."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db.models.functions import Now

from graphs.control import cancel_task, skip_node
from graphs.models import TaskGraph, TaskNode
from graphs.scheduler import queue
from graphs.states import NODE_STUCK, PauseReason, TaskStatus
from graphs.workers.worker import Worker
from tenants.refusal import Refusal

TICK_SECONDS = 0.1
MOST_OUTAGES = 3


def run_in_foreground(
    task: TaskGraph, *, watch: Callable[[TaskGraph], None] = lambda task: None
) -> TaskGraph:
    """Returns the task once it has ended, awaits review, or is paused for what waiting will not cure."""
    rows = TaskGraph.objects.filter(pk=task.pk)
    worker = Worker(task_id=task.pk)
    renewed = 0.0
    worker.start()
    try:
        while True:
            if time.monotonic() - renewed > settings.FLOWNEX_LEASE_SECONDS / 4:
                rows.update(reserved_until=Now() + timedelta(seconds=settings.FLOWNEX_LEASE_SECONDS))
                renewed = time.monotonic()
            task = rows.get()
            watch(task)
            if _stopped(task) and not _skip_what_needs_a_person(task):
                return task
            worker.pool.wake(sum(queued.ready for queued in queue(task_id=task.pk)))
            time.sleep(TICK_SECONDS)
    except KeyboardInterrupt:
        with suppress(Refusal):
            cancel_task(task=task, actor=None)
        raise
    finally:
        worker.stop()
        rows.update(reserved_until=None)


def _stopped(task: TaskGraph) -> bool:
    if task.status == TaskStatus.PAUSED:
        return not task.resume_at or task.pause_reason == PauseReason.DISK or task.outages >= MOST_OUTAGES
    return task.ended or task.status == TaskStatus.AWAITING_REVIEW


def _skip_what_needs_a_person(task: TaskGraph) -> bool:
    if task.pause_reason != PauseReason.PERSON:
        return False
    nodes = list(TaskNode.objects.filter(task=task, status__in=NODE_STUCK, critical=False))
    for node in nodes:
        with suppress(Refusal):  # someone may have dealt with it in the browser
            skip_node(node=node, actor=None)
    return bool(nodes)
