"""Write one snapshot of the database, and the blobs that it names, while FlowNex goes on working."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from django.db import connection
from django.utils import timezone

from agfs.blobs import open_blob
from agfs.storage import durable_file
from flownex.operations import schema, secret_key
from flownex.operations.archive import BLOBS, FORMAT, MANIFEST, Manifest, Table, encode_row, table_member
from flownex.operations.named_blobs import Blob, required_blobs, stored_blobs
from tenants.refusal import Refusal
from tenants.scope import tenant_scope

_LEFT_OUT = {
    "graphs.workerprocess",  # restored, its rows would pass for live workers
    "agfs.looseblob",  # it would bring the blobs that nothing needs
}
DIGEST = re.compile(rb"[0-9a-f]{64}")
_CHUNK_ROWS = 100  # a row of the search index can hold a megabyte
_CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class Backup:
    manifest: Manifest
    lost: set[Blob]  # named by the database, but missing or damaged in the storage


def back_up(path: Path) -> Backup:
    _check_target(path)
    try:
        with (
            durable_file(path.resolve()) as file,
            ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            return _write(archive)
    except OSError as error:
        raise Refusal(f"{path} was not written: {error.strerror or error}.") from error


def _check_target(path: Path) -> None:
    if path.is_dir():
        raise Refusal(f"{path} is a folder. Give a file's name.")
    if not path.parent.is_dir():
        raise Refusal(f"{path} cannot be written: there is no folder {path.parent}.")
    if path.exists() and not (path.is_file() and (not path.stat().st_size or _is_backup(path))):
        raise Refusal(f"{path} is not a FlowNex backup, so it will not be replaced. Give another name.")


def _is_backup(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return table_member("tenants.tenant") in archive.namelist()
    except BadZipFile:
        return False


def _write(archive: ZipFile) -> Backup:
    with snapshot():
        present, began = schema.applied(), timezone.now()
        # A blob is stored before the row that names it, so this list lacks none of the snapshot's.
        stored = stored_blobs(present)
        mentioned: set[Blob] = set()
        tables = {
            label: _write_table(archive, model, stored, mentioned)
            for label, model in present.tables().items()
            if label not in _LEFT_OUT
        }
        lost = {blob for blob in required_blobs(present) if blob not in stored}
    for blob in sorted(mentioned):
        if not write_blob(archive, blob):
            lost.add(blob)
    manifest = Manifest(
        format=FORMAT,
        release=version("flownex"),
        created_at=began,
        key_fingerprint=secret_key.fingerprint(),
        key_location=secret_key.location(),
        migrations=sorted(present.migrations),
        tables=tables,
        blobs=sum(name.startswith(BLOBS) for name in archive.namelist()),
    )
    archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    return Backup(manifest, lost)


@contextmanager
def snapshot() -> Iterator[None]:
    """Not `atomic`: on SQLite that takes the write lock, and on PostgreSQL it sees later commits."""
    postgres = connection.vendor == "postgresql"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" if postgres else "BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _write_table(archive: ZipFile, model: Any, stored: set[Blob], mentioned: set[Blob]) -> Table:
    """Adds to `mentioned` each blob whose digest stands anywhere in a row of its tenant."""
    columns = [field.attname for field in model._meta.concrete_fields if not field.generated]
    tenant = columns.index("tenant_id") if "tenant_id" in columns else None
    count = 0
    with archive.open(table_member(model._meta.label_lower), "w", force_zip64=True) as member:
        for row in model._base_manager.order_by("pk").values_list(*columns).iterator(_CHUNK_ROWS):
            line = encode_row(row)
            member.write(line)
            count += 1
            if tenant is not None:
                mentioned |= {(row[tenant], digest.decode()) for digest in DIGEST.findall(line)} & stored
    return Table(columns=columns, rows=count)


def write_blob(archive: ZipFile, blob: Blob) -> bool:
    """False if its bytes are not the ones that were stored."""
    (tenant_id, digest), found = blob, hashlib.sha256()
    uncompressed = ZipInfo(f"{BLOBS}{tenant_id}/{digest}")  # most documents are compressed already
    try:
        with tenant_scope(tenant_id):
            source = open_blob(digest)
    except FileNotFoundError:
        return False
    with source, archive.open(uncompressed, "w", force_zip64=True) as member:
        while chunk := source.read(_CHUNK_BYTES):
            member.write(chunk)
            found.update(chunk)
    return found.hexdigest() == digest
