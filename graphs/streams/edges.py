"""Which edges stream, and when a waiting node has a batch to start on."""

from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from agents.skills import SKILLS
from graphs.changes import Change
from graphs.models import Batch, TaskEdge, TaskGraph, TaskNode
from graphs.states import NODE_DONE, NODE_LEASED, NODE_WAITING, NodeStatus
from tenants import sql

Kind = TaskEdge.Kind
Role = TaskNode.Role


def edge_kind(task: TaskGraph, source: TaskNode, target: TaskNode) -> Kind:
    """The extractive Reasoner takes no time, so it has nothing to gain from starting early.

    Like `optional`, `streams` goes on if its source is skipped, which a critical one never is.
    """
    roles = (source.role, target.role) == (Role.RESEARCHER, Role.REASONER)
    if roles and task.engine == TaskGraph.Engine.MODEL and SKILLS.keys().isdisjoint(target.skills):
        return Kind.STREAMS
    return Kind.REQUIRES if source.critical else Kind.OPTIONAL


def may_stream(task: TaskGraph) -> bool:
    """Under human review, `streams` acts as `requires`."""
    return task.engine == TaskGraph.Engine.MODEL and task.review == TaskGraph.Review.NONE


def flowing() -> Q:
    """Of edges."""
    return Q(kind=Kind.STREAMS, source__needs_review=False, target__needs_review=False)


def untaken() -> QuerySet[Batch]:
    at_work_or_done = (NodeStatus.READY, *NODE_LEASED, NodeStatus.COMPLETED)
    return Batch.objects.filter(taken=False, edge__source__status__in=at_work_or_done)


def wake_for_batches(change: Change) -> None:
    for node in list(_with_a_batch_to_take(change.task.pk)) if may_stream(change.task) else ():
        change.move_node(node, NodeStatus.READY)


def forget_batches(node: TaskNode) -> None:
    """Those that it handed over, and those that it was handed."""
    Batch.objects.filter(Q(edge__source=node) | Q(edge__target=node)).delete()


@sql.prepared
def _with_a_batch_to_take(task_id: UUID) -> QuerySet[TaskNode]:
    """Only a batch from mid-work opens a stream: work that came in one piece is best read in one piece."""
    mine = Q(edge__target=OuterRef("pk"))
    unmet = TaskEdge.objects.filter(~flowing(), target=OuterRef("pk")).exclude(source__status__in=NODE_DONE)
    return TaskNode.objects.filter(
        Exists(untaken().filter(mine)),
        Exists(Batch.objects.filter(mine, early=True)),
        ~Exists(unmet),
        task_id=task_id,
        role=Role.REASONER,
        status__in=NODE_WAITING,
    )
