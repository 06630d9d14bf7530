"""What a person can do to a task: cancel, resume, raise its budget, and retry, roll back or skip a node."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from agents.breakers import is_open
from agents.models import Profile
from graphs.changes import Change, changing
from graphs.inbox.help import close_requests
from graphs.leases import end_attempt
from graphs.limits.budgets import Limits, cap_passed, limits_of, set_tenant_limits, spent_by, spent_this_month
from graphs.models import Attempt, Budget, TaskGraph, TaskNode
from graphs.repair.impact import DELIVERED
from graphs.repair.invalidation import leave_out, redo
from graphs.review.choices import check_reason
from graphs.scheduler import release
from graphs.states import NODE_STUCK, NodeStatus, PauseReason, TaskStatus
from graphs.tasks import actor_name, reserve
from knowledge.storable import storable
from tenants.models import User
from tenants.refusal import Refusal


def cancel_task(*, task: TaskGraph, actor: User | None) -> TaskGraph:
    """Workers notice at their next heartbeat, and can commit nothing in the meantime."""
    with changing(task.pk) as change:
        if change.task.status == TaskStatus.CANCELLED:
            return change.task
        if change.task.ended:
            raise Refusal(_("The task has already ended."))
        for node in TaskNode.objects.filter(task=task).exclude(status__in=[*DELIVERED, NodeStatus.SKIPPED]):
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
        if change.task.pause_reason == PauseReason.PLAN:
            raise Refusal(_("The task waits for its plan to be started. Open the plan, and start it."))
        stopped = TaskNode.objects.filter(task=task, status__in=[NodeStatus.FAILED, NodeStatus.CANCELLED])
        if change.task.pause_reason == PauseReason.PERSON and not stopped.exists():
            raise Refusal(_("The task waits for a decision on a tool call. Decide it in the Inbox."))
        caps = limits.model_dump(exclude_unset=True) if limits else {}
        change.record("task_resumed", change.task.status, agent=actor_name(actor), data=caps)
        reserve(change, reserved)
        change.set(outages=0, **caps)
        for node in stopped:
            close_requests(change, node, by=actor)
            change.move_node(node, NodeStatus.STALE, agent=actor_name(actor), failures={}, rework_rounds=0)
        release(change)
        change.reopen(agent=actor_name(actor))
    return change.task


@transaction.atomic
def raise_budget(*, task: TaskGraph, limits: Limits, actor: User | None) -> TaskGraph:
    """Resume a paused task under new caps, unless they would only pause it again."""
    with changing(task.pk) as change:
        if change.task.status != TaskStatus.PAUSED:
            raise Refusal(_("Only a paused task’s budget can be raised."))
        if cap := cap_passed(limits, spent_by(change.task)):
            raise Refusal(_("The task has already used up a cap of %(cap)s.") % {"cap": cap})
        if limits == limits_of(change.task):
            raise Refusal(_("These are the caps that it has now. Raise one, or empty it for no cap."))
    return resume_task(task=task, actor=actor, limits=limits)


def set_month_budget(*, limits: Limits, actor: User) -> int:
    """If the month then has room, resume the tasks that waited for it. Returns how many."""
    set_tenant_limits(period=Budget.Period.MONTH, limits=limits, actor=actor)
    if cap_passed(limits, spent_this_month()):
        return 0
    resumed = 0
    for task_id in waiting_for_month().values_list("pk", flat=True):
        with changing(task_id) as change:
            if change.task.pause_reason == PauseReason.MONTH_BUDGET:
                change.record("task_resumed", change.task.status, agent=actor_name(actor))
                change.reopen(agent=actor_name(actor))
                resumed += 1
    return resumed


def waiting_for_month() -> QuerySet[TaskGraph]:
    return TaskGraph.objects.filter(pause_reason=PauseReason.MONTH_BUDGET)


def can_retry(task: TaskGraph, node: TaskNode) -> bool:
    return not _why_no_retry(task, node)


def can_roll_back(task: TaskGraph, node: TaskNode) -> bool:
    return not _why_no_roll_back(task, node)


def can_skip(task: TaskGraph, node: TaskNode) -> bool:
    return not _why_no_skip(task, node)


def retry_node(*, node: TaskNode, actor: User | None, reason: str = "", profile: str = "") -> None:
    """Do a node again, and then all that rests on it. The agent is told the reason.

    `profile` names another profile of the node's role, which it then keeps.
    """
    reason = check_reason(reason)
    with changing(node.task_id) as change:
        node = TaskNode.objects.get(pk=node.pk)
        if refusal := _why_no_retry(change.task, node) or (profile and _why_unfit(change, node, profile)):
            raise Refusal(refusal)
        data = {"profile": profile} if profile else {}
        change.record("node_retried", node.title, node=node, agent=actor_name(actor), data=data)
        close_requests(change, node, by=actor)
        redo(change, node, reason=reason, agent=actor_name(actor), profile=profile)


def roll_back_node(*, node: TaskNode, actor: User | None, reason: str = "", again: bool = True) -> None:
    """Undo a node's files and claims, and what rests on them. Then do it `again`, or go on without it."""
    reason = check_reason(reason)
    with changing(node.task_id) as change:
        node = TaskNode.objects.get(pk=node.pk)
        if refusal := _why_no_roll_back(change.task, node):
            raise Refusal(refusal)
        if node.critical and not again:
            raise Refusal(_("The task cannot do without this node, so it has to be done again."))
        change.record(
            "node_rolled_back", node.title, node=node, agent=actor_name(actor), data={"again": again}
        )
        (redo if again else leave_out)(change, node, reason=reason, agent=actor_name(actor))


def skip_node(*, node: TaskNode, actor: User | None) -> None:
    """Go on without a failed node. The report says what is missing."""
    with changing(node.task_id) as change:
        node = TaskNode.objects.get(pk=node.pk)
        if refusal := _why_no_skip(change.task, node):
            raise Refusal(refusal)
        close_requests(change, node, by=actor)
        change.move_node(node, NodeStatus.SKIPPED, agent=actor_name(actor))
        release(change, after=node)
        change.reopen(agent=actor_name(actor))


def _why_no_retry(task: TaskGraph, node: TaskNode) -> str:
    if task.status == TaskStatus.CANCELLED:
        return _("The task is cancelled. Resume it first.")
    if node.status not in (*NODE_STUCK, NodeStatus.SKIPPED, *DELIVERED):
        return _("Only a node that has finished, failed or been skipped can be retried.")
    if node.role == TaskNode.Role.PLANNER and task.planned:
        return _("The plan is already in use. Start a new task to plan again.")
    return ""


def _why_no_roll_back(task: TaskGraph, node: TaskNode) -> str:
    if node.status not in DELIVERED:
        return _("Only a node that has delivered its work can be rolled back.")
    return _why_no_retry(task, node)


def _why_no_skip(task: TaskGraph, node: TaskNode) -> str:
    if task.status == TaskStatus.CANCELLED:
        return _("The task is cancelled. Resume it first.")
    if node.status not in NODE_STUCK:
        return _("Only a failed node can be skipped.")
    return _("The task cannot do without this node. Retry it, or cancel the task.") if node.critical else ""


def _why_unfit(change: Change, node: TaskNode, name: str) -> str:
    profile = Profile.objects.filter(role=node.role, name=storable(name)).first()
    if profile is None or profile.name != name:
        return _("The node’s role has no such profile.")
    if is_open(profile, change.now):
        # The scheduler would quietly give the node to another.
        return _("The profile %(name)s is resting after repeated failures. Choose another.") % {"name": name}
    return ""
