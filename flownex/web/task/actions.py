"""Cancel or resume a task, raise its budget, and retry, roll back or skip a node after a preview.

The Inbox's forms post here too. They name their request in the address, and lead back to the Inbox.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from agents.models import Profile
from flownex.web.amounts import CapsForm, task_meters
from flownex.web.refusals import noting_refusals
from flownex.web.task.selection import Selection
from flownex.web.visits import Visit, member_page
from graphs import control
from graphs.access import check_manages_task, check_steers_task
from graphs.limits.budgets import limits_of
from graphs.models import HelpRequest, TaskGraph, TaskNode
from graphs.repair.impact import DELIVERED, impact_of
from graphs.repair.invalidation import dependents_of
from tenants.refusal import Refusal


class _FromInbox(forms.Form):
    request = forms.UUIDField()


def steering(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Let through those who may steer the task, unless a colleague has since settled their Inbox item."""

    @wraps(view)
    def guarded(visit: Visit, **arguments: Any) -> HttpResponse:
        if (request := _inbox_request(visit)) and not HelpRequest.objects.filter(pk=request, closed_at=None):
            messages.error(visit.request, _("That was already settled, so nothing was changed."))
            return redirect(visit.url("inbox"))
        task = visit.task(arguments["task_id"])
        try:
            check_steers_task(visit.member, task)
        except Refusal as refusal:
            return _refused(visit, task, refusal)
        return view(visit, **arguments)

    return guarded


@member_page("POST")
def cancel(visit: Visit, task_id: UUID) -> HttpResponse:
    task = visit.task(task_id)
    try:
        check_manages_task(visit.member, task)
        control.cancel_task(task=task, actor=visit.member.user)
    except Refusal as refusal:
        return _refused(visit, task, refusal)
    return _done(visit, task, _("The task was cancelled."))


@member_page("POST")
@steering
def resume(visit: Visit, task_id: UUID) -> HttpResponse:
    task = visit.task(task_id)
    try:
        control.resume_task(task=task, actor=visit.member.user)
    except Refusal as refusal:
        return _refused(visit, task, refusal)
    return _done(visit, task, _("The task was resumed."))


@member_page("GET", "HEAD", "POST")
@steering
def budget(visit: Visit, task_id: UUID) -> HttpResponse:
    task = visit.task(task_id)
    form = CapsForm(visit.posted, caps=limits_of(task))
    if form.is_valid():
        with noting_refusals(form):
            control.raise_budget(task=task, limits=form.limits, actor=visit.member.user)
            return _done(visit, task, _("The budget was raised, and the task was resumed."))
    context = {"task": task, "form": form, "meters": task_meters(task), "back": _back(visit, task)}
    return visit.render("task/budget.html", context, status=400 if form.errors else 200)


@member_page("GET", "HEAD", "POST")
@steering
def retry(visit: Visit, task_id: UUID, node_id: UUID) -> HttpResponse:
    task = visit.task(task_id)
    node = get_object_or_404(TaskNode.objects, task=task, pk=node_id)
    if (posted := visit.posted) is None:
        return _confirm(visit, task, node, "task/retry.html")
    reason, profile = posted.get("reason", ""), posted.get("profile", "")
    try:
        control.retry_node(node=node, actor=visit.member.user, reason=reason, profile=profile)
    except Refusal as refusal:
        return _confirm(visit, task, node, "task/retry.html", str(refusal))
    return _done(visit, task, _("The node will run again."), node)


@member_page("GET", "HEAD", "POST")
@steering
def roll_back(visit: Visit, task_id: UUID, node_id: UUID) -> HttpResponse:
    task = visit.task(task_id)
    node = get_object_or_404(TaskNode.objects, task=task, pk=node_id)
    if (posted := visit.posted) is None:
        return _confirm(visit, task, node, "task/roll_back.html")
    reason, again = posted.get("reason", ""), "leave_out" not in posted
    try:
        control.roll_back_node(node=node, actor=visit.member.user, reason=reason, again=again)
    except Refusal as refusal:
        return _confirm(visit, task, node, "task/roll_back.html", str(refusal))
    return _done(visit, task, _("The node was rolled back."), node)


@member_page("GET", "HEAD", "POST")
@steering
def skip(visit: Visit, task_id: UUID, node_id: UUID) -> HttpResponse:
    task = visit.task(task_id)
    node = get_object_or_404(TaskNode.objects, task=task, pk=node_id)
    if visit.posted is None:
        return _confirm(visit, task, node, "task/skip.html")
    try:
        control.skip_node(node=node, actor=visit.member.user)
    except Refusal as refusal:
        return _refused(visit, task, refusal, node)
    return _done(visit, task, _("The node was skipped."), node)


def _confirm(visit: Visit, task: TaskGraph, node: TaskNode, template: str, refusal: str = "") -> HttpResponse:
    context = {
        "task": task,
        "node": node,
        "affected": dependents_of(node),
        "impact": node.status in DELIVERED and impact_of(task, nodes=[node]),
        "profiles": Profile.objects.filter(role=node.role).order_by("-priority", "pk"),
        "back": _back(visit, task, node),
        "refusal": refusal,
    }
    return visit.render(template, context, status=409 if refusal else 200)


def _done(visit: Visit, task: TaskGraph, news: str, node: TaskNode | None = None) -> HttpResponse:
    back = _back(visit, task, node)
    if back == visit.url("inbox"):  # the task's own page shows what happened
        messages.success(visit.request, news)
    return redirect(back)


def _refused(visit: Visit, task: TaskGraph, refusal: Refusal, node: TaskNode | None = None) -> HttpResponse:
    messages.error(visit.request, str(refusal))
    return redirect(_back(visit, task, node))


def _back(visit: Visit, task: TaskGraph, node: TaskNode | None = None) -> str:
    if _inbox_request(visit):
        return visit.url("inbox")
    return visit.url_after_action(task.pk, Selection(tab="graph", node=node.key).link() if node else "")


def _inbox_request(visit: Visit) -> UUID | None:
    form = _FromInbox(visit.request.GET)
    return form.cleaned_data["request"] if form.is_valid() else None
