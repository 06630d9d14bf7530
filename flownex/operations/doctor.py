"""Look an instance over. It calls no model, and changes nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from django.conf import settings

from agents.scripts.running import engine as script_engine
from flownex.operations import health, schema, secret_key
from flownex.operations.named_blobs import required_blobs, stored_blobs
from graphs.models import TaskNode

LONG_WAIT_SECONDS = 300


@dataclass(frozen=True)
class Finding:
    """A problem stops work or loses data. A warning wants an admin's eye."""

    level: Literal["ok", "warning", "problem"]
    subject: str
    text: str


def examine() -> Iterator[Finding]:
    """The database has been opened, so its schema is no newer than the code and the key fits it."""
    checks = health.services()
    yield from map(finding_of, checks)
    working = {check.name for check in checks if check.ok}
    if "database" not in working:
        return
    yield Finding("ok", "secret key", f"It fits the database. It is in {secret_key.location()}")
    present = schema.applied()
    if "storage" in working:
        yield _files(present)
    if present.pending:
        yield Finding("warning", "schema", "It is older than this FlowNex. `flownex serve` upgrades it.")
        return
    yield Finding("ok", "schema", "It is up to date.")
    yield _workers()
    yield _queue()
    yield from _waiting_for_admins()
    yield _model()
    yield Finding("ok", "scripts", f"They run confined, on {script_engine()}.")


def finding_of(check: health.Check) -> Finding:
    return Finding("ok" if check.ok else "problem", check.name, f"{check.summary} {check.cause}")


def _files(present: schema.Schema) -> Finding:
    required = set(required_blobs(present))  # first, or a new upload would seem to be missing
    if missing := required - stored_blobs(present):
        return Finding(
            "problem",
            "files",
            f"{len(missing):,} of the {len(required):,} that the database names are not in the storage. "
            "Every process needs the same FLOWNEX_S3_BUCKET, or the same shared FLOWNEX_HOME.",
        )
    return Finding("ok", "files", f"All {len(required):,} that the database names are in the storage.")


def _workers() -> Finding:
    workers = health.workers()
    if not workers and settings.FLOWNEX_CLUSTER:
        return Finding("warning", "workers", "None is running. Start `flownex worker`.")
    if not workers:
        return Finding("ok", "workers", "None is running. `flownex serve` runs its own.")
    if untaken := set(TaskNode.Role.values).difference(*(worker.roles for worker in workers)):
        return Finding("warning", "workers", f"None takes these roles: {', '.join(sorted(untaken))}.")
    return Finding(
        "ok", "workers", f"{len(workers)} running, with {sum(w.threads for w in workers)} threads."
    )


def _queue() -> Finding:
    oldest = health.oldest_queued()
    if oldest is None:
        return Finding("ok", "queue", "No node waits for a worker.")
    text = f"A node of the task {oldest.node.task_id} has waited {oldest.seconds:,.0f} s for a worker."
    return Finding("warning" if oldest.seconds > LONG_WAIT_SECONDS else "ok", "queue", text)


def _waiting_for_admins() -> Iterator[Finding]:
    for profile in health.open_breakers():
        text = (
            f"The profile {profile.name} of {profile.tenant.code} rests until {profile.open_until:%H:%M} UTC."
        )
        yield Finding("warning", "breaker", text)
    requests = health.admin_requests()
    if oldest := requests.first():
        text = (
            f"{requests.count():,} wait for an admin. The oldest, in {oldest.tenant.code}: {oldest.problem}"
        )
        yield Finding("warning", "requests", text)


def _model() -> Finding:
    if not settings.FLOWNEX_MODEL:
        text = "FLOWNEX_MODEL is not set. A tenant with no model of its own uses the extractive engine."
        return Finding("ok", "model", text)
    return Finding("ok", "model", f"FLOWNEX_MODEL is {settings.FLOWNEX_MODEL}. It was not called.")
