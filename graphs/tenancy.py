"""Stop the work of a member who is removed, and of a tenant that is suspended."""

from contextlib import suppress

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from audit.log import Entry
from graphs.changes import changing
from graphs.control import cancel_task
from graphs.leases import end_attempt
from graphs.models import Attempt, TaskGraph, TaskNode
from graphs.states import NODE_LEASED, TASK_ENDED, NodeStatus
from tenants.events import lock_tenant, record, record_for_instance
from tenants.members import remove_member
from tenants.models import Member, Tenant, User
from tenants.refusal import Refusal
from tenants.scope import tenant_scope


def unfinished_tasks(creator: User | None = None) -> QuerySet[TaskGraph]:
    tasks = TaskGraph.objects.exclude(status__in=TASK_ENDED)
    return tasks.filter(creator=creator) if creator else tasks


def dismiss_member(*, member: Member, actor: User) -> None:
    """Their unfinished tasks are cancelled, as a task may read no more than its creator may."""
    remove_member(member=member, actor=actor)
    for task in unfinished_tasks(member.user):
        with suppress(Refusal):  # it has just ended by itself
            cancel_task(task=task, actor=actor)


def suspend_tenant(*, tenant: Tenant, actor: User) -> None:
    """Nodes at work are handed back, and the scheduler claims none until the tenant is restored."""
    with tenant_scope(tenant.pk):
        _set_suspended(True, actor)
        # A claim that had not yet seen the mark holds its task's lock, so this waits for it and undoes it.
        for task_id in list(unfinished_tasks().values_list("pk", flat=True)):
            with changing(task_id) as change:
                for node in TaskNode.objects.filter(task=task_id, status__in=NODE_LEASED):
                    end_attempt(change, node, Attempt.Ending.SUSPENDED, "The tenant was suspended.")
                    change.move_node(node, NodeStatus.READY, agent=actor.email)


def restore_tenant(*, tenant: Tenant, actor: User) -> None:
    """Its tasks go on at the next sweep, and replay their stored steps."""
    with tenant_scope(tenant.pk):
        _set_suspended(False, actor)


@transaction.atomic
def _set_suspended(suspended: bool, actor: User) -> None:
    tenant = lock_tenant()
    if bool(tenant.suspended_at) == suspended:
        return
    tenant.suspended_at = timezone.now() if suspended else None
    tenant.save(update_fields=["suspended_at"])
    event, data = "tenant_suspended" if suspended else "tenant_restored", {"tenant": tenant.pk}
    entry = Entry(type=event, summary=tenant.code, agent=actor.email, data=data)
    record(entry)
    record_for_instance(entry)
