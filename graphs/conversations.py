"""Follow-ups: a new task in a finished one's conversation, with its documents and its verified claims."""

from collections.abc import Sequence

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from agents.extractive.goals import commissions_report
from agents.protocol import Brief
from graphs.access import manages_task, visible_tasks
from graphs.models import Claim, Project, Source, TaskGraph, Verdict
from graphs.states import TaskStatus
from graphs.tasks import check_goal, create_task
from knowledge.access import NotAllowed
from knowledge.models import Document, DocumentVersion
from tenants.models import Member
from tenants.refusal import Refusal

REPLY_WORDS, GOALS_REMEMBERED, GOAL_LENGTH = 250, 5, 1_000


def thread_of(task: TaskGraph, member: Member) -> QuerySet[TaskGraph]:
    """The conversation's tasks that the member may see, oldest first. Each is shared by itself."""
    # Asked directly, SQLite would walk all the tenant's tasks to get them in order.
    turns = TaskGraph.objects.filter(conversation=task.conversation_id)
    return visible_tasks(member).filter(pk__in=turns).order_by("created_at", "pk")


def is_reply(task: TaskGraph) -> bool:
    return bool(task.brief.get("conversation")) and not commissions_report(task.goal)


def may_follow_up(member: Member, task: TaskGraph) -> bool:
    """A follow-up's creator can share and purge its uploads, so it must not give anyone those rights."""
    uploads = _read_by(task).filter(document__collection__in_library=False)
    return manages_task(member, task) or not (task.web or uploads.exists())


def follow_up(
    *, task: TaskGraph, goal: str, member: Member, hold_plan: bool = False, idempotency_key: str = ""
) -> TaskGraph:
    """A question gets a short reply; a goal that asks for a report gets one."""
    goal = check_goal(goal)
    if not may_follow_up(member, task):
        raise NotAllowed(
            _("This task rests on its creator’s uploads, so only they or an admin can follow it up.")
        )
    if task.status != TaskStatus.COMPLETED:
        raise Refusal(_("A follow-up needs a finished task. Wait until this one has its report."))
    before, reply = Brief.model_validate(task.brief), not commissions_report(goal)
    brief = Brief(
        audience="" if reply else before.audience,
        words=REPLY_WORDS if reply else None,
        tone=before.tone,
        as_of=before.as_of,
        conversation=(*before.conversation, task.goal[:GOAL_LENGTH])[-GOALS_REMEMBERED:],
    )
    return create_task(
        creator=member.user,
        goal=goal,
        sources=_newest(_read_by(task)),
        web=task.web,
        model=task.model,
        review=task.review,
        brief=brief,
        project=Project.objects.filter(entries__task=task).first(),
        follows=task,
        hold_plan=hold_plan,
        idempotency_key=idempotency_key,
    )


def undermined(task: TaskGraph) -> QuerySet[Claim]:
    """Its reused claims whose originals have been rejected since."""
    reused = task.claims.filter(current=True, verdict=Verdict.VERIFIED, origin__verdict=Verdict.REJECTED)
    return reused.select_related("node")


def _read_by(task: TaskGraph) -> QuerySet[DocumentVersion]:
    """A policy is a plain source here: its obligations have been assessed once."""
    sources = task.sources.filter(use__in=[Source.Use.SOURCE, Source.Use.POLICY])
    return DocumentVersion.objects.filter(pk__in=sources.values("version"))


def _newest(versions: QuerySet[DocumentVersion]) -> Sequence[DocumentVersion]:
    """As any new task, it gets each document as it stands now, and none that was archived or purged."""
    documents = Document.objects.filter(versions__in=versions, state=Document.State.ACTIVE, purged_at=None)
    readable = DocumentVersion.objects.filter(document__in=documents).exclude(
        status=DocumentVersion.Status.UNREAD
    )
    return list(
        {one.document_id: one for one in readable.select_related("document").order_by("number")}.values()
    )
