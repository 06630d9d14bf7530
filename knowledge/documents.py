"""Put files into collections. Reading them is a later step: see `knowledge.ingest` and `background`."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Now
from django.utils.translation import gettext as _

from agfs.blobs import store_blob
from knowledge.archives import Contained, OverLimit, expand, is_archive
from knowledge.content import Unreadable
from knowledge.models import Collection, Document, DocumentVersion
from knowledge.storable import storable
from tenants.models import Member
from tenants.refusal import Refusal

_MB = 1_000_000
_NAME_LENGTH = 480  # leaves room in the column for a number that tells namesakes apart
# These would make a name display as another: "report<override>fdp.exe".
_DIRECTION_MARKS = frozenset({"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"})


@dataclass(frozen=True)
class _File:
    """A file whose bytes are durable, or that was refused unopened."""

    name: str
    size: int
    digest: str = ""
    problem: str = ""


def create_collection(*, name: str, owner: Member | None = None) -> Collection:
    """With an owner it stands in the Library, private at first. With none it holds one task's uploads."""
    name = _one_line(name)[:200]
    if not name:
        raise Refusal(_("A collection needs a name."))
    return Collection.objects.create(name=name, owner=owner, in_library=owner is not None)


def note_change(collection_id: UUID) -> None:
    """Tell the pages that show the collection."""
    Collection.objects.filter(pk=collection_id).update(revision=F("revision") + 1)


def add_upload(
    *, collection: Collection, name: str, stream: IO[bytes], beside: bool = False
) -> list[DocumentVersion]:
    """Add a seekable file, or each member of a zip.

    New bytes under a known name are its next version, or with `beside`, another document: "name (2).pdf".
    """
    name = _clean_name(name)
    files = _store_archive(name, stream) if is_archive(name) else [_store_file(name, stream)]
    if beside:
        return [_add_beside_namesakes(collection, file) for file in files]
    # A zip can hold one name twice, and those are two documents.
    versions: dict[str, DocumentVersion] = {}
    for file in files:
        free = next(other for other in _names_like(file.name) if other not in versions)
        versions[free] = _add_version(collection, free, file)
    return list(versions.values())


def add_path(*, collection: Collection, path: Path) -> list[DocumentVersion]:
    """Add a file, folder or zip. Other bytes under a known name become another document, "name (2).pdf"."""
    name = _clean_name(str(path))
    try:
        if path.is_dir() or (path.is_file() and is_archive(path.name)):
            files = _store_archive(name, path)
        elif path.is_file():
            files = [_store_member(Contained(path.name, lambda: path.open("rb"), path.stat().st_size))]
        else:
            raise Refusal(_("%(name)s: There is no such file or folder.") % {"name": name})
    except OSError as error:
        raise Refusal(f"{name}: {error.strerror}.") from error
    return [_add_beside_namesakes(collection, file) for file in files]


def current_versions(collection_ids: Iterable[UUID]) -> QuerySet[DocumentVersion]:
    """The newest version of each document in use, whatever its status, in order of name."""
    return newest_versions(collection_ids).filter(document__state=Document.State.ACTIVE)


def newest_versions(collection_ids: Iterable[UUID]) -> QuerySet[DocumentVersion]:
    """As `current_versions`, with the archived and purged documents too."""
    newer = DocumentVersion.objects.filter(document=OuterRef("document"), number__gt=OuterRef("number"))
    versions = DocumentVersion.objects.filter(~Exists(newer), document__collection__in=collection_ids)
    return versions.select_related("document").order_by("document__name", "created_at")


def _store_file(name: str, stream: IO[bytes]) -> _File:
    if problem := _size_problem(stream.seek(0, os.SEEK_END)):
        raise Refusal(f"{name}: {problem}")
    blob = store_blob(stream)
    return _File(name, blob.size, blob.digest)


def _store_archive(name: str, source: Path | IO[bytes]) -> list[_File]:
    max_files, max_bytes = settings.FLOWNEX_MAX_ARCHIVE_FILES, settings.FLOWNEX_MAX_ARCHIVE_MB * _MB
    try:
        with expand(source, max_files=max_files, max_bytes=max_bytes) as members:
            return [_store_member(member) for member in members]
    except OverLimit as problem:
        raise Refusal(f"{name}: {problem}") from problem
    except Unreadable as problem:
        return [_File(PurePosixPath(name).name or name, 0, problem=str(problem))]


def _store_member(member: Contained) -> _File:
    name = _clean_name(member.name)
    if problem := _size_problem(member.size):
        return _File(name, member.size, problem=problem)
    try:
        with member.open() as stream:
            blob = store_blob(stream)
    except Unreadable as error:
        return _File(name, member.size, problem=str(error))
    return _File(name, blob.size, blob.digest)


def _size_problem(size: int) -> str:
    limit = settings.FLOWNEX_MAX_FILE_MB
    if size <= limit * _MB:
        return ""
    return f"The file is larger than the limit of {limit} MB."


@transaction.atomic
def _add_version(collection: Collection, name: str, file: _File) -> DocumentVersion:
    _lock(collection)
    return _next_version(collection, name, file, _latest(collection, name))


@transaction.atomic
def _add_beside_namesakes(collection: Collection, file: _File) -> DocumentVersion:
    _lock(collection)
    taken = ((name, _latest(collection, name)) for name in _names_like(file.name))
    name, latest = next((name, latest) for name, latest in taken if not latest or _holds(latest, file))
    return _next_version(collection, name, file, latest)


def _next_version(
    collection: Collection, name: str, file: _File, latest: DocumentVersion | None
) -> DocumentVersion:
    if latest and latest.document.state == Document.State.ARCHIVED:
        latest.document.state = Document.State.ACTIVE
        latest.document.save(update_fields=["state"])
    # A file that could not be read is tried again: a limit may have been raised, or OCR installed.
    if latest and _holds(latest, file) and not (latest.problem and file.digest):
        return latest
    return DocumentVersion.objects.create(
        document=latest.document if latest else Document.objects.create(collection=collection, name=name),
        number=latest.number + 1 if latest else 1,
        digest=file.digest,
        size=file.size,
        status=DocumentVersion.Status.UNREAD if file.problem else DocumentVersion.Status.PENDING,
        problem=file.problem,
        due_at=Now() if collection.in_library and not file.problem else None,
    )


def _lock(collection: Collection) -> None:
    # Two uploads of one name must not both take the next number.
    note_change(collection.pk)


def _latest(collection: Collection, name: str) -> DocumentVersion | None:
    versions = DocumentVersion.objects.filter(
        document__collection=collection, document__name=name, document__purged_at=None
    )
    return versions.select_related("document").order_by("-number").first()


def _holds(version: DocumentVersion, file: _File) -> bool:
    return (version.digest, version.size) == (file.digest, file.size)


def _names_like(name: str) -> Iterator[str]:
    stem, suffix = _split_suffix(name)
    yield name
    yield from (f"{stem} ({number}){suffix}" for number in count(2))


def _clean_name(name: str) -> str:
    name = _one_line(name) or "unnamed"
    # The suffix chooses the reader, so a long name loses its middle.
    stem, suffix = _split_suffix(name)
    return name if len(name) <= _NAME_LENGTH else stem[: _NAME_LENGTH - len(suffix)] + suffix


def _split_suffix(name: str) -> tuple[str, str]:
    suffix = PurePosixPath(name).suffix[-20:]
    return name.removesuffix(suffix), suffix


def _one_line(text: str) -> str:
    """NFC, because macOS spells an accented name differently from other systems."""
    return "".join(
        " " if unicodedata.category(character) in ("Cc", "Zl", "Zp") else character
        for character in unicodedata.normalize("NFC", storable(text))
        if unicodedata.bidirectional(character) not in _DIRECTION_MARKS
    ).strip()
