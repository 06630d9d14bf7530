"""What a reviewer asks for, and the rules that hold for every kind of decision."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from graphs.access import REVIEWING_ROLES, among, check_steers_task, visible_tasks
from graphs.models import Claim, TaskGraph, TaskNode
from graphs.preferences import review_rules
from graphs.states import TaskStatus
from knowledge.access import NotAllowed
from knowledge.storable import typed_text
from tenants.models import Member
from tenants.refusal import Refusal

REASON_LENGTH = 2_000
MOST_CHOICES = 200

Verb = Literal["approve", "reject", "edit"]


@dataclass(frozen=True, kw_only=True)
class Choice:
    subject: TaskNode | Claim
    decision: Verb
    reason: str = ""
    text: str = ""  # a claim's new wording
    seen: str = ""  # the subject's stamp when it was shown; if given, it must not have changed
    overrule: bool = False  # an earlier decision by a person; for an edit, the judge's doubt


def can_decide(member: Member) -> bool:
    return member.role in REVIEWING_ROLES


def is_barred(member: Member, task: TaskGraph) -> bool:
    """From approving and editing. Anyone who reviews may still reject their own task's work."""
    return task.creator_id == member.user_id and not review_rules().self_approval


def tasks_to_review(member: Member) -> QuerySet[TaskGraph]:
    if not can_decide(member):
        return TaskGraph.objects.none()
    tasks = visible_tasks(member).exclude(status=TaskStatus.CANCELLED)
    return tasks if review_rules().self_approval else tasks.exclude(creator=member.user_id)


def subjects_of(member: Member, ids: Collection[UUID]) -> dict[UUID, TaskNode | Claim]:
    """The nodes and claims with these ids that the member may see."""
    seen = among(visible_tasks(member))
    nodes, claims = TaskNode.objects.filter(seen), Claim.objects.filter(seen)
    return {**nodes.select_related("task").in_bulk(ids), **claims.select_related("task").in_bulk(ids)}


def check_choice(member: Member, task: TaskGraph, choice: Choice) -> None:
    if not can_decide(member):
        raise NotAllowed(_("Only a reviewer or an admin can decide this."))
    check_steers_task(member, task)
    if choice.decision != "reject" and is_barred(member, task):
        raise NotAllowed(_("You started this task, so someone else must approve or edit its work."))
    check_reason(choice.reason)
    if task.status == TaskStatus.CANCELLED:
        raise Refusal(_("The task is cancelled. Resume it first."))


def check_reason(typed: str) -> str:
    """A person's reason as it is stored, and as an agent is told it."""
    reason = typed_text(typed)
    if len(reason) > REASON_LENGTH:
        raise Refusal(_("A reason has at most 2,000 characters."))
    return reason
