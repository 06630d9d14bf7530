"""What a person can do to a task: cancel or resume it, and retry or skip one of its nodes."""

from django.utils.translation import gettext as _

from graphs.budgets import Limits
from graphs.changes import Change, changing
from graphs.leases import end_attempt
from graphs.models import Attempt, TaskGraph, TaskNode
from graphs.repair import close_requests, dependents_of, invalidate, reject_steps
from graphs.scheduler import release
from graphs.states import NODE_DONE, NodeStatus, TaskStatus
from graphs.tasks import actor_name, reserve
from knowledge.storable import storable
from tenants.models import User
from tenants.refusal import Refusal

REASON_LENGTH = 2_000


def cancel_task(*, task: TaskGraph, actor: User | None) -> TaskGraph:
    """Workers notice at their next heartbeat, and can commit nothing in the meantime."""
    with changing(task.pk) as change:
        if change.task.status == TaskStatus.CANCELLED:
            return change.task
        if change.task.ended:
            raise Refusal(_("The task has already ended."))
        for node in TaskNode.objects.filter(task=task).exclude(status__in=NODE_DONE):
            end_attempt(change, node, Attempt.Ending.INTERRUPTED, "The task was cancelled.")
            close_requests(change, node, by=actor)
            change.move_node(node, NodeStatus.CANCELLED, agent=actor_name(actor))
        change.move_task(TaskStatus.CANCELLED, agent=actor_name(actor))
    return change.task


def resume_task(
    *, task: TaskGraph, actor: User | None, limits: Limits | None = None, reserved: bool = False
) -> TaskGraph:
    """Go on from where the task stopped. Failed nodes get a fresh ladder; finished work is kept.

    The caps that `limits` was given replace the task's; an explicit None lifts one.
    """
    with changing(task.pk) as change:
        if change.task.status == TaskStatus.COMPLETED:
            raise Refusal(_("The task is complete, so there is nothing to resume."))
        caps = limits.model_dump(exclude_unset=True) if limits else {}
        change.record("task_resumed", change.task.status, agent=actor_name(actor), data=caps)
        reserve(change, reserved)
        change.set(outages=0, **caps)
        for node in TaskNode.objects.filter(task=task, status__in=[NodeStatus.FAILED, NodeStatus.CANCELLED]):
            close_requests(change, node, by=actor)
            change.move_node(node, NodeStatus.STALE, agent=actor_name(actor), failures={}, rework_rounds=0)
        release(change)
        change.reopen(agent=actor_name(actor))
    return change.task


def retry_node(*, node: TaskNode, actor: User | None, reason: str = "") -> None:
    """Do a node again, and then all that rests on it. The agent is told the reason."""
    reason = storable(reason).strip()
    if len(reason) > REASON_LENGTH:
        raise Refusal(_("A reason has at most 2,000 characters."))
    with changing(node.task_id) as change:
        node = _current(change, node)
        if node.status not in (NodeStatus.FAILED, *NODE_DONE):
            raise Refusal(_("Only a node that has finished, failed or been skipped can be retried."))
        if node.role == TaskNode.Role.PLANNER and change.task.planned:
            raise Refusal(_("The plan is already in use. Start a new task to plan again."))
        change.record("node_retried", reason or node.title, node=node, agent=actor_name(actor))
        close_requests(change, node, by=actor)
        reject_steps(node)
        invalidate(change, node, agent=actor_name(actor))
        feedback = [*node.feedback, reason] if reason else node.feedback
        TaskNode.objects.filter(pk=node.pk).update(failures={}, feedback=feedback, context_share=1)
        release(change)
        change.reopen(agent=actor_name(actor))


def skip_node(*, node: TaskNode, actor: User | None) -> None:
    """Go on without a failed node. The report says what is missing."""
    with changing(node.task_id) as change:
        node = _current(change, node)
        if node.status != NodeStatus.FAILED:
            raise Refusal(_("Only a failed node can be skipped."))
        if node.critical:
            raise Refusal(_("The task cannot do without this node. Retry it, or cancel the task."))
        close_requests(change, node, by=actor)
        change.move_node(node, NodeStatus.SKIPPED, agent=actor_name(actor))
        release(change, after=node)
        change.reopen(agent=actor_name(actor))


def affected_by(node: TaskNode) -> list[TaskNode]:
    """The nodes that rest on this one: a retry redoes them, and after a skip they go on without it."""
    return dependents_of(node)


def _current(change: Change, node: TaskNode) -> TaskNode:
    if change.task.status == TaskStatus.CANCELLED:
        raise Refusal(_("The task is cancelled. Resume it first."))
    return TaskNode.objects.get(pk=node.pk)
