"""Invalidate a node and all that rests on it, so that only those are redone."""

from agfs import spaces
from graphs.changes import Change
from graphs.dag import reachable
from graphs.leases import end_attempt
from graphs.ledger import withdraw_claims
from graphs.models import Attempt, HelpRequest, Step, TaskEdge, TaskNode
from graphs.states import NODE_WAITING, NodeStatus
from tenants.models import User


def dependents_of(node: TaskNode) -> list[TaskNode]:
    arrows = TaskEdge.objects.filter(task_id=node.task_id).values_list("source_id", "target_id")
    return list(TaskNode.objects.filter(pk__in=reachable(node.pk, arrows)))


def invalidate(change: Change, node: TaskNode, *, agent: str = "scheduler") -> None:
    """Leave the node and its dependents waiting, with their files undone and their claims withdrawn."""
    for affected in (node, *dependents_of(node)):
        if affected.status not in NODE_WAITING:
            end_attempt(change, affected, Attempt.Ending.INTERRUPTED, "Its inputs were sent back.")
            close_requests(change, affected)
            undo(change, affected)
            change.move_node(affected, NodeStatus.STALE, agent=agent, output_manifest=[], ready_at=None)


def undo(change: Change, node: TaskNode) -> None:
    withdraw_claims(node)
    if node.checkpoint and node.output_manifest:
        revision = spaces.roll_back(to=node.checkpoint, author=node.key)
        data = {"checkpoint": node.checkpoint_id, "revision": revision}
        change.record("rollback", node.title, node=node, data=data)


def reject_steps(node: TaskNode) -> None:
    """Keep the next attempt from replaying the model's answers."""
    Step.objects.filter(node=node, kind="model").update(reusable=False)


def close_requests(change: Change, node: TaskNode, *, by: User | None = None) -> None:
    HelpRequest.objects.filter(node=node, closed_at=None).update(closed_at=change.now, closed_by=by)
