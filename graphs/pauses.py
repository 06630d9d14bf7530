"""Pause a task whose work cannot go on for now. No rung of any ladder is spent."""

from datetime import timedelta

from django.conf import settings

from agents.failures import ModelDown, Suspended
from agfs.disk import DiskFull
from graphs.changes import Change
from graphs.inbox.help import ask_for_help
from graphs.leases import Lease, end_attempt
from graphs.limits.budgets import OverBudget
from graphs.models import Attempt
from graphs.states import NodeStatus, PauseReason, TaskStatus

LONGEST_WAIT = 60


def suspend(lease: Lease, cause: Suspended | DiskFull) -> None:
    with lease.fenced() as (change, node):
        end_attempt(change, node, Attempt.Ending.SUSPENDED, str(cause))
        change.move_node(node, NodeStatus.READY)
        if change.task.status != TaskStatus.PAUSED:
            _pause(change, cause)


def _pause(change: Change, cause: Suspended | DiskFull) -> None:
    problem, outages = str(cause), change.task.outages
    if isinstance(cause, ModelDown):
        wait = min(settings.FLOWNEX_BACKOFF_SECONDS * 2 ** min(outages, 10), LONGEST_WAIT)
        resume_at = change.now + timedelta(seconds=max(wait, min(cause.retry_after, 3_600)))
        change.set(outages=outages + 1)
        change.move_task(TaskStatus.PAUSED, problem=problem, reason=PauseReason.OUTAGE, resume_at=resume_at)
    elif isinstance(cause, DiskFull):
        # The sweeper leaves it paused for as long as there is no room.
        resume_at = change.now + timedelta(seconds=settings.FLOWNEX_BACKOFF_SECONDS * 5)
        change.move_task(TaskStatus.PAUSED, problem=problem, reason=PauseReason.DISK, resume_at=resume_at)
    else:
        reason = cause.reason if isinstance(cause, OverBudget) else PauseReason.MODEL
        change.move_task(TaskStatus.PAUSED, problem=problem, reason=reason)
        ask_for_help(change, kind=reason, problem=problem)
