"""Put right what no message will: expired leases, pauses that are over, and lost wake-ups."""

from uuid import UUID

from django.db.models.functions import Now

from agfs.disk import has_room
from graphs.changes import changing
from graphs.models import TaskGraph, TaskNode
from graphs.recovery import recover_lost_lease
from graphs.scheduler import queue
from graphs.states import NODE_LEASED, PauseReason
from tenants.scope import across_tenants, tenant_scope


def sweep(*, task_id: UUID | None = None) -> int:
    """Returns how many nodes wait for a worker. Any number of processes may sweep at once."""
    expired = across_tenants(TaskNode).filter(status__in=NODE_LEASED, lease_until__lt=Now())
    due = across_tenants(TaskGraph).filter(resume_at__lte=Now())
    if not has_room():
        due = due.exclude(pause_reason=PauseReason.DISK)
    if task_id:
        expired, due = expired.filter(task_id=task_id), due.filter(pk=task_id)
    for tenant_id, task in expired.order_by().values_list("tenant_id", "task_id").distinct():
        with tenant_scope(tenant_id), changing(task) as change:
            # The row lock orders this against a late heartbeat, which does not take the task's.
            nodes = TaskNode.objects.select_for_update(no_key=True).filter(
                task_id=task, status__in=NODE_LEASED
            )
            for node in nodes.filter(lease_until__lt=Now()):
                recover_lost_lease(change, node)
    for tenant_id, task in due.values_list("tenant_id", "pk"):
        with tenant_scope(tenant_id), changing(task) as change:
            if change.task.resume_at and change.task.resume_at <= change.now:
                change.reopen()
    return sum(queued.ready for queued in queue(task_id=task_id))
