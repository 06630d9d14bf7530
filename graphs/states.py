"""The states of tasks and nodes, and the only moves that they may make."""

from collections.abc import Collection

from django.db import models
from django.utils.translation import gettext_lazy as _


class TaskStatus(models.TextChoices):
    PENDING = "pending", _("Planning")
    DECOMPOSED = "decomposed", _("Planned")
    DISPATCHED = "dispatched", _("Running")
    VERIFYING = "verifying", _("Verifying")
    AWAITING_REVIEW = "awaiting_review", _("Awaiting review")
    PAUSED = "paused", _("Paused")
    COMPLETED = "completed", _("Completed")
    FAILED = "failed", _("Failed")
    CANCELLED = "cancelled", _("Cancelled")


class NodeStatus(models.TextChoices):
    PENDING = "pending", _("Waiting")
    READY = "ready", _("Ready")
    RUNNING = "running", _("Running")
    VERIFYING = "verifying", _("Verifying")
    AWAITING_REVIEW = "awaiting_review", _("Awaiting review")
    AWAITING_DECISION = "awaiting_decision", _("Needs a decision")  # on a call to an outside tool
    COMPLETED = "completed", _("Completed")
    FAILED = "failed", _("Failed")
    SKIPPED = "skipped", _("Skipped")
    STALE = "stale", _("To be redone")
    CANCELLED = "cancelled", _("Cancelled")


class PauseReason(models.TextChoices):
    OUTAGE = "outage", _("The model is unavailable")
    MODEL = "model", _("The model needs attention")
    BUDGET = "budget", _("The task's budget is used up")
    MONTH_BUDGET = "month_budget", _("The month's budget is used up")
    DISK = "disk", _("The storage is full or out of reach")
    PERSON = "person", _("Waiting for a person")
    PLAN = "plan", _("The plan is ready")


T, N = TaskStatus, NodeStatus

TASK_ACTIVE = frozenset({T.PENDING, T.DECOMPOSED, T.DISPATCHED, T.VERIFYING, T.AWAITING_REVIEW})
TASK_ENDED = frozenset({T.COMPLETED, T.FAILED, T.CANCELLED})
_STOPS = {T.PAUSED, T.FAILED, T.CANCELLED}

TASK_MOVES: dict[str, set[TaskStatus]] = {
    T.PENDING: {T.DECOMPOSED, *_STOPS},
    T.DECOMPOSED: {T.DISPATCHED, *_STOPS},
    T.DISPATCHED: {T.VERIFYING, T.AWAITING_REVIEW, T.COMPLETED, *_STOPS},
    T.VERIFYING: {T.DISPATCHED, T.AWAITING_REVIEW, T.COMPLETED, *_STOPS},
    T.AWAITING_REVIEW: {T.DISPATCHED, T.COMPLETED, *_STOPS},
    T.PAUSED: {T.PENDING, T.DISPATCHED, T.AWAITING_REVIEW, T.COMPLETED, T.FAILED, T.CANCELLED},
    T.COMPLETED: {T.DISPATCHED, T.AWAITING_REVIEW},
    T.FAILED: {T.PENDING, T.DISPATCHED},
    T.CANCELLED: {T.PENDING, T.DISPATCHED},
}

NODE_LEASED = frozenset({N.RUNNING, N.VERIFYING})
NODE_WAITING = frozenset({N.PENDING, N.STALE})
NODE_DONE = frozenset({N.COMPLETED, N.SKIPPED})
NODE_STUCK = frozenset({N.FAILED, N.AWAITING_DECISION})
_ATTEMPT_ENDS = {N.READY, *NODE_STUCK, N.SKIPPED, N.STALE, N.CANCELLED}

NODE_MOVES: dict[str, set[NodeStatus]] = {
    N.PENDING: {N.READY, N.SKIPPED, N.FAILED, N.CANCELLED},
    N.READY: {N.RUNNING, N.STALE, N.CANCELLED},
    # With nothing to verify, a node passes over that state. Between a stream's batches it is pending again.
    N.RUNNING: {N.VERIFYING, N.COMPLETED, N.AWAITING_REVIEW, N.PENDING, *_ATTEMPT_ENDS},
    N.VERIFYING: {N.COMPLETED, N.AWAITING_REVIEW, *_ATTEMPT_ENDS},
    N.AWAITING_REVIEW: {N.COMPLETED, N.STALE, N.CANCELLED},
    N.COMPLETED: {N.STALE, N.AWAITING_REVIEW},  # the Synthesizer, once its report has been checked
    N.AWAITING_DECISION: {N.STALE, N.SKIPPED, N.CANCELLED},
    N.FAILED: {N.STALE, N.SKIPPED, N.CANCELLED},
    N.SKIPPED: {N.STALE},
    N.STALE: {N.READY, N.SKIPPED, N.FAILED, N.CANCELLED},
    N.CANCELLED: {N.STALE},
}


class IllegalMove(RuntimeError):
    pass


def check_move(moves: dict[str, set[TaskStatus]] | dict[str, set[NodeStatus]], old: str, new: str) -> None:
    if new not in moves[old]:
        raise IllegalMove(f"{old} cannot become {new}.")


def status_from_nodes(present: Collection[str], *, planned: bool) -> TaskStatus:
    """A running task's state, given the states that its nodes are in."""
    if N.RUNNING in present or N.READY in present:
        return T.DISPATCHED if planned else T.PENDING
    if N.VERIFYING in present:
        return T.VERIFYING if planned else T.PENDING
    if N.AWAITING_REVIEW in present:
        return T.AWAITING_REVIEW
    return T.COMPLETED if NODE_DONE.issuperset(present) else T.FAILED
