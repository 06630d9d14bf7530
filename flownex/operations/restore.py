"""Load a backup into an empty database at the backup's own schema, then migrate it to this release's."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from uuid import UUID
from zipfile import ZipFile

from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction

from agfs.blobs import load_blob, reach_storage
from flownex.operations import locks, schema, secret_key
from flownex.operations.archive import BLOBS, FORMAT, MANIFEST, Manifest, Table, decode_row, table_member
from flownex.operations.schema import Schema
from tenants.refusal import Refusal
from tenants.scope import tenant_scope

_BATCH_BYTES = 1 << 20


def restore(path: Path) -> Manifest:
    """Everything that can be refused is refused before the first write."""
    with path.open("rb") as file:
        with _noticing_damage(path):
            archive = ZipFile(file)
            manifest = _read_manifest(archive)
        saved = Schema(set(manifest.migrations))
        saved.refuse_if_newer("The backup")
        _check_key(manifest)
        with locks.setting_up():
            _check_target()
            with _noticing_damage(path):
                _verify(archive, manifest, saved)
            schema.rebuild(saved)
            _load(archive, manifest, saved)
            schema.migrate()
            secret_key.record()
    return manifest


@contextmanager
def _noticing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except Refusal:
        raise
    except Exception as error:  # a changed byte can surface in zipfile as almost any error
        cause = str(error).partition("\n")[0]
        raise Refusal(f"{path} is damaged, or is not a FlowNex backup: {cause}") from error


def _read_manifest(archive: ZipFile) -> Manifest:
    content = json.loads(archive.read(MANIFEST))
    if content["format"] > FORMAT:
        raise Refusal(f"The backup has a newer format ({content['format']}). Upgrade FlowNex.")
    return Manifest.model_validate(content)


def _check_key(manifest: Manifest) -> None:
    if not secret_key.accepts(manifest.key_fingerprint):
        raise Refusal(
            f"The backup was made with another secret key, which was in {manifest.key_location}. "
            + secret_key.advice(manifest.key_fingerprint)
        )


def _check_target() -> None:
    locks.refuse_beside_others("The database cannot be restored")
    present = schema.applied()
    present.refuse_if_newer("The database")
    if present.migrations and present.holds_data():
        raise Refusal(
            "The database already holds data, which a restore would destroy. "
            "Restore into an empty FLOWNEX_HOME or an empty PostgreSQL database."
        )
    try:
        reach_storage()
    except Exception as error:
        raise Refusal(f"The file storage cannot be reached: {error}") from error


def _verify(archive: ZipFile, manifest: Manifest, saved: Schema) -> None:
    if name := archive.testzip():
        raise ValueError(f"{name} does not match its checksum.")
    if len(list(_blobs(archive))) != manifest.blobs:
        raise ValueError("Files are missing from it.")
    models = saved.tables()
    for label, table in manifest.tables.items():
        fields = [models[label]._meta.get_field(column) for column in table.columns]
        with archive.open(table_member(label)) as lines:
            if sum(1 for line in lines if decode_row(line, fields)) != table.rows:
                raise ValueError(f"Rows are missing from {label}.")


def _blobs(archive: ZipFile) -> Iterator[tuple[UUID, str]]:
    for name in archive.namelist():
        if name.startswith(BLOBS):
            yield UUID(name.split("/")[1]), name


def _load(archive: ZipFile, manifest: Manifest, saved: Schema) -> None:
    """One transaction, so an interrupted restore leaves an empty database and can simply be repeated."""
    models, operations = saved.tables(), connection.ops
    try:
        with transaction.atomic():
            # The backup has its own copy of any row that a migration makes.
            names = [model._meta.db_table for model in models.values()]
            operations.execute_sql_flush(operations.sql_flush(no_style(), names))
            for label, table in manifest.tables.items():
                with archive.open(table_member(label)) as lines:
                    _load_table(models[label], table, lines)
            connection.check_constraints()
            with connection.cursor() as cursor:
                for statement in operations.sequence_reset_sql(no_style(), list(models.values())):
                    cursor.execute(statement)
            for tenant_id, name in _blobs(archive):
                with tenant_scope(tenant_id), archive.open(name) as blob:
                    load_blob(blob)
    except (DataError, IntegrityError) as error:
        raise Refusal(f"Nothing was restored, as the database refused a row: {error}") from error


def _load_table(model: Any, table: Table, lines: IO[bytes]) -> None:
    fields = [model._meta.get_field(column) for column in table.columns]
    for field in fields:
        field.auto_now = field.auto_now_add = False  # on the migrations' own copy of the field
    while batch := lines.readlines(_BATCH_BYTES):
        model._base_manager.bulk_create(model(**decode_row(line, fields)) for line in batch)
