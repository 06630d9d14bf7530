"""Keep this process's leases alive, and tell their attempts when to stop."""

import time
from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db.models.functions import Now

from agents.failures import Interrupted
from graphs import recovery
from graphs.leases import Lease
from graphs.models import TaskNode
from graphs.states import NODE_LEASED
from tenants.scope import across_tenants, tenant_scope


def beat(leases: Collection[Lease]) -> None:
    leased = across_tenants(TaskNode).filter(status__in=NODE_LEASED)
    held = set(leased.filter(pk__in=[lease.node.pk for lease in leases]).values_list("pk", "fence"))
    seconds = settings.FLOWNEX_LEASE_SECONDS
    for lease in leases:
        if (lease.node.pk, lease.attempt.fence) not in held:
            lease.lost.set()
        elif overdue := lease.overdue():
            # A thread cannot be killed, but it can be fenced off while the node goes on without it.
            with tenant_scope(lease.task.tenant_id), suppress(Interrupted):
                recovery.fail(lease, overdue)
            lease.lost.set()
        elif time.monotonic() - lease.renewed > seconds / 4:
            # One row a statement: locking several could deadlock with a change to the same task.
            mine = leased.filter(pk=lease.node.pk, fence=lease.attempt.fence)
            mine.update(lease_until=Now() + timedelta(seconds=seconds))
            lease.renewed = time.monotonic()
