"""Read tasks, and stop or resume them."""

from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Body, Query, Router

from flownex.api.auth import ApiRequest
from flownex.api.errors import refusals_as_conflicts
from flownex.api.new_task import start_task
from flownex.api.paging import Page, Paging
from graphs import control
from graphs.access import among, check_manages_task, check_steers_task, visible_tasks
from graphs.limits.budgets import Limits
from graphs.models import TaskGraph, TaskNode
from graphs.task_json import TaskJson, TaskSummaryJson, summary_json, task_json

router = Router(tags=["tasks"])
router.post("/tasks", response={201: TaskJson})(start_task)  # the methods of one path must share a router


def load_task(request: ApiRequest, task_id: UUID) -> TaskGraph:
    """Another tenant's task and a missing one get the same 404."""
    return get_object_or_404(visible_tasks(request.auth), pk=task_id)


def task_after_action(task_id: UUID) -> TaskJson:
    """Access is not asked for again: a reviewer's own action may have ended the wait that gave it."""
    return task_json(get_object_or_404(TaskGraph.objects, pk=task_id))


def load_task_to_steer(request: ApiRequest, task_id: UUID) -> TaskGraph:
    task = load_task(request, task_id)
    check_steers_task(request.auth, task)
    return task


def load_node(request: ApiRequest, node_id: UUID) -> TaskNode:
    return get_object_or_404(TaskNode.objects, among(visible_tasks(request.auth)), pk=node_id)


@router.get("/tasks", response=Page[TaskSummaryJson])
def list_tasks(request: ApiRequest, paging: Query[Paging]) -> Page[TaskSummaryJson]:
    """The newest first, without their nodes, claims and reports."""
    tasks = visible_tasks(request.auth).order_by("-created_at", "pk")
    return paging.page(tasks, summary_json)


@router.get("/tasks/{uuid:task_id}", response=TaskJson)
def get_task(request: ApiRequest, task_id: UUID) -> TaskJson:
    return task_json(load_task(request, task_id))


@router.post("/tasks/{uuid:task_id}/cancel", response=TaskJson)
def cancel_task(request: ApiRequest, task_id: UUID) -> TaskJson:
    """Stop the task. What it has finished is kept. For its creator or an admin."""
    task = load_task(request, task_id)
    check_manages_task(request.auth, task)
    with refusals_as_conflicts():
        return task_json(control.cancel_task(task=task, actor=request.auth.user))


@router.post("/tasks/{uuid:task_id}/resume", response=TaskJson)
def resume_task(request: ApiRequest, task_id: UUID, limits: Body[Limits | None] = None) -> TaskJson:
    """Take up a paused, failed or cancelled task where it stopped.

    A cap in the body replaces the task's, and null lifts it.
    """
    task = load_task_to_steer(request, task_id)
    with refusals_as_conflicts():
        return task_json(control.resume_task(task=task, actor=request.auth.user, limits=limits))
