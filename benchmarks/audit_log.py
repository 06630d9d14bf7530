"""What a page of the Audit page's rows costs in a long log, under each filter.

    python -m benchmarks.audit_log [--events 1000000] [--postgres]

The log is filled with the tenant's first event, copied into tasks of 1,000 events, so it does not verify.
"""

import argparse
import time
from datetime import date
from statistics import median
from uuid import UUID

from django.db import connection

from benchmarks.cluster import cluster
from benchmarks.sandbox import embedded

COPY = """
    WITH RECURSIVE place(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM place WHERE n < 1000)
    INSERT INTO audit_event (tenant_id, task_id, seq, time, type, body, hash)
    SELECT tenant_id, %s, n, %s, 'tool_call', body, hash FROM place, audit_event WHERE id = %s
"""


def measure(events: int) -> None:
    from django.utils import timezone

    from audit import log
    from graphs.history.auditing import Search, find
    from tenants.members import add_member, ensure_tenant
    from tenants.scope import tenant_scope

    tenant = ensure_tenant(code="acme")
    admin = add_member(tenant=tenant, email="admin@example.com", role="admin")
    first = log.read(tenant_id=tenant.pk, task_id=None)[0]
    with connection.cursor() as cursor:
        for number in range(1, events // 1_000 + 1):
            cursor.execute(COPY, [UUID(int=number).hex, timezone.now(), first.pk])
        if connection.vendor == "postgresql":
            cursor.execute("ANALYZE audit_event")  # as autovacuum soon would
    searches = {
        "everything": Search(),
        "a common type": Search(type="tool_call"),
        "a rare type": Search(type="member_added"),
        "a person": Search(person="admin@example.com"),
        "the oldest task": Search(task=UUID(int=1)),
        "administration": Search(chain="tenant"),
        "a day long ago": Search(until=date(2001, 1, 1)),
    }
    with tenant_scope(tenant.pk):
        for name, search in searches.items():
            times, before = [], ""
            for _ in range(10):
                started = time.perf_counter()
                before = find(admin, search, before=before, limit=50).next
                times.append(time.perf_counter() - started)
            print(f"{name:16} {median(times) * 1_000:7.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--postgres", action="store_true")
    arguments = parser.parse_args()
    with cluster() if arguments.postgres else embedded():
        measure(arguments.events)
