"""Content-addressed bytes, kept apart for each tenant. Store a blob before the row that names it."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from django.core.files import File
from django.core.files.storage import FileSystemStorage, storages

from agfs.disk import NO_ROOM, DiskFull, has_room, has_temporary_room
from agfs.models import LooseBlob
from tenants.scope import current_tenant_id


@dataclass(frozen=True)
class Blob:
    digest: str
    size: int


def store_blob(stream: IO[bytes]) -> Blob:
    """Keep a seekable stream's bytes. They are durable when this returns."""
    blob = _measure(stream)
    # The collector holds this row while it deletes the blob. So either it finds the row gone and keeps
    # the blob, or this waits for it and then finds the blob gone.
    if (mark := LooseBlob.objects.filter(digest=blob.digest)).exists():
        mark.delete()
    _save(blob, stream)
    return blob


def load_blob(stream: IO[bytes]) -> None:
    """As `store_blob`, for a restore: no collector runs, and its table may not exist yet."""
    _save(_measure(stream), stream)


def _measure(stream: IO[bytes]) -> Blob:
    digest, size = hashlib.sha256(), 0
    for chunk in File(stream).chunks():
        digest.update(chunk)
        size += len(chunk)
    return Blob(digest.hexdigest(), size)


def _save(blob: Blob, stream: IO[bytes]) -> None:
    name = _name(blob.digest)
    if not storages["default"].exists(name):
        if not has_room(blob.size):
            raise DiskFull
        try:
            storages["default"].save(name, File(stream))
        except OSError as error:
            raise DiskFull if error.errno in NO_ROOM else error from None


def open_blob(digest: str) -> IO[bytes]:
    return storages["default"].open(_name(digest), "rb")


def delete_blob(digest: str) -> None:
    storages["default"].delete(_name(digest))


@contextmanager
def blob_path(digest: str) -> Iterator[Path]:
    """The blob as a local file to read, for libraries and child processes that need a path."""
    try:
        with _local_file(digest) as path:
            yield path
    except Exception as error:
        # A reader with no room to write fails in its own words, and a sound file would be given up for good.
        if not has_temporary_room(0):
            raise DiskFull from error
        raise


@contextmanager
def _local_file(digest: str) -> Iterator[Path]:
    storage = storages["default"]
    if isinstance(storage, FileSystemStorage):
        yield Path(storage.path(_name(digest)))
        return
    with tempfile.TemporaryDirectory(prefix="flownex-") as folder:
        path = Path(folder, digest)
        with open_blob(digest) as source, path.open("wb") as copy:
            shutil.copyfileobj(source, copy)
        yield path


def stored_digests() -> set[str]:
    """Those of all the tenant's blobs."""
    storage, tenant_id = storages["default"], current_tenant_id()
    try:
        folders = storage.listdir(str(tenant_id))[0]
    except FileNotFoundError:
        return set()
    return {name for folder in folders for name in storage.listdir(f"{tenant_id}/{folder}")[1]}


def reach_storage() -> None:
    """Raises if the storage cannot be used. It stores nothing, so it is cheap to ask often."""
    storages["default"].reach()  # type: ignore[attr-defined]


def _name(digest: str) -> str:
    return f"{current_tenant_id()}/{digest[:2]}/{digest}"
