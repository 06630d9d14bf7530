"""Remove what was stored of a document. `graphs.removal.purging` deals with the tasks that read it."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models.functions import Now

from agfs.blobs import delete_blob
from agfs.models import FileVersion
from knowledge.documents import note_change
from knowledge.models import Document, DocumentVersion, Passage, Segment, Table
from knowledge.search.index import forget_indexes

PURGED = "The document was purged."


@transaction.atomic
def withdraw(document: Document) -> None:
    """From now on no reading, search or query gets at the document."""
    Document.objects.filter(pk=document.pk, purged_at=None).update(
        state=Document.State.PURGING, purged_at=Now()
    )
    versions = DocumentVersion.objects.filter(document=document)
    versions.update(
        status=DocumentVersion.Status.UNREAD,
        problem=PURGED,
        warnings=[],
        fingerprint="",
        passage_count=0,
        passages_stored=0,
        embedding_problem="",
        due_at=None,
        holder=None,
    )


def erase(document: Document) -> None:
    """Finish with a withdrawn document that nothing quotes any more. Its name and versions' numbers stay."""
    versions = DocumentVersion.objects.filter(document=document)
    tables = Table.objects.filter(version__in=versions)
    for version in versions:
        Segment.objects.filter(version=version).only("pk").delete()
        Passage.including_unready.filter(version=version).only("pk").delete()
    # Blobs go before the rows that name them, so that a purge which is cut short can still find them.
    digests = {*versions.values_list("digest", flat=True), *tables.values_list("digest", flat=True)}
    drop_blobs(digests)
    with transaction.atomic():
        tables.delete()
        versions.update(digest="")
        Document.objects.filter(pk=document.pk).update(state=Document.State.PURGED)
    forget_indexes()
    note_change(document.collection_id)


def drop_blobs(digests: Iterable[str]) -> None:
    """Delete each blob, unless a document that is not purged, or a task's file, has the same bytes."""
    for digest in filter(None, digests):
        users = (
            DocumentVersion.objects.filter(digest=digest, document__purged_at=None),
            Table.objects.filter(digest=digest, version__document__purged_at=None),
            FileVersion.objects.filter(digest=digest, inline=None),
        )
        if not any(rows.exists() for rows in users):
            delete_blob(digest)
