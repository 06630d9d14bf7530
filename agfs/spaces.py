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
    revision = Space.objects.values_list("revision", flat=True).get(pk=space_id)
    return Checkpoint.objects.create(space_id=space_id, parent_id=parent_id, revision=revision, label=label)


def stage(path: str, content: bytes) -> Staged:
    path = clean_path(path)
    if len(content) <= INLINE_BYTES:
        return Staged(path, hashlib.sha256(content).hexdigest(), len(content), content)
    return Staged(path, store_blob(BytesIO(content)).digest, len(content), None)


@transaction.atomic(savepoint=False)
def commit(*, base: Checkpoint, author: str, files: Sequence[Staged]) -> int:
    """Add the files as the revision returned, unless another author changed one of them since `base`."""
    space = Space.objects.select_for_update(no_key=True).get(pk=base.space_id)
    later = FileVersion.objects.filter(space=space, revision__gt=base.revision).exclude(author=author)
    if space.revision > base.revision and (
        clash := later.filter(path__in=[file.path for file in files]).first()
    ):
        raise FileConflict(f"{clash.path} was changed by {clash.author} in the meantime.")
    return _append(space, author, files)


@transaction.atomic(savepoint=False)
def roll_back(*, to: Checkpoint, author: str) -> int:
    """Undo what one author wrote after a checkpoint, as the revision returned. Others' files stay."""
    space = Space.objects.select_for_update(no_key=True).get(pk=to.space_id)
    written = files(space.pk).filter(author=author, revision__gt=to.revision)
    paths = list(written.values_list("path", flat=True))
    before = {file.path: file for file in files(space.pk, revision=to.revision).filter(path__in=paths)}
    return _append(space, author, [before.get(path) or Staged(path, "", 0, None) for path in paths])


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


def _append(space: Space, author: str, files: Iterable[Staged | FileVersion]) -> int:
    space.revision += 1
    FileVersion.objects.bulk_create(
        FileVersion(
            space=space,
            path=file.path,
            revision=space.revision,
            author=author,
            digest=file.digest,
            size=file.size,
            inline=file.inline,
        )
        for file in files
    )
    space.save(update_fields=["revision"])
    return space.revision
