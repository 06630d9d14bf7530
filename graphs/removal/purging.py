"""Delete a document: archive it, or purge it from the Library and from every task that could read it."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from agents.web.models import CachedSearch
from audit.log import Entry
from graphs.access import manages_document, visible_tasks
from graphs.changes import changing
from graphs.files.keeping import with_later_readers
from graphs.models import (
    Citation,
    Source,
    TaskGraph,
)
from graphs.removal.traces import erase_traces
from knowledge import erasing
from knowledge.access import NotAllowed
from knowledge.documents import note_change
from knowledge.models import Document
from tenants.events import record
from tenants.models import Member
from tenants.refusal import Refusal

LISTED = 50


@dataclass(frozen=True)
class Usage:
    """What deleting a document would touch, as one member may know it."""

    citing: list[TaskGraph]  # the newest of those that they may see
    more_citing: int  # the rest, seen or not
    not_citing: int  # tasks that only had it among their sources


def usage_of(document: Document, member: Member) -> Usage:
    citations = Citation.objects.filter(version__document=document)
    citing = TaskGraph.objects.filter(pk__in=citations.values("claim__task"))
    named = list(visible_tasks(member).filter(pk__in=citing).order_by("-created_at")[:LISTED])
    return Usage(named, citing.count() - len(named), _readers_of(document).exclude(pk__in=citing).count())


def archive_document(*, document: Document, actor: Member) -> None:
    """New tasks do not get it. Tasks that have it keep it, and their citations still open."""
    _move(document, Document.State.ARCHIVED, "document_archived", actor)


def restore_document(*, document: Document, actor: Member) -> None:
    _move(document, Document.State.ACTIVE, "document_restored", actor)


def purge_document(*, document: Document, actor: Member) -> None:
    """Each step commits and can be repeated, so purging again finishes a purge that was cut short."""
    _check(actor, document)
    with transaction.atomic():
        erasing.withdraw(document)
        record(_entry("document_purged", document, actor))
    versions = set(document.versions.values_list("pk", flat=True))
    for task_id in with_later_readers(_readers_of(document).values_list("pk", flat=True)):
        with changing(task_id) as change:
            inputs = sorted(map(str, versions))
            change.record("source_purged", document.name, agent=actor.user.email, inputs=inputs)
            replaced = erase_traces(change, versions)
        erasing.drop_blobs(replaced)
    CachedSearch.objects.all().delete()  # its snippets may be the words of a purged page
    erasing.erase(document)


def _check(actor: Member, document: Document) -> None:
    if not manages_document(actor, document):
        raise NotAllowed(_("Only the document’s owner or an admin can delete or restore it."))


@transaction.atomic
def _move(document: Document, state: Document.State, event: str, actor: Member) -> None:
    _check(actor, document)
    if not Document.objects.filter(pk=document.pk, purged_at=None).update(state=state):
        raise Refusal(_("The document was purged."))
    note_change(document.collection_id)
    record(_entry(event, document, actor))


def _entry(event: str, document: Document, actor: Member) -> Entry:
    # Admins read the tenant's chain, and a private collection's names are not theirs to know.
    return Entry(type=event, summary="", agent=actor.user.email, inputs=[str(document.pk)])


def _readers_of(document: Document) -> QuerySet[TaskGraph]:
    return TaskGraph.objects.filter(pk__in=Source.objects.filter(version__document=document).values("task"))
