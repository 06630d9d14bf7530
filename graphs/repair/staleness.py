"""Notice newer versions of a task's documents, and mark the claims whose grounds they change."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import InterfaceError, OperationalError
from django.db.models import F, QuerySet

from graphs.changes import changing
from graphs.claims import ledger
from graphs.localising.counts import counted
from graphs.models import Claim, Source, TaskGraph
from graphs.repair.impact import resting_on
from graphs.repair.renewal import Renewal
from graphs.repair.updates import READ, newer_versions
from knowledge.documents import newest_versions
from knowledge.models import DocumentVersion
from tenants.scope import across_tenants, tenant_scope

logger = logging.getLogger(__name__)


def stale_claims(task: TaskGraph) -> QuerySet[Claim]:
    return Claim.objects.filter(task=task, current=True, stale=True).order_by("node__position", "position")


def mark_stale(task: TaskGraph) -> None:
    """Queries may run again, so the comparison is made before the task is locked."""
    updates = newer_versions(task)
    replaced = {update.replaces.version_id for update in updates if update.replaces}
    if not replaced:
        return
    citable = task.sources.filter(use__in=[*READ, Source.Use.WEB, Source.Use.TOOL])
    read = set(citable.values_list("version", flat=True))
    renewal = Renewal((read - replaced) | {update.version.pk for update in updates})
    current = Claim.objects.filter(task=task, current=True)
    citing = ledger.with_grounds(current.filter(citations__version__in=replaced).distinct())
    grounds = renewal.own_grounds(list(citing.prefetch_related("premises__citations__version__document")))
    stale: set[UUID] = {pk for pk, evidence in grounds.items() if evidence is None}
    stale |= resting_on(task, stale)
    with changing(task.pk) as change:
        current.exclude(pk__in=stale).filter(stale=True).update(stale=False)
        current.filter(pk__in=stale).update(stale=True)
        inputs = [str(update.version.pk) for update in updates]
        summary = f"{counted(len(updates), 'newer document')}, {counted(len(stale), 'stale claim')}"
        change.record("claims_stale", summary, inputs=inputs, data={"claims": sorted(stale)})


@contextmanager
def holding_up_no_other(task: TaskGraph) -> Iterator[None]:
    """A chore serves every tenant in turn, so it must get past a task on which it always fails."""
    try:
        yield
    except (OperationalError, InterfaceError):
        raise  # the database is away for all of them, and the chore starts again
    except Exception:
        logger.exception("Task %s could not be brought up to date with its documents.", task.pk)


def compare_new_versions() -> None:
    """A chore. Two workers may compare one version at once, to the same effect."""
    waiting = across_tenants(DocumentVersion).filter(
        compared=False, number__gt=1, status=DocumentVersion.Status.READY
    )
    for version in list(waiting.order_by("created_at")):
        with tenant_scope(version.tenant_id):
            older = Source.objects.filter(
                use__in=READ, version__document=version.document_id, version__number__lt=version.number
            )
            for task in TaskGraph.objects.filter(pk__in=older.values("task")):
                with holding_up_no_other(task):
                    mark_stale(task)
            DocumentVersion.objects.filter(pk=version.pk).update(compared=True)


def unfinished_versions(task: TaskGraph) -> QuerySet[DocumentVersion]:
    """Newer versions of its sources that are still being read."""
    own = task.sources.filter(use__in=READ).values("version")
    return DocumentVersion.objects.filter(
        document__versions__in=own,
        document__versions__number__lt=F("number"),
        status__in=[DocumentVersion.Status.PENDING, DocumentVersion.Status.READING],
    )


def unreadable_versions(task: TaskGraph) -> list[DocumentVersion]:
    """Where a source's newest version could not be read, so that the task keeps to an older one."""
    own = task.sources.filter(use__in=READ)
    newest = newest_versions(own.values_list("version__document__collection", flat=True))
    unread = newest.filter(document__in=own.values("version__document"), status=DocumentVersion.Status.UNREAD)
    return list(unread.exclude(pk__in=own.values("version")))
