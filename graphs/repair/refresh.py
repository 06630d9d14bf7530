"""Bring a finished task up to date with its documents, by hand or on a schedule."""

from datetime import timedelta
from pathlib import PurePosixPath
from typing import IO

from django.db.models.functions import Now
from django.utils.translation import gettext as _

from graphs.access import manages_document
from graphs.changes import Change, changing
from graphs.localising.counts import counted
from graphs.models import Source, TaskGraph
from graphs.repair.invalidation import go_on, take_in
from graphs.repair.staleness import holding_up_no_other, mark_stale, unfinished_versions
from graphs.repair.updates import Update, newer_versions, within_date
from graphs.states import TaskStatus
from graphs.tasks import actor_name
from knowledge.access import NotAllowed, who_may_open
from knowledge.documents import add_upload
from knowledge.library import sources_in
from knowledge.models import Document, DocumentVersion
from tenants.models import Member, User
from tenants.refusal import Refusal
from tenants.scope import across_tenants, tenant_scope

AT_REST = (TaskStatus.COMPLETED, TaskStatus.AWAITING_REVIEW)
MOST_DAYS = 366
PATIENCE = timedelta(seconds=5)  # before a refresh that is due looks again at what it waits for
SCHEDULE = "schedule"


def updates_for(task: TaskGraph) -> list[Update]:
    """Newer versions of its documents, and the documents that its collections have gained."""
    sources = list(task.sources.select_related("version__document"))
    homes = {source.version.document.collection_id for source in sources if source.use == Source.Use.SOURCE}
    had = {source.version.document_id for source in sources}
    updates = newer_versions(task)
    known = [*(source.version for source in sources), *(update.version for update in updates)]
    updates += [
        Update(version, None)
        for version in sources_in(task.collections.filter(pk__in=homes), besides=known)
        if version.document_id not in had
        and version.document.created_at > task.created_at
        and version.status == DocumentVersion.Status.READY
    ]
    return within_date(task, updates)


def refresh_task(*, task: TaskGraph, actor: User | None) -> list[Update]:
    """Returns what it took in. With nothing, it changes nothing and asks no model.

    While a newer version is still being read, the refresh is put off until that is done.
    """
    mark_stale(task)
    with changing(task.pk) as change:
        if not (change.task.status in AT_REST and change.task.reports.exists()):
            raise Refusal(_("Only a task that has finished its report can be refreshed."))
        if unfinished_versions(task).exists():
            change.set(refresh_at=change.now + PATIENCE)
            change.record("refresh_waits", "A newer version is being read", agent=actor_name(actor))
            return []
        return _refresh(change, agent=actor_name(actor))


def schedule_refresh(*, task: TaskGraph, days: int | None, actor: User | None) -> None:
    if days is not None and not 1 <= days <= MOST_DAYS:
        raise Refusal(_("A refresh can be scheduled every 1 to 366 days."))
    with changing(task.pk) as change:
        change.set(refresh_days=days)
        _plan_next(change)
        summary = f"Every {days} days" if days else "Never"
        change.record("refresh_scheduled", summary, agent=actor_name(actor), data={"days": days})


def own_documents(task: TaskGraph) -> list[Document]:
    """Those that were uploaded with the task. The Library's get their versions there."""
    sources = task.sources.filter(use__in=[Source.Use.SOURCE, Source.Use.POLICY])
    documents = Document.objects.filter(
        pk__in=sources.values("version__document"), collection__in_library=False, purged_at=None
    )
    return list(documents.select_related("collection").order_by("name"))


def add_version(
    *, task: TaskGraph, document: Document, name: str, stream: IO[bytes], actor: Member
) -> DocumentVersion:
    """A newer version of one of the task's own uploads, whatever the new file is called."""
    if document not in own_documents(task):
        raise Refusal(_("That is none of this task’s own uploads. Add the version in the Library."))
    if not manages_document(actor, document):
        raise NotAllowed(_("Only the document’s owner or an admin can give it a new version."))
    suffix = PurePosixPath(document.name).suffix.lower()
    if PurePosixPath(name).suffix.lower() != suffix:
        raise Refusal(_("A new version is a file of the same kind (%(suffix)s).") % {"suffix": suffix})
    version = add_upload(collection=document.collection, name=document.name, stream=stream)[0]
    DocumentVersion.objects.filter(pk=version.pk, status=DocumentVersion.Status.PENDING).update(due_at=Now())
    return version


def refresh_due() -> None:
    """A chore. The task's lock lets only one worker start each refresh."""
    due = across_tenants(TaskGraph).filter(refresh_at__lte=Now(), tenant__suspended_at=None)
    for task in list(due):
        with tenant_scope(task.tenant_id), holding_up_no_other(task):
            ready = task.status in AT_REST and not unfinished_versions(task).exists()
            if ready:
                mark_stale(task)
            try:
                with changing(task.pk) as change:
                    _when_due(change, ready=ready)
            except Refusal as refusal:
                with changing(task.pk) as change:
                    _plan_next(change)
                    change.record("refresh_refused", str(refusal), agent=SCHEDULE)


def _when_due(change: Change, *, ready: bool) -> None:
    task = change.task
    if not task.refresh_at or task.refresh_at > change.now:
        return
    if task.status in (TaskStatus.FAILED, TaskStatus.CANCELLED):
        raise Refusal(_("Only a task that has finished its report can be refreshed."))
    if not (ready and task.status in AT_REST and task.reports.exists()):
        TaskGraph.objects.filter(pk=task.pk).update(refresh_at=change.now + PATIENCE)
        return
    creator = Member.objects.filter(user=task.creator_id, user__is_active=True)
    if task.creator_id and not who_may_open(creator, task.collections.all()).exists():
        raise Refusal(_("The task’s creator may no longer open its collections, so it cannot go on."))
    _refresh(change, agent=SCHEDULE)


def _refresh(change: Change, *, agent: str) -> list[Update]:
    updates = updates_for(change.task)
    _plan_next(change)
    summary = f"{counted(len(updates), 'document')} changed" if updates else "Nothing has changed"
    change.record("refresh", summary, agent=agent, inputs=[str(update.version.pk) for update in updates])
    if updates:
        take_in(change, updates, agent=agent)
        go_on(change, agent=agent)
    return updates


def _plan_next(change: Change) -> None:
    days = change.task.refresh_days
    change.set(refresh_at=change.now + timedelta(days=days) if days else None)
