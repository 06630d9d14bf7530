"""Read a stored version of a document into passages, tables and the search index.

Each batch commits under a lock on the version and starts where the stored passages end. So a worker resumes
what a crashed one left, and two workers at once share the work instead of doubling it.
"""

import hashlib
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.db import transaction

from agfs.blobs import blob_path, store_blob
from knowledge.content import Block, Limits, Reading, TableContent, Unreadable
from knowledge.documents import note_change
from knowledge.erasing import drop_blobs
from knowledge.models import DocumentVersion, Passage, Segment, Table
from knowledge.readers import FETCHED_PAGE, read_file
from knowledge.search.postings import pack_ids, pack_postings
from knowledge.storable import storable

BATCH_PASSAGES = 200

Status = DocumentVersion.Status
_UNFINISHED = (Status.PENDING, Status.READING)


def read_version(version_id: UUID, *, check: Callable[[], None] = lambda: None) -> DocumentVersion:
    """Leave the version ready, or unread with its cause. `check` may raise to stop between batches."""
    versions = DocumentVersion.objects.select_related("document").filter(pk=version_id)
    check()
    if versions.filter(status__in=_UNFINISHED).update(status=Status.READING):
        version, tables = versions.get(), []
        note_change(version.document.collection_id)
        try:
            with tempfile.TemporaryDirectory(prefix="flownex-") as folder:
                reading = _read(version, Path(folder), check)
                # A page comes in mid-task, and its tables could take the names that queries already use.
                found = () if version.document.fetched_as else reading.tables
                tables = [_table(version, *numbered) for numbered in enumerate(found)]
        except Unreadable as problem:
            give_up(version, str(problem))
        else:
            _store(version, reading, tables, check)
        finally:
            if versions.filter(document__purged_at__isnull=False).exists():
                drop_blobs(table.digest for table in tables)
            note_change(version.document.collection_id)
    return versions.get()


@transaction.atomic
def give_up(version: DocumentVersion, problem: str) -> None:
    if _lock(version).unfinished:
        _discard(version)
        version.status, version.problem = Status.UNREAD, storable(problem)
        version.save(update_fields=["status", "problem"])


def _read(version: DocumentVersion, folder: Path, check: Callable[[], None]) -> Reading:
    limits = Limits(
        pages=settings.FLOWNEX_MAX_PAGES,
        table_rows=settings.FLOWNEX_MAX_TABLE_ROWS,
        unpacked_bytes=settings.FLOWNEX_MAX_ARCHIVE_MB * 1_000_000,
    )
    document = version.document
    name = f"page{FETCHED_PAGE}" if document.fetched_as == "html" else document.file_name
    with blob_path(version.digest) as path:
        return read_file(path, name=name, folder=folder, limits=limits, check=check)


def _store(
    version: DocumentVersion, reading: Reading, tables: list[Table], check: Callable[[], None]
) -> None:
    digest = hashlib.sha256()
    for block in reading.blocks:
        digest.update(repr(block).encode())
    version.fingerprint, version.passage_count = digest.hexdigest(), len(reading.blocks)
    _begin(version)
    for start in range(0, len(reading.blocks), BATCH_PASSAGES):
        check()
        if not _store_batch(version, start, reading.blocks[start : start + BATCH_PASSAGES]):
            return
        note_change(version.document.collection_id)
    check()
    with transaction.atomic():
        if _still_ours(version):
            Table.objects.bulk_create(tables)
            version.status, version.warnings = Status.READY, [storable(text) for text in reading.warnings]
            version.save(update_fields=["status", "warnings"])


@transaction.atomic
def _begin(version: DocumentVersion) -> None:
    stored = _lock(version)
    if stored.status == Status.READING and stored.fingerprint != version.fingerprint:
        if stored.fingerprint:
            _discard(version)
        version.passages_stored = 0
        version.save(update_fields=["fingerprint", "passage_count", "passages_stored"])


def _store_batch(version: DocumentVersion, start: int, blocks: Sequence[Block]) -> bool:
    passages = [_passage(version, *numbered) for numbered in enumerate(blocks, start)]
    postings = pack_postings(passages, document=version.document.name)
    with transaction.atomic():
        if not _still_ours(version):
            return False
        if not version.segments.filter(start=start).exists():
            ids = pack_ids(Passage.objects.bulk_create(passages))
            Segment.objects.create(version=version, start=start, passage_ids=ids, postings=postings)
            DocumentVersion.objects.filter(pk=version.pk).update(passages_stored=start + len(blocks))
    return True


def _lock(version: DocumentVersion) -> DocumentVersion:
    return DocumentVersion.objects.select_for_update(no_key=True).get(pk=version.pk)


def _still_ours(version: DocumentVersion) -> bool:
    stored = _lock(version)
    return stored.status == Status.READING and stored.fingerprint == version.fingerprint


def _discard(version: DocumentVersion) -> None:
    version.segments.all().delete()
    Passage.including_unready.filter(version=version).delete()


def _passage(version: DocumentVersion, position: int, block: Block) -> Passage:
    return Passage(
        version=version,
        position=position,
        kind=block.kind,
        locator=storable(block.locator)[:300],
        page=block.page,
        heading=storable(block.heading),
        text=storable(block.text),
    )


def _table(version: DocumentVersion, position: int, table: TableContent) -> Table:
    with Path(table.parquet).open("rb") as parquet:
        blob = store_blob(parquet)
    schema = [
        {
            **column.model_dump(),
            "name": storable(column.name),
            "unit": storable(column.unit),
            "examples": [storable(example) for example in column.examples],
        }
        for column in table.columns
    ]
    return Table(
        version=version,
        position=position,
        name=storable(table.name)[:300],
        locator=storable(table.locator)[:300],
        title=storable(table.title),
        schema=schema,
        row_count=table.row_count,
        notes=[storable(note) for note in table.notes],
        digest=blob.digest,
    )
