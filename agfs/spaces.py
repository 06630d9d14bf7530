"""Create a space, take checkpoints, commit files, roll them back and read them."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO
from os.path import commonprefix
from typing import IO
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Left, Length
from django.db.models.lookups import Exact
from django.utils.translation import gettext as _

from agfs.blobs import open_blob, store_blob
from agfs.models import Checkpoint, FileVersion, Space
from agfs.paths import clean_path, file_and_folder
from tenants import sql
from tenants.refusal import Refusal

INLINE_BYTES = 16_384
MB = 1_000_000

Action = FileVersion.Action


@dataclass(frozen=True)
class Staged:
    """Content that is safe to commit: either small, or already durable as a blob."""

    path: str
    digest: str
    size: int
    inline: bytes | None


class FileConflict(Refusal):
    """Someone else wrote a path after the writer's checkpoint, or a file and a folder would share one."""


class OverQuota(Refusal):
    pass


def create_space() -> Checkpoint:
    """A new, empty space, returned as its root checkpoint."""
    return Checkpoint.objects.create(space=Space.objects.create(), revision=0, label="root")


def take_checkpoint(*, space_id: UUID, parent_id: UUID, label: str) -> Checkpoint:
    [(revision, _bytes, _files)] = _state(space_id, False)
    checkpoint = Checkpoint(space_id=space_id, parent_id=parent_id, revision=revision, label=label)
    sql.insert([checkpoint])
    return checkpoint


def stage(path: str, content: bytes) -> Staged:
    path = clean_path(path)
    if len(content) <= INLINE_BYTES:
        return Staged(path, hashlib.sha256(content).hexdigest(), len(content), content)
    return stage_blob(path, BytesIO(content))


def stage_blob(path: str, stream: IO[bytes]) -> Staged:
    """Never inline, so a copy in another space costs only a row."""
    path, blob = clean_path(path), store_blob(stream)
    return Staged(path, blob.digest, blob.size, None)


def same_content(file: FileVersion, *, at: str) -> Staged:
    inline = None if file.inline is None else bytes(file.inline)
    return Staged(clean_path(at), file.digest, file.size, inline)


def removal(path: str) -> Staged:
    return Staged(clean_path(path), "", 0, None)


def commit(*, base: Checkpoint, author: str, files: Sequence[Staged], action: Action = Action.WRITE) -> int:
    """Add all the files as the revision returned, or raise and add none. Only writes count toward the quota.

    A refusal comes before any write, so the caller's transaction can go on.
    """
    with transaction.atomic(savepoint=False):
        [(revision, used_bytes, used_files)] = _state(base.space_id, True)
        written = [file for file in files if file.digest and action == Action.WRITE]
        used_bytes, used_files = used_bytes + sum(file.size for file in written), used_files + len(written)
        refusal = _conflict(base, author, files) or (_excess(used_bytes, used_files) if written else None)
        if not refusal:
            _append(base.space_id, revision + 1, author, files, action)
            used = {"used_bytes": used_bytes, "used_files": used_files}
            sql.update(Space, {"revision": revision + 1, **used}, id=base.space_id)
            return revision + 1
    raise refusal


@transaction.atomic(savepoint=False)
def roll_back(*, to: Checkpoint, author: str) -> int:
    """Undo what one author did after a checkpoint, as the revision returned.

    Each of those paths becomes what the last change that still stands made it, be that earlier or later.
    """
    [(revision, _bytes, _files)] = _state(to.space_id, True)
    standing = FileVersion.objects.filter(space_id=to.space_id, undone=False).exclude(action=Action.ROLL_BACK)
    own = standing.filter(author=author, revision__gt=to.revision)
    paths = set(own.values_list("path", flat=True))
    own.update(undone=True)
    last = {file.path: file for file in standing.filter(path__in=paths).order_by("revision")}
    present = _present(_near(to.space_id, paths))
    others, changes = {path for path in present if path not in paths}, []
    for path in sorted(paths):
        # A file cannot come back where a sibling has since put a folder, or below a sibling's file.
        returns = path in last and last[path].digest and not file_and_folder({*others, path})
        file = same_content(last[path], at=path) if returns else removal(path)
        others |= {path} if returns else set()
        changes += [file] if file.digest != present.get(path, "") else []
    _append(to.space_id, revision + 1, author, changes, Action.ROLL_BACK)
    sql.update(Space, {"revision": revision + 1}, id=to.space_id)
    return revision + 1


@transaction.atomic
def erase(versions: QuerySet[FileVersion], *, space_id: UUID) -> None:
    """Delete versions for good, from every checkpoint, and give their share of the quota back."""
    [(_revision, used_bytes, used_files)] = _state(space_id, True)
    versions = versions.filter(space_id=space_id)
    sizes = list(versions.filter(action=Action.WRITE).exclude(digest="").values_list("size", flat=True))
    versions.delete()
    used = {"used_bytes": max(0, used_bytes - sum(sizes)), "used_files": max(0, used_files - len(sizes))}
    sql.update(Space, used, id=space_id)


def files(space_id: UUID, *, revision: int | None = None) -> QuerySet[FileVersion]:
    """The files that exist now, or at a revision, by path."""
    versions = FileVersion.objects.filter(space_id=space_id)
    if revision is not None:
        versions = versions.filter(revision__lte=revision)
    replaced = versions.filter(path=OuterRef("path"), revision__gt=OuterRef("revision"))
    return versions.exclude(Exists(replaced)).exclude(digest="").order_by("path")


def files_at(space_id: UUID, paths: Iterable[str], *, revision: int) -> list[FileVersion]:
    """Those of `files` that have one of these paths."""
    found = (_last_version(space_id, sql.Text(path), revision).first() for path in sorted(set(paths)))
    return [file for file in found if file and file.digest]


@sql.prepared
def _last_version(space_id: UUID, path: sql.Text, revision: int) -> QuerySet[FileVersion]:
    versions = FileVersion.objects.filter(space_id=space_id, path=path, revision__lte=revision)
    return versions.order_by("-revision")[:1]


def read(file: FileVersion | Staged) -> bytes:
    with open_file(file) as stream:
        return stream.read()


def open_file(file: FileVersion | Staged) -> IO[bytes]:
    return open_blob(file.digest) if file.inline is None else BytesIO(file.inline)


def under(folder: str) -> Q:
    """What lies in a folder. SQLite's LIKE, and so `startswith`, would ignore case."""
    return Q(Exact(Left("path", len(folder) + 1), f"{folder}/"))


_Version = tuple[str, int, str, str]  # path, revision, author, digest


def _near(space_id: UUID, paths: Collection[str]) -> list[_Version]:
    """At least the versions of the paths, of files where their folders are, and of files below them."""
    return list(_sharing_a_start(space_id, sql.Text(commonprefix(list(paths)))))  # noqa: RUF071


@sql.prepared
def _sharing_a_start(space_id: UUID, start: sql.Text) -> QuerySet[FileVersion, _Version]:
    """The versions whose path begins with `start`, or is its beginning."""
    either: Exact[str] = Exact(Left("path", Length(start)), Left(start, Length("path")))
    versions = FileVersion.objects.filter(either, space_id=space_id).order_by("revision")
    return versions.values_list("path", "revision", "author", "digest")


def _present(versions: Iterable[_Version]) -> dict[str, str]:
    latest = {path: digest for path, _revision, _author, digest in versions}
    return {path: digest for path, digest in latest.items() if digest}


def _conflict(base: Checkpoint, author: str, files: Sequence[Staged]) -> FileConflict | None:
    changed = {file.path: file.digest for file in files}
    versions = _near(base.space_id, changed)
    for path, revision, other, _digest in versions:
        if path in changed and revision > base.revision and other != author:
            names = {"path": path, "other": other}
            return FileConflict(_("%(path)s was changed by %(other)s in the meantime.") % names)
    after = {path for path, digest in (_present(versions) | changed).items() if digest}
    if clash := file_and_folder(after):
        return FileConflict(_("%(path)s would be both a file and a folder.") % {"path": clash})
    return None


def _excess(used_bytes: int, used_files: int) -> OverQuota | None:
    if used_bytes > (limit := settings.FLOWNEX_MAX_SPACE_MB) * MB:
        message = _("The space would pass its quota of %(limit)s MB, earlier versions included.")
    elif used_files > (limit := settings.FLOWNEX_MAX_SPACE_FILES):
        message = _("The space would pass its quota of %(limit)s files, earlier versions included.")
    else:
        return None
    return OverQuota(message % {"limit": f"{limit:,}"})


@sql.prepared
def _state(space_id: UUID, lock: bool) -> QuerySet[Space, tuple[int, int, int]]:
    spaces = Space.objects.select_for_update(no_key=True) if lock else Space.objects
    return spaces.filter(pk=space_id).values_list("revision", "used_bytes", "used_files")


def _append(space_id: UUID, revision: int, author: str, files: Iterable[Staged], action: Action) -> None:
    sql.insert(
        [
            FileVersion(
                space_id=space_id,
                path=file.path,
                revision=revision,
                author=author,
                action=action,
                digest=file.digest,
                size=file.size,
                inline=file.inline,
            )
            for file in files
        ]
    )
