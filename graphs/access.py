"""Which tasks and documents a member may see. Every way in loads them through here.

A task's claims, files and events hold its sources' text. So whatever else entitles someone to a task, they
see it only if they may open every collection that it draws on.
"""

from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from graphs.models import Approval, Claim, Decision, HelpRequest, Source, TaskGraph, TaskNode, Verdict
from graphs.states import NodeStatus, TaskStatus
from knowledge.access import NotAllowed, entitled_to, manages_collection, open_collections, who_may_open
from knowledge.models import Audience, Collection, Document, DocumentVersion
from tenants.models import Member, Role, roles_from

REVIEWING_ROLES = (Role.REVIEWER, Role.ADMIN)

_Chosen = TaskGraph.members.through
_DrawsOn = TaskGraph.collections.through


def visible_tasks(member: Member) -> QuerySet[TaskGraph]:
    chosen = _Chosen.objects.filter(member=member).values("taskgraph")
    entitled = Q(creator=member.user_id) | Q(audience=Audience.TENANT) | Q(pk__in=chosen)
    if member.role in REVIEWING_ROLES:
        entitled |= (
            _open_to_reviewers()
            | Q(pk__in=HelpRequest.objects.filter(closed_by=member.user_id).values("task"))
            | Q(pk__in=Approval.objects.filter(person=member.user_id).values("task"))
            | Q(pk__in=Decision.objects.filter(person=member.user_id).values("claim__task"))
        )
    closed = _DrawsOn.objects.filter(taskgraph=OuterRef("pk")).exclude(collection__in=entitled_to(member))
    # A socket keeps its member for hours, so the membership is looked up again. A key may act below it.
    unchanged = Member.objects.filter(pk=member.pk, role__in=roles_from(member.role), user__is_active=True)
    return TaskGraph.objects.filter(entitled, ~Exists(closed), Exists(unchanged))


def among(tasks: QuerySet[TaskGraph], path: str = "task") -> Exists:
    """A filter for rows whose task is one of these. `task__in` would first test every task of the tenant."""
    return Exists(tasks.filter(pk=OuterRef(path)))


def viewers_of(task_id: UUID) -> QuerySet[Member]:
    """The members whose `visible_tasks` hold the task, in one query however many they are."""
    task = TaskGraph.objects.filter(pk=task_id)
    answered = (
        Exists(HelpRequest.objects.filter(task=task_id, closed_by=OuterRef("user")))
        | Exists(Approval.objects.filter(task=task_id, person=OuterRef("user")))
        | Exists(Decision.objects.filter(claim__task=task_id, person=OuterRef("user")))
    )
    entitled = (
        Q(user__in=task.values("creator"))
        | Exists(task.filter(audience=Audience.TENANT))
        | Q(pk__in=_Chosen.objects.filter(taskgraph=task_id).values("member"))
        | Q(Exists(task.filter(_open_to_reviewers())) | answered, role__in=REVIEWING_ROLES)
    )
    members = Member.objects.filter(entitled, user__is_active=True)
    return who_may_open(members, Collection.objects.filter(tasks=task_id))


def visible_versions(member: Member) -> QuerySet[DocumentVersion]:
    """Those in collections that the member may open, and the uploads of tasks that they may see."""
    used = Source.objects.filter(among(visible_tasks(member)), version=OuterRef("pk"))
    return DocumentVersion.objects.filter(Q(document__collection__in=open_collections(member)) | Exists(used))


def visible_documents(member: Member) -> QuerySet[Document]:
    versions = visible_versions(member).filter(document=OuterRef("pk"))
    return Document.objects.filter(Exists(versions)).select_related("collection")


def manages_task(member: Member, task: TaskGraph) -> bool:
    return task.creator_id == member.user_id or member.role == Role.ADMIN


def check_manages_task(member: Member, task: TaskGraph) -> None:
    if not manages_task(member, task):
        raise NotAllowed(_("Only the task’s creator or an admin can cancel or share it."))


def check_steers_task(member: Member, task: TaskGraph) -> None:
    """Before a resume, retry or skip. A task that runs again still reads no more than its creator may."""
    if not (manages_task(member, task) or member.role in REVIEWING_ROLES):
        raise NotAllowed(_("Only the task’s creator, a reviewer or an admin can make it go on."))
    creator = Member.objects.filter(user=task.creator_id) if task.creator_id else Member.objects.none()
    if creator.exists() and not who_may_open(creator, task.collections.all()).exists():
        raise NotAllowed(_("The task’s creator may no longer open its collections, so it cannot go on."))


def manages_document(member: Member, document: Document) -> bool:
    """Of a document that the member may see."""
    if document.collection.in_library:
        return manages_collection(member, document.collection)
    own = Source.objects.filter(version__document=document, task__creator=member.user_id)
    return member.role == Role.ADMIN or own.exists()


def describes_document(member: Member, document: Document) -> bool:
    """Whether they may set the date and standing of a document that they may see."""
    return document.collection.in_library or manages_document(member, document)


def check_describes_document(member: Member, document: Document) -> None:
    if not describes_document(member, document):
        raise NotAllowed(_("Only the task’s creator or an admin can change its uploads."))


def _open_to_reviewers() -> Q:
    """A task that nobody owns, or that waits for a person. An admin's alert is such a request too.

    Whoever answers a request or decides something also keeps sight of the task, to see what came of it.
    """
    requests = HelpRequest.objects.filter(closed_at=None).values("task")
    held = TaskNode.objects.filter(status=NodeStatus.AWAITING_REVIEW).values("task")
    unjudged = Claim.objects.filter(task=OuterRef("pk"), current=True, verdict=Verdict.PENDING)
    return (
        Q(creator=None)
        | Q(status=TaskStatus.AWAITING_REVIEW)
        | Q(pk__in=requests)
        | (Q(pk__in=held) & ~Q(status=TaskStatus.CANCELLED))
        | (~Q(review=TaskGraph.Review.NONE) & Q(Exists(unjudged)))
    )


def check_admin(member: Member) -> None:
    if member.role != Role.ADMIN:
        raise NotAllowed(_("Only an admin can read or verify the whole log, or delete a task."))
