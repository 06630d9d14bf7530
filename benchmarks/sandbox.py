"""What the sandbox's check of one call costs, without the tool's own work and its event.

    python -m benchmarks.sandbox [--calls 2000] [--postgres]

A check covers the token, the live look-ups (the tenant's grant, the node's fence, the creator's access), the
arguments and, where the grant has a rate, its counter. Both databases flush to disk, as in production.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from statistics import median, quantiles
from typing import Any

from benchmarks.cluster import cluster
from flownex.cli.startup import database, load_django

DOCUMENTS = 50
GRANTS: dict[str, dict[str, Any]] = {
    "no limits": {},
    "a range and choices": {"ranges": {"top": {"max": 10}}, "choices": {"query": ["cranes", "steel"]}},
    "collections": {"collections": ["uploads"]},
    "a range and a rate": {"ranges": {"top": {"max": 10}}, "rates": [{"calls": 1_000_000, "seconds": 60}]},
}


@contextmanager
def embedded() -> Iterator[None]:
    with tempfile.TemporaryDirectory(prefix="flownex-") as home:
        for name in [name for name in os.environ if name.startswith(("FLOWNEX_", "DATABASE_", "REDIS_"))]:
            del os.environ[name]
        os.environ["FLOWNEX_HOME"] = home
        load_django()
        with database():
            yield


def measure(calls: int) -> None:
    from agents.sandbox.bounds import Bounds
    from agents.sandbox.grants import save_grant
    from agents.sandbox.proxy import Sandbox
    from agents.sandbox.rates import count_call
    from graphs.assignments import write_assignment
    from graphs.attempts import run_attempt
    from graphs.journal import FencedJournal
    from graphs.scheduler import claim_next
    from graphs.tasks import create_task
    from knowledge.documents import add_upload, create_collection
    from tenants.members import add_member, ensure_tenant
    from tenants.scope import tenant_scope

    tenant = ensure_tenant(code="benchmark")
    user = add_member(tenant=tenant, email="admin@example.com", role="admin").user
    with tenant_scope(tenant.pk):
        uploads = create_collection(name="Uploads")
        texts = {f"{n}.md": f"Harbour {n} has {n + 2} cranes.".encode() for n in range(DOCUMENTS)}
        sources = [add_upload(collection=uploads, name=n, stream=BytesIO(t))[0] for n, t in texts.items()]
        task = create_task(
            creator=user, goal="Describe the harbours' cranes.", sources=sources, reserved=True
        )
        while (lease := claim_next(task_id=task.pk)) and lease.node.role != "researcher":
            run_attempt(lease)
        assert lease
        for name, limits in GRANTS.items():
            save_grant(role="researcher", tool="search", allowed=True, bounds=Bounds(**limits), actor=user)
            sandbox, times = Sandbox(write_assignment(lease), FencedJournal(lease)), []
            processor = time.thread_time()
            for _ in range(calls):
                started = time.perf_counter()
                tool, _arguments, access = sandbox.admit("search", {"query": "cranes", "top": 5})
                count_call(access.grant, tool.name, access.bounds.rates)
                times.append((time.perf_counter() - started) * 1_000)
            slow, own = quantiles(times, n=20)[-1], (time.thread_time() - processor) * 1_000 / calls
            print(f"{name:<22} median {median(times):.2f} ms, 95% {slow:.2f} ms, own CPU {own:.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=2_000)
    parser.add_argument("--postgres", action="store_true", help="instead of SQLite")
    arguments = parser.parse_args()
    with cluster() if arguments.postgres else embedded():
        measure(arguments.calls)


if __name__ == "__main__":
    main()
