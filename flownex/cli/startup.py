"""What comes before every command: the data folder, the settings and an up-to-date database."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import django
from django.apps import apps
from django.db import DatabaseError, connection, connections

from tenants.refusal import Refusal


@contextmanager
def throw_away_home() -> Iterator[None]:
    with tempfile.TemporaryDirectory(prefix="flownex-") as folder:
        os.environ.update(FLOWNEX_HOME=folder, DATABASE_URL="", REDIS_URL="", FLOWNEX_S3_BUCKET="")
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
def database(*, upgrade: bool = True) -> Iterator[None]:
    """Check the schema and the secret key, and migrate if need be. Django must be loaded."""
    from flownex.operations import locks
    from flownex.operations.upgrade import prepare_database

    with connected(), ExitStack() as running:
        with locks.setting_up(), _naming_the_database():
            prepare_database(upgrade=upgrade)
            running.enter_context(locks.in_use())
        connection.close()
        yield


@contextmanager
def throw_away_database() -> Iterator[None]:
    """Its tables come straight from the models, which is seconds quicker than migrating."""
    with connected():
        with _naming_the_database(), connection.schema_editor() as editor:
            for model in apps.get_models():
                editor.create_model(model)
        yield


@contextmanager
def connected() -> Iterator[None]:
    try:
        yield
    finally:
        connections.close_all()
        if connection.vendor == "postgresql":
            connection.close_pool()  # type: ignore[attr-defined]


@contextmanager
def _naming_the_database() -> Iterator[None]:
    from flownex.operations.full_disk import caused_by_full_disk

    try:
        yield
    except DatabaseError as error:
        cause = "its disk is full." if caused_by_full_disk(error) else error
        raise Refusal(f"The database {connection.settings_dict['NAME']} cannot be set up: {cause}") from error
