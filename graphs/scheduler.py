"""Choose the next ready node fairly, claim it, and release the nodes that wait on a finished one."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db.models import Count, Exists, OuterRef, Q
from django.db.models.functions import Now

from agents.profiles import choose_profile
from agents.versions import spoken
from agfs.spaces import take_checkpoint
from graphs.assignments import fingerprint, input_manifest, sources_of, upstream_of
from graphs.changes import Change, changing
from graphs.leases import Lease
from graphs.models import Attempt, TaskEdge, TaskNode
from graphs.roster import own_roles, worker_name
from graphs.states import NODE_DONE, NODE_LEASED, NODE_WAITING, TASK_ACTIVE, NodeStatus
from tenants.scope import across_tenants, tenant_scope


@dataclass(frozen=True)
class Queued:
    """A task that has nodes at work or ready."""

    tenant_id: UUID
    task_id: UUID
    created_at: datetime
    ready: int
    running: int


def queue(*, task_id: UUID | None = None) -> list[Queued]:
    """The tasks with work to give out. First comes the tenant, then the task, with least at work."""
    unreserved = Q(task__reserved_until=None) | Q(task__reserved_until__lt=Now())
    nodes = across_tenants(TaskNode).filter(
        Q(task_id=task_id) if task_id else unreserved,
        status__in=[NodeStatus.READY, *NODE_LEASED],
        task__status__in=TASK_ACTIVE,
        task__oldest_protocol__lte=spoken()[1],
        task__newest_protocol__gte=spoken()[0],
    )
    counts = nodes.values_list("tenant_id", "task_id", "task__created_at").annotate(
        ready=Count("pk", filter=_due()), running=Count("pk", filter=Q(status__in=NODE_LEASED))
    )
    tasks = [Queued(*row) for row in counts.order_by()]
    busy: Counter[UUID] = Counter()
    for task in tasks:
        busy[task.tenant_id] += task.running
    waiting = (task for task in tasks if task.ready)
    return sorted(waiting, key=lambda task: (busy[task.tenant_id], task.running, task.created_at))


def claim_next(*, task_id: UUID | None = None) -> Lease | None:
    while waiting := queue(task_id=task_id):
        for queued in waiting:
            with tenant_scope(queued.tenant_id), changing(queued.task_id) as change:
                # Another worker may have been quicker, or the task paused, since the queue was read.
                node = TaskNode.objects.filter(_due(), task=change.task).first()
                if node and change.task.status in TASK_ACTIVE:
                    return _claim(change, node)
    return None


def _due() -> Q:
    """Ready, not backing off, and in a role that this process takes."""
    return Q(Q(ready_at=None) | Q(ready_at__lte=Now()), status=NodeStatus.READY, role__in=own_roles())


def _claim(change: Change, node: TaskNode) -> Lease:
    task = change.task
    upstream, sources = upstream_of(node), sources_of(node)
    profile = choose_profile(node.role, name=node.profile, now=change.now)
    node.input_manifest = input_manifest(upstream)
    attempt = Attempt.objects.create(
        node=node,
        fence=node.fence + 1,
        worker=worker_name(),
        profile=profile.name,
        protocol_version=min(task.newest_protocol, spoken()[1]),
        fingerprint=fingerprint(task, node, sources),
        inputs=node.input_manifest,
        started_at=change.now,
    )
    checkpoint = take_checkpoint(space_id=task.space_id, parent_id=task.root_checkpoint_id, label=node.key)
    change.move_node(
        node,
        NodeStatus.RUNNING,
        event="worker_start",
        agent=profile.name,
        inputs=[file["path"] for file in node.input_manifest],
        data={"attempt": attempt.pk, "fence": attempt.fence, "checkpoint": checkpoint.pk},
        fence=attempt.fence,
        lease_until=change.now + timedelta(seconds=settings.FLOWNEX_LEASE_SECONDS),
        ready_at=None,
        checkpoint=checkpoint,
        input_manifest=node.input_manifest,
    )
    return Lease(task=task, node=node, attempt=attempt, profile=profile, upstream=upstream, sources=sources)


def release(change: Change, *, after: TaskNode | None = None) -> None:
    """Make ready each waiting node whose own inputs are all done; with `after`, only among its successors."""
    incoming = TaskEdge.objects.filter(target=OuterRef("pk"))
    skipped = incoming.filter(source__status=NodeStatus.SKIPPED).exclude(kind=TaskEdge.Kind.OPTIONAL)
    waiting = TaskNode.objects.filter(
        Q(incoming__source=after) if after else Q(task=change.task),
        ~Exists(incoming.exclude(source__status__in=NODE_DONE)),
        status__in=NODE_WAITING,
    )
    orphans = []
    for node in waiting.annotate(orphaned=Exists(skipped)):
        if node.orphaned:
            status = NodeStatus.FAILED if node.critical else NodeStatus.SKIPPED
            change.move_node(node, status, problem="It needs a node that was skipped.")
            orphans.append(node)
        else:
            change.move_node(node, NodeStatus.READY)
    if orphans:
        release(change)
