"""Keep two processes from setting up one database, and find out whether any other is using it."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.db import connection
from filelock import FileLock, Timeout

from tenants.refusal import Refusal

_ADVISORY_LOCK = int.from_bytes(b"flownex")
_CONNECT_SECONDS = 5


def setting_up() -> AbstractContextManager[object]:
    """Every process takes this as it starts, so none starts during a migration or a restore."""
    return _cluster_lock() if settings.FLOWNEX_CLUSTER else FileLock(settings.FLOWNEX_HOME / "migrate.lock")


@contextmanager
def in_use() -> Iterator[None]:
    """Show others that this process uses the database. In a cluster, its pooled connection does that."""
    if settings.FLOWNEX_CLUSTER:
        yield
        return
    path = _running() / f"{os.getpid()}-{os.urandom(4).hex()}.lock"
    try:
        with FileLock(path):
            yield
    finally:
        with suppress(OSError):
            path.unlink()


def refuse_beside_others(consequence: str) -> None:
    """The caller holds `setting_up`, so no other process can start meanwhile."""
    if others := _connected() if settings.FLOWNEX_CLUSTER else _lock_holders():
        raise Refusal(
            f"{consequence} while a FlowNex server, worker or command is running on it. "
            f"Stop process {', '.join(sorted(others))} first."
        )


def _running() -> Path:
    folder: Path = settings.FLOWNEX_HOME / "running"
    folder.mkdir(exist_ok=True)
    return folder


def _lock_holders() -> list[str]:
    holders = []
    for path in _running().glob("*.lock"):
        try:
            with FileLock(path, blocking=False):
                pass
        except Timeout:
            holders.append(path.name.partition("-")[0])
        else:
            path.unlink(missing_ok=True)  # its process was killed
    return holders


def _connected() -> list[str]:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT DISTINCT application_name FROM pg_stat_activity WHERE datname = current_database() "
            "AND application_name LIKE 'flownex %' "
            "AND application_name <> current_setting('application_name')"
        )
        return [name.removeprefix("flownex ") for (name,) in cursor.fetchall()]


@contextmanager
def _cluster_lock() -> Iterator[None]:
    import psycopg

    if connection.vendor != "postgresql":
        raise Refusal("DATABASE_URL must name a PostgreSQL database.")
    if not settings.REDIS_URL.startswith(("redis://", "rediss://")):
        raise Refusal("REDIS_URL must start with redis:// or rediss://.")
    # Not through the pool, which retries for half a minute and then hides the cause.
    parameters = {"connect_timeout": _CONNECT_SECONDS, **connection.get_connection_params()}
    try:
        holder = psycopg.connect(**parameters, autocommit=True)
    except psycopg.Error as error:
        cause = str(error).splitlines()[0]
        raise Refusal(f"The database in DATABASE_URL cannot be reached: {cause}") from error
    with holder:
        holder.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
        yield
