"""Ask people for help, show each their requests, and alert the admins when nobody can answer."""

import logging

from django.db.models import Exists, OuterRef, Q, QuerySet

from graphs.access import among, visible_tasks
from graphs.changes import Change, changing
from graphs.models import HelpRequest, TaskNode
from graphs.states import PauseReason
from knowledge.access import who_may_open
from knowledge.models import Collection
from tenants.models import Member, Role, User
from tenants.scope import across_tenants, tenant_scope

ONLY_ADMINS_CAN_HELP = (PauseReason.MODEL, PauseReason.MONTH_BUDGET)

logger = logging.getLogger(__name__)


def ask_for_help(change: Change, *, kind: str, problem: str, node: TaskNode | None = None) -> None:
    request = HelpRequest.objects.create(task=change.task, node=node, kind=kind, problem=problem)
    change.record("help_requested", kind, node=node, data={"request": request.pk, "kind": kind})
    if _unattended(HelpRequest.objects.filter(pk=request.pk)).exists():
        _alert(change, request)


def open_requests(member: Member) -> QuerySet[HelpRequest]:
    """An analyst sees those of their own tasks; reviewers and admins see all. Alerts come first."""
    requests = HelpRequest.objects.filter(among(visible_tasks(member)), closed_at=None)
    if member.role == Role.ANALYST:
        requests = requests.filter(task__creator=member.user_id)
    return requests.alias(calm=Q(alerted_at=None)).order_by("calm", "created_at")


def alert_admins() -> None:
    """The person that a request waits for may have left since it was made."""
    for request in _unattended(across_tenants(HelpRequest)):
        with tenant_scope(request.tenant_id), changing(request.task_id) as change:
            _alert(change, request)


def _unattended(requests: QuerySet[HelpRequest]) -> QuerySet[HelpRequest]:
    members = across_tenants(Member).filter(tenant=OuterRef("tenant"), user__is_active=True)
    helpers = members.filter(Q(user=OuterRef("task__creator")) | Q(role=Role.REVIEWER))
    helpers = who_may_open(helpers, across_tenants(Collection).filter(tasks=OuterRef(OuterRef("task"))))
    return requests.filter(
        Q(kind__in=ONLY_ADMINS_CAN_HELP) | ~Exists(helpers), closed_at=None, alerted_at=None
    )


def _alert(change: Change, request: HelpRequest) -> None:
    if HelpRequest.objects.filter(pk=request.pk, alerted_at=None).update(alerted_at=change.now):
        summary = "The task waits, and only an admin can help."
        change.record("admin_alerted", summary, node=request.node, data={"request": request.pk})
        logger.info("The task %s waits, and only an admin can help: %s", request.task_id, request.problem)


def close_requests(change: Change, node: TaskNode, *, by: User | None = None) -> None:
    HelpRequest.objects.filter(node=node, closed_at=None).update(closed_at=change.now, closed_by=by)
