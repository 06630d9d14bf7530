"""Cancel and resume a task; retry or skip a node, after a page that lists what it affects."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from flownex.web.selection import Selection
from flownex.web.visits import Visit, member_page
from graphs import control
from graphs.models import TaskNode
from tenants.refusal import Refusal


@member_page("POST")
def cancel(visit: Visit, task_id: UUID) -> HttpResponse:
    with _showing_refusal(visit):
        control.cancel_task(task=visit.task(task_id), actor=visit.member.user)
    return redirect(visit.url("task", task_id))


@member_page("POST")
def resume(visit: Visit, task_id: UUID) -> HttpResponse:
    with _showing_refusal(visit):
        control.resume_task(task=visit.task(task_id), actor=visit.member.user)
    return redirect(visit.url("task", task_id))


@member_page("GET", "HEAD", "POST")
def retry(visit: Visit, task_id: UUID, node_id: UUID) -> HttpResponse:
    node = get_object_or_404(TaskNode.objects, task=visit.task(task_id), pk=node_id)
    if visit.request.method != "POST":
        return _confirm(visit, node, "task/retry.html")
    try:
        control.retry_node(node=node, actor=visit.member.user, reason=visit.request.POST.get("reason", ""))
    except Refusal as refusal:
        return _confirm(visit, node, "task/retry.html", str(refusal))
    return redirect(_inspector_url(visit, node))


@member_page("GET", "HEAD", "POST")
def skip(visit: Visit, task_id: UUID, node_id: UUID) -> HttpResponse:
    node = get_object_or_404(TaskNode.objects, task=visit.task(task_id), pk=node_id)
    if visit.request.method != "POST":
        return _confirm(visit, node, "task/skip.html")
    with _showing_refusal(visit):
        control.skip_node(node=node, actor=visit.member.user)
    return redirect(_inspector_url(visit, node))


def _confirm(visit: Visit, node: TaskNode, template: str, refusal: str = "") -> HttpResponse:
    context = {
        "node": node,
        "affected": control.affected_by(node),
        "back": _inspector_url(visit, node),
        "refusal": refusal,
    }
    return visit.render(template, context, status=409 if refusal else 200)


def _inspector_url(visit: Visit, node: TaskNode) -> str:
    return visit.url("task", node.task_id) + Selection(tab="graph", node=node.key).link()


@contextmanager
def _showing_refusal(visit: Visit) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        messages.error(visit.request, str(refusal))
