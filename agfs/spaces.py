"""Create a space, take checkpoints, commit files and read them."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from agfs.blobs import open_blob, store_blob
from agfs.models import Checkpoint, FileVersion, Space
from agfs.paths import clean_path
from tenants import sql

INLINE_BYTES = 16_384


@dataclass(frozen=True)
class Staged:
    """Content that is safe to commit: either small, or already durable as a blob."""

    path: str
    digest: str
    size: int
    inline: bytes | None


class FileConflict(Exception):
    """Someone else wrote a path after the writer's checkpoint."""


def create_space() -> Checkpoint:
    """A new, empty space, returned as its root checkpoint."""
    return Checkpoint.objects.create(space=Space.objects.create(), revision=0, label="root")


def take_checkpoint(*, space_id: UUID, parent_id: UUID, label: str) -> Checkpoint:
    [(revision,)] = _revision(space_id, False)
    checkpoint = Checkpoint(space_id=space_id, parent_id=parent_id, revision=revision, label=label)
    sql.insert([checkpoint])
    return checkpoint


def stage(path: str, content: bytes) -> Staged:
    path = clean_path(path)
    if len(content) <= INLINE_BYTES:
        return Staged(path, hashlib.sha256(content).hexdigest(), len(content), content)
    return Staged(path, store_blob(BytesIO(content)).digest, len(content), None)


@transaction.atomic(savepoint=False)
def commit(*, base: Checkpoint, author: str, files: Sequence[Staged]) -> int:
    """Add the files as the revision returned, unless another author changed one of them since `base`."""
    [(revision,)] = _revision(base.space_id, True)
    paths = {file.path for file in files}
    for path, other in _written_since(base.space_id, base.revision) if revision > base.revision else ():
        if path in paths and other != author:
            raise FileConflict(f"{path} was changed by {other} in the meantime.")
    return _append(base.space_id, revision + 1, author, files)


@transaction.atomic(savepoint=False)
def roll_back(*, to: Checkpoint, author: str) -> int:
    """Undo what one author wrote after a checkpoint, as the revision returned. Others' files stay."""
    [(revision,)] = _revision(to.space_id, True)
    written = files(to.space_id).filter(author=author, revision__gt=to.revision)
    paths = list(written.values_list("path", flat=True))
    before = {file.path: file for file in files(to.space_id, revision=to.revision).filter(path__in=paths)}
    restored = [before.get(path) or Staged(path, "", 0, None) for path in paths]
    return _append(to.space_id, revision + 1, author, restored)


def files(space_id: UUID, *, revision: int | None = None) -> QuerySet[FileVersion]:
    """The files that exist now, or at a revision, by path."""
    versions = FileVersion.objects.filter(space_id=space_id)
    if revision is not None:
        versions = versions.filter(revision__lte=revision)
    replaced = versions.filter(path=OuterRef("path"), revision__gt=OuterRef("revision"))
    return versions.exclude(Exists(replaced)).exclude(digest="").order_by("path")


def read(file: FileVersion | Staged) -> bytes:
    if file.inline is not None:
        return bytes(file.inline)
    with open_blob(file.digest) as stream:
        return stream.read()


@sql.prepared
def _revision(space_id: UUID, lock: bool) -> QuerySet[Space, tuple[int]]:
    spaces = Space.objects.select_for_update(no_key=True) if lock else Space.objects
    return spaces.filter(pk=space_id).values_list("revision")


@sql.prepared
def _written_since(space_id: UUID, revision: int) -> QuerySet[FileVersion, tuple[str, str]]:
    return FileVersion.objects.filter(space_id=space_id, revision__gt=revision).values_list("path", "author")


def _append(space_id: UUID, revision: int, author: str, files: Iterable[Staged | FileVersion]) -> int:
    versions = [
        FileVersion(
            space_id=space_id,
            path=file.path,
            revision=revision,
            author=author,
            digest=file.digest,
            size=file.size,
            inline=file.inline,
        )
        for file in files
    ]
    sql.insert(versions)
    sql.update(Space, {"revision": revision}, id=space_id)
    return revision
