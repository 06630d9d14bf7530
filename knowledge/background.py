"""Read and embed uploads in the background: one thread in each worker process, one version a turn.

A turn holds a lease on the database's clock. If its worker dies, the version falls due again, and the next
turn goes on from the last stored batch.
"""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from uuid import UUID, uuid4

from django.conf import settings
from django.db import Error, connection
from django.db.models import F, QuerySet
from django.db.models.expressions import Combinable
from django.db.models.functions import Now

from agfs.disk import DiskFull
from knowledge.documents import note_change
from knowledge.ingest import give_up, read_version
from knowledge.models import Document, DocumentVersion
from knowledge.search import embed_pending
from knowledge.search.embedders import EmbeddingFailed, configured_embedder
from tenants.scope import across_tenants, tenant_scope

LOOK_SECONDS = 2
MOST_CRASHES = 3
EMBEDDING_SECONDS = 10  # of one turn, so that a long document does not hold up new uploads
RETRY_SECONDS = 60

logger = logging.getLogger(__name__)


class _TurnOver(Exception):
    pass


def tend_library(stopping: threading.Event) -> None:
    """Runs until `stopping` is set."""
    caught_up, served = False, None
    while not stopping.is_set():
        try:
            if not caught_up:
                queue_unembedded()
                caught_up = True
            served = take_turn(stopping, after_tenant=served)
        except Exception:
            logger.exception("Work on the Library failed, and will be tried again.")
            connection.close()
            served = None
        if not served:
            stopping.wait(LOOK_SECONDS)
    connection.close()


def queue_unembedded() -> None:
    """Catch up with documents that were read before the embedding model was set."""
    if embedder := configured_embedder():
        versions = across_tenants(DocumentVersion).filter(
            status=DocumentVersion.Status.READY,
            due_at=None,
            document__state=Document.State.ACTIVE,
            document__collection__in_library=True,
        )
        versions.exclude(embedded_with=embedder.model).update(due_at=Now())


def take_turn(stopping: threading.Event, *, after_tenant: UUID | None = None) -> UUID | None:
    """Work on the version that has waited longest, another tenant's if there is one. Returns its tenant."""
    due = across_tenants(DocumentVersion).filter(due_at__lte=Now()).order_by("due_at")
    places = due.filter(tenant__suspended_at=None).values_list("tenant_id", "pk")
    found = (after_tenant and places.exclude(tenant=after_tenant).first()) or places.first()
    if found is None:
        return None
    (tenant_id, version_id), holder = found, uuid4()
    lease = _in(settings.FLOWNEX_LEASE_SECONDS)
    if due.filter(pk=version_id).update(holder=holder, due_at=lease, crashes=F("crashes") + 1):
        held = across_tenants(DocumentVersion).filter(pk=version_id, holder=holder)
        with tenant_scope(tenant_id):
            version = DocumentVersion.objects.select_related("document").get(pk=version_id)
            with _renewing(held):
                wait = _work(version, stopping)
            held.update(holder=None, crashes=0, due_at=None if wait is None else _in(wait))
            note_change(version.document.collection_id)
    return tenant_id


def embed_briefly(versions: list[UUID], *, seconds: float, stopping: threading.Event) -> bool:
    """Embed for about this long, and say whether that finished them."""
    deadline, started = time.monotonic() + seconds, False

    def check() -> None:
        nonlocal started
        if stopping.is_set() or (started and time.monotonic() > deadline):
            raise _TurnOver
        started = True

    with suppress(_TurnOver):
        embed_pending(versions=versions, check=check)
        return True
    return False


def _work(version: DocumentVersion, stopping: threading.Event) -> int | None:
    """Returns the seconds until the version's next turn, or None if it needs none."""
    if version.crashes > MOST_CRASHES:
        problem = f"Work on it stopped unexpectedly {MOST_CRASHES} times. The server's log may say why."
        if version.unfinished:
            give_up(version, problem)
        else:
            DocumentVersion.objects.filter(pk=version.pk).update(embedding_problem=problem)
        return None
    return _read(version, stopping) if version.unfinished else _embed(version, stopping)


def _read(version: DocumentVersion, stopping: threading.Event) -> int | None:
    def check() -> None:
        if stopping.is_set():
            raise _TurnOver

    try:
        version = read_version(version.pk, check=check)
    except _TurnOver:
        return 0
    except DiskFull:
        return RETRY_SECONDS
    # Embedding goes to the back of the queue, behind the documents that cannot be searched at all yet.
    return 0 if version.unfinished or configured_embedder() else None


def _embed(version: DocumentVersion, stopping: threading.Event) -> int | None:
    embedder, row = configured_embedder(), DocumentVersion.objects.filter(pk=version.pk)
    if embedder is None:
        return None
    try:
        if not embed_briefly([version.pk], seconds=EMBEDDING_SECONDS, stopping=stopping):
            return 0
    except EmbeddingFailed as failure:
        row.update(embedding_problem=str(failure))
        # The others would only meet the same failure, one after another.
        others = DocumentVersion.objects.filter(status=version.status, holder=None, due_at__lte=Now())
        others.update(due_at=_in(RETRY_SECONDS // 2))
        return RETRY_SECONDS
    row.update(embedded_with=embedder.model, embedding_problem="")
    return None


@contextmanager
def _renewing(held: QuerySet[DocumentVersion]) -> Iterator[None]:
    """A reader can be silent for minutes, so another thread keeps the lease."""
    over = threading.Event()

    def renew() -> None:
        while not over.wait(settings.FLOWNEX_LEASE_SECONDS / 4):
            with suppress(Error):
                held.update(due_at=_in(settings.FLOWNEX_LEASE_SECONDS))
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        over.set()


def _in(seconds: float) -> Combinable:
    return Now() + timedelta(seconds=seconds)
