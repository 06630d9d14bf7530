"""Choose the next ready node fairly, claim it, and release the nodes that wait on a finished one."""

from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from django.conf import settings
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Now

from agents.models import Profile
from agents.profiles import choose_profile
from agents.versions import spoken
from agfs.spaces import take_checkpoint
from graphs.assignments import CLOSING_ROLES, fingerprint, input_manifest, sources_of, upstream_of
from graphs.changes import Busy, Change, changing
from graphs.leases import Lease
from graphs.models import Attempt, TaskEdge, TaskNode
from graphs.states import NODE_DONE, NODE_LEASED, NODE_WAITING, TASK_ACTIVE, NodeStatus
from graphs.streams.edges import wake_for_batches
from graphs.workers.roster import own_roles, worker_name
from tenants import sql
from tenants.scope import across_tenants, tenant_scope


class Queued(NamedTuple):
    """A task that has nodes at work or ready."""

    tenant_id: UUID
    task_id: UUID
    created_at: datetime
    ready: int
    running: int


def queue(*, task_id: UUID | None = None, served: UUID | None = None) -> list[Queued]:
    """The tasks with work to give out. First comes the tenant, then the task, with least at work.

    Equally busy tenants take turns, in the order of their ids, starting after the one last `served`.
    """
    tasks = [Queued(*row) for row in _counts(task_id, tuple(own_roles()), spoken())]
    busy: Counter[UUID] = Counter()
    for task in tasks:
        busy[task.tenant_id] += task.running

    def place(task: Queued) -> tuple[object, ...]:
        turn = (task.tenant_id <= served, task.tenant_id) if served else ()
        return busy[task.tenant_id], turn, task.running, task.created_at

    return sorted((task for task in tasks if task.ready), key=place)


def claim_next(*, task_id: UUID | None = None, served: UUID | None = None) -> Lease | None:
    while waiting := queue(task_id=task_id, served=served):
        # Threads that wake together pass over a locked task, so that they do not all queue for the first.
        choices = [(queued, False) for queued in waiting if len(waiting) > 1]
        for queued, wait in (*choices, (waiting[0], True)):
            with (
                suppress(Busy),
                tenant_scope(queued.tenant_id),
                changing(queued.task_id, wait=wait) as change,
            ):
                node = _first_due(queued.task_id, tuple(own_roles())).first()
                if node and change.task.status in TASK_ACTIVE:
                    return _claim(change, node)
                break  # another worker was quicker, or the task paused, so the queue is out of date
    return None


def claim_within(change: Change, *, task_id: UUID | None = None) -> Lease | None:
    """Go straight on in the transaction that finished a node, unless it is another task's turn."""
    due = _first_due(change.task.pk, tuple(own_roles()))
    waiting = queue(task_id=task_id, served=change.task.tenant_id)
    node = due.first() if waiting and waiting[0].task_id == change.task.pk else None
    return _claim(change, node) if node else None


def release(change: Change, *, after: TaskNode | None = None) -> None:
    """Make ready each waiting node whose own inputs are all done; with `after`, only among its successors."""
    further = False
    for node in _unblocked(change.task.pk, after.pk if after else None):
        if node.status == NodeStatus.SKIPPED:
            further = further or after is not None  # a closing node may be waiting beyond it
        elif vars(node)["orphaned"]:
            status = NodeStatus.FAILED if node.critical else NodeStatus.SKIPPED
            change.move_node(node, status, problem="It needs a node that was skipped.")
            further = True
        elif node.role not in CLOSING_ROLES or _all_done_before(node):
            change.move_node(node, NodeStatus.READY)
    if further:
        release(change)
    else:
        wake_for_batches(change)


def _claim(change: Change, node: TaskNode) -> Lease:
    task = change.task
    # All four are asked for before any is used, so they take one round trip.
    inputs, profiles, successors = upstream_of(node), _profiles(node.role), _successors(node.pk)
    sources = sources_of(node)
    upstream, (profile, *others) = list(inputs), profiles
    if others:
        profile = choose_profile(node.role, name=node.profile, now=change.now)
    node.input_manifest = input_manifest(upstream)
    attempt = Attempt(
        node=node,
        fence=node.fence + 1,
        worker=worker_name(),
        profile=profile.name,
        protocol_version=min(task.newest_protocol, spoken()[1]),
        fingerprint=fingerprint(task, node, sources),
        inputs=node.input_manifest,
        started_at=change.now,
    )
    sql.insert([attempt])
    checkpoint = take_checkpoint(space_id=task.space_id, parent_id=task.root_checkpoint_id, label=node.key)
    change.move_node(
        node,
        NodeStatus.RUNNING,
        event="worker_start",
        agent=profile.name,
        inputs=[file["path"] for file in node.input_manifest],
        data={"attempt": attempt.pk, "fence": attempt.fence, "checkpoint": checkpoint.pk},
        fence=attempt.fence,
        lease_until=change.now + change.waited + timedelta(seconds=settings.FLOWNEX_LEASE_SECONDS),
        ready_at=None,
        checkpoint_id=checkpoint.pk,
        input_manifest=node.input_manifest,
    )
    node.checkpoint = checkpoint
    return Lease(
        task=task,
        node=node,
        attempt=attempt,
        profile=profile,
        upstream=upstream,
        sources=sources,
        successors=[key for (key,) in successors],
    )


def _all_done_before(node: TaskNode) -> bool:
    """A closing node reads all its ancestors, and one may be being redone behind a node that was skipped."""
    return not _any_skipped(node.task_id).first() or all(
        other.status in NODE_DONE for other in upstream_of(node)
    )


def _due(roles: tuple[str, ...]) -> Q:
    """Ready, not backing off, and in a role that this process takes."""
    return Q(Q(ready_at=None) | Q(ready_at__lte=Now()), status=NodeStatus.READY, role__in=roles)


@sql.prepared
def _counts(
    task_id: UUID | None, roles: tuple[str, ...], protocols: tuple[int, int]
) -> QuerySet[TaskNode, tuple[UUID, UUID, datetime, int, int]]:
    unreserved = Q(task__reserved_until=None) | Q(task__reserved_until__lt=Now())
    nodes = across_tenants(TaskNode).filter(
        Q(task_id=task_id) if task_id else unreserved,
        status__in=[NodeStatus.READY, *NODE_LEASED],
        task__status__in=TASK_ACTIVE,
        tenant__suspended_at=None,
        task__oldest_protocol__lte=protocols[1],
        task__newest_protocol__gte=protocols[0],
    )
    tasks = nodes.order_by().values_list("tenant_id", "task_id", "task__created_at")
    return tasks.annotate(
        ready=Count("pk", filter=_due(roles)), running=Count("pk", filter=Q(status__in=NODE_LEASED))
    )


@sql.prepared
def _first_due(task_id: UUID, roles: tuple[str, ...]) -> QuerySet[TaskNode]:
    return TaskNode.objects.filter(_due(roles), task_id=task_id, tenant__suspended_at=None)[:1]


@sql.prepared
def _successors(node_id: UUID) -> QuerySet[TaskNode, tuple[str]]:
    return TaskNode.objects.filter(incoming__source=node_id).values_list("key")


@sql.prepared
def _profiles(role: str) -> QuerySet[Profile]:
    return Profile.objects.filter(role=role)


@sql.prepared
def _any_skipped(task_id: UUID) -> QuerySet[TaskNode, tuple[str]]:
    return TaskNode.objects.filter(task_id=task_id, status=NodeStatus.SKIPPED).values_list("key")[:1]


@sql.prepared
def _unblocked(task_id: UUID, after_id: UUID | None) -> QuerySet[TaskNode]:
    incoming = TaskEdge.objects.filter(target=OuterRef("pk"))
    skipped = incoming.filter(kind=TaskEdge.Kind.REQUIRES, source__status=NodeStatus.SKIPPED)
    waiting = TaskNode.objects.filter(
        Q(incoming__source=after_id) if after_id else Q(task_id=task_id),
        ~Exists(incoming.exclude(source__status__in=NODE_DONE)),
        status__in=[*NODE_WAITING, NodeStatus.SKIPPED],
    )
    needed = ("task", "role", "title", "critical", "status", "fence", "ready_at")
    return waiting.only(*needed).annotate(orphaned=Exists(skipped))
