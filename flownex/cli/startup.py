"""What comes before every command: the data folder, the settings and an up-to-date database."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection, connections
from django.db.migrations.executor import MigrationExecutor

from tenants.refusal import Refusal

_ADVISORY_LOCK = int.from_bytes(b"flownex")
_CONNECT_SECONDS = 5


@contextmanager
def throw_away_home() -> Iterator[None]:
    with tempfile.TemporaryDirectory(prefix="flownex-") as folder:
        os.environ.update(FLOWNEX_HOME=folder, DATABASE_URL="", REDIS_URL="")
        yield


def load_django() -> None:
    # Another Django project's settings may be named in this shell.
    os.environ["DJANGO_SETTINGS_MODULE"] = "flownex.settings"
    try:
        django.setup()
    except OSError as error:
        raise Refusal(
            f"The data folder (FLOWNEX_HOME) cannot be used. {error.filename}: {error.strerror}."
        ) from error
    except ValueError as error:
        raise Refusal(f"A setting such as DATABASE_URL cannot be read: {error}") from error


@contextmanager
def database() -> Iterator[None]:
    """Migrate if need be. The lock keeps two first starts from both doing so."""
    if settings.FLOWNEX_CLUSTER:
        with _cluster_lock():
            _migrate()
    else:
        from filelock import FileLock

        with FileLock(settings.FLOWNEX_HOME / "migrate.lock"):
            _migrate()
    try:
        yield
    finally:
        connections.close_all()
        if settings.FLOWNEX_CLUSTER:
            connection.close_pool()  # type: ignore[attr-defined]


def _migrate() -> None:
    try:
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    except DatabaseError as error:
        name = connection.settings_dict["NAME"]
        raise Refusal(f"The database {name} cannot be set up: {error}") from error
    connection.close()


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
