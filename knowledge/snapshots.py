"""Keep a fetched page as a document, named by its address, so that a citation outlives the page."""

from io import BytesIO
from uuid import UUID

from django.db import transaction

from agfs.blobs import store_blob
from knowledge.documents import note_change
from knowledge.models import Document, DocumentVersion


def snapshot_of(collection_id: UUID, url: str) -> DocumentVersion | None:
    """A purged one too, so that its task does not fetch the text again."""
    versions = DocumentVersion.objects.filter(document__collection=collection_id, document__name=url)
    return versions.select_related("document").first()


def keep_snapshot(*, collection_id: UUID, url: str, kind: str, content: bytes) -> DocumentVersion:
    """If another agent has taken one meanwhile, that is returned: a task cites one state of a page."""
    blob = store_blob(BytesIO(content))
    with transaction.atomic():
        note_change(collection_id)  # locks the collection
        return snapshot_of(collection_id, url) or DocumentVersion.objects.create(
            document=Document.objects.create(collection_id=collection_id, name=url, fetched_as=kind),
            number=1,
            digest=blob.digest,
            size=blob.size,
        )
