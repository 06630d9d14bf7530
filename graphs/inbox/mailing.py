"""Send the notices that are due: one email a person and task, with a link and no source's words."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta
from smtplib import SMTPException
from uuid import UUID

from django.conf import settings
from django.core.mail import send_mail
from django.db.models import F
from django.db.models.functions import Now
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import override

from graphs.access import viewers_of
from graphs.inbox import notices
from graphs.models import Assignee, HelpRequest, Notice, TaskGraph, TaskNode
from graphs.review.approvals import approvers_of
from graphs.states import NodeStatus, TaskStatus
from tenants.models import Member, Role
from tenants.scope import across_tenants, tenant_scope

RETRY = timedelta(minutes=5)
MOST_TRIES = 12

logger = logging.getLogger(__name__)


def send_notices() -> None:
    """Any number of workers may call it at once."""
    due = across_tenants(Notice).filter(due_at__lte=Now(), tenant__suspended_at=None)
    for tenant_id, task_id in list(due.values_list("tenant", "task").distinct()):
        with tenant_scope(tenant_id):
            _send(TaskGraph.objects.get(pk=task_id), _take(task_id))


def _take(task_id: UUID) -> list[Notice]:
    """A worker that dies with them, or a mail server that is away, leaves them for a later try."""
    due = Notice.objects.filter(task=task_id, due_at__lte=Now())
    later = {"due_at": Now() + RETRY, "tries": F("tries") + 1}
    return [notice for notice in due.order_by("pk") if due.filter(pk=notice.pk).update(**later)]


def _send(task: TaskGraph, taken: list[Notice]) -> None:
    viewers = list(viewers_of(task.pk).select_related("user"))
    letters = defaultdict(list)
    for notice in taken:
        for member in _readers(task, notice, viewers):
            if member.pk not in notice.told:
                letters[member].append(notice)
    failed = set()
    for member, own in letters.items():
        try:
            _write(member, task, own)
        except (SMTPException, OSError) as error:
            logger.warning("An email about the task %s was not sent: %s", task.pk, error)
            failed |= {notice.pk for notice in own if notice.tries + 1 < MOST_TRIES}
        else:
            for notice in own:
                notice.told.append(member.pk)
                Notice.objects.filter(pk=notice.pk).update(told=notice.told)
    Notice.objects.filter(pk__in={notice.pk for notice in taken} - failed).delete()


def _readers(task: TaskGraph, notice: Notice, viewers: list[Member]) -> Iterable[Member]:
    """Those who may see the task now, and nobody if the matter has meanwhile been settled."""
    creator = [member for member in viewers if member.user_id == task.creator_id]
    if notice.item is None:  # the task has ended
        return creator if task.status in (TaskStatus.COMPLETED, TaskStatus.FAILED) else []
    assigned = Assignee.objects.filter(item=notice.item).values_list("member", flat=True).first()
    if notice.kind == notices.ASSIGNED:
        return [member for member in viewers if member.pk == assigned]
    if notice.kind == notices.REVIEW:
        held = TaskNode.objects.filter(pk=notice.item, status=NodeStatus.AWAITING_REVIEW).exists()
        approvers = [member for member in approvers_of(task) if held and member in viewers]
        return [member for member in approvers if member.pk == assigned] or approvers
    if not HelpRequest.objects.filter(pk=notice.item, closed_at=None).exists():
        return []
    if notice.kind == notices.ALERT:
        return [member for member in viewers if member.role == Role.ADMIN]
    return creator or [member for member in viewers if member.role == Role.REVIEWER]


def _write(member: Member, task: TaskGraph, own: list[Notice]) -> None:
    waiting = len({notice.item for notice in own if notice.kind != notices.ENDED})
    title, code = Truncator(" ".join(task.goal.split())).chars(70), task.tenant.code
    inbox = f"{reverse('inbox', args=[code])}?task={task.pk}"
    link = settings.FLOWNEX_PUBLIC_URL + (inbox if waiting else reverse("task", args=[code, task.pk]))
    with override(member.user.language or ("zh-hans" if task.language == "zh" else "en")):
        news = _("Done: %(task)s") if task.status == TaskStatus.COMPLETED else _("Stopped: %(task)s")
        subject = "[FlowNex] " + (_("Waiting for you: %(task)s") if waiting else news) % {"task": title}
        body = render_to_string(
            "mail/notice.txt", {"task": task, "title": title, "waiting": waiting, "link": link}
        )
    send_mail(subject, body, None, [member.user.email])
