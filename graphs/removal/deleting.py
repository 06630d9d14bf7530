"""Delete a whole task, with its content and its events. The tenant's chain records that it was there."""

from collections.abc import Collection as Several
from functools import partial
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from agents.web.models import GivenAddress
from agfs.models import FileVersion, Space
from audit import log
from graphs.access import check_admin
from graphs.conversations import GOAL_LENGTH
from graphs.files.keeping import erase_results
from graphs.models import Citation, Conversation, Source, TaskGraph
from graphs.states import TASK_ACTIVE
from knowledge.erasing import drop_blobs
from knowledge.models import Collection, Document, DocumentVersion, Table
from knowledge.search.index import forget_indexes
from tenants.events import record
from tenants.models import Member
from tenants.refusal import Refusal

_MARKS = {"en": "[A deleted task]", "zh": "［已删除的任务］"}


def delete_task(*, task: TaskGraph, actor: Member) -> None:
    """All of it or none. Blobs go after the commit; the collector finds any that a crash leaves."""
    check_admin(actor)
    with transaction.atomic():
        present = TaskGraph.objects.select_for_update().filter(pk=task.pk).first()
        if not present:
            raise Refusal(_("The task has already been deleted."))
        if present.status in TASK_ACTIVE:
            raise Refusal(_("The task is under way. Cancel it first, or wait until it ends."))
        digests = _delete(present, actor)
        notify = partial(import_string(settings.FLOWNEX_NOTIFY), tenant_id=task.tenant_id, task_id=task.pk)
        transaction.on_commit(notify, robust=True)
    forget_indexes()
    drop_blobs(digests)


def _delete(task: TaskGraph, actor: Member) -> set[str]:
    """Returns the blobs let go."""
    uploads = _own_collections(task)
    _leave_conversation(task)
    files = FileVersion.objects.filter(space=task.space_id, inline=None)
    digests = set(files.values_list("digest", flat=True)) | erase_results(task)
    GivenAddress.objects.filter(pages__in=TaskGraph.objects.filter(pk=task.pk).values("pages")).delete()
    TaskGraph.objects.filter(pk=task.pk).delete()
    Space.objects.filter(pk=task.space_id).delete()
    Conversation.objects.filter(pk=task.conversation_id, tasks=None).delete()
    digests |= _delete_unused(uploads)
    # The database lets the events go only once this one stands. It holds none of the task's words.
    data = {"task": task.pk, "event_count": task.event_count, "event_head": task.event_head}
    record(log.Entry(type="task_deleted", summary=str(task.pk), agent=actor.user.email, data=data))
    log.read(tenant_id=task.tenant_id, task_id=task.pk).delete()
    return digests


def _own_collections(task: TaskGraph) -> set[UUID]:
    """Of its uploads, fetched pages and tools' answers. Only the log names an upload that was left out."""
    left_out = log.read(tenant_id=task.tenant_id, task_id=task.pk).filter(type="sources_left_out")
    versions = DocumentVersion.objects.filter(
        Q(pk__in=task.sources.values("version"))
        | Q(pk__in=[version for event in left_out for version in event.content["inputs"]])
    )
    held = Q(pk__in=versions.values("document__collection")) | Q(pk=task.pages_id)
    return set(Collection.objects.filter(held, in_library=False, owner=None).values_list("pk", flat=True))


def _leave_conversation(task: TaskGraph) -> None:
    """Follow-ups keep their own copies of its claims, and lose its goal."""
    others = TaskGraph.objects.filter(conversation=task.conversation_id).exclude(pk=task.pk)
    for later in others.select_for_update(no_key=True).order_by("pk"):
        if goals := later.brief.get("conversation"):
            mark = _MARKS[later.language]
            later.brief["conversation"] = [
                mark if goal == task.goal[:GOAL_LENGTH] else goal for goal in goals
            ]
        if later.follows_id == task.pk:
            later.follows_id = task.follows_id
        later.save(update_fields=["brief", "follows"])


def _delete_unused(collections: Several[UUID]) -> set[str]:
    documents = _unused(Document.objects.filter(collection__in=collections))
    digests = {
        *DocumentVersion.objects.filter(document__in=documents).values_list("digest", flat=True),
        *Table.objects.filter(version__document__in=documents).values_list("digest", flat=True),
    }
    documents.delete()
    fetching = TaskGraph.objects.filter(pages__in=collections).values("pages")
    Collection.objects.filter(pk__in=collections, documents=None).exclude(pk__in=fetching).delete()
    return digests


def _unused(documents: QuerySet[Document]) -> QuerySet[Document]:
    for users in (Source.objects, Citation.objects):
        documents = documents.exclude(
            pk__in=users.filter(version__document__in=documents).values("version__document")
        )
    return documents
