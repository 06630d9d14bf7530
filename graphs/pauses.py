"""Pause a task whose work cannot go on for now. No rung of any ladder is spent."""

from datetime import timedelta

from django.conf import settings

from agents.failures import ModelDown, Suspended
from graphs.leases import Lease, end_attempt
from graphs.models import Attempt
from graphs.states import NodeStatus, PauseReason, TaskStatus

LONGEST_WAIT = 60


def suspend(lease: Lease, cause: Suspended) -> None:
    with lease.fenced() as (change, node):
        task = change.task
        end_attempt(change, node, Attempt.Ending.SUSPENDED, str(cause))
        change.move_node(node, NodeStatus.READY)
        if task.status == TaskStatus.PAUSED:
            return
        if isinstance(cause, ModelDown):
            wait = min(settings.FLOWNEX_BACKOFF_SECONDS * 2 ** min(task.outages, 10), LONGEST_WAIT)
            resume_at = change.now + timedelta(seconds=max(wait, min(cause.retry_after, 3_600)))
            change.set(outages=task.outages + 1)
            change.move_task(
                TaskStatus.PAUSED, problem=str(cause), reason=PauseReason.OUTAGE, resume_at=resume_at
            )
        else:
            change.move_task(TaskStatus.PAUSED, problem=str(cause), reason=PauseReason.MODEL)
