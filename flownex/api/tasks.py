"""Read tasks, and stop or resume them."""

from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Body, Query, Router, Schema

from flownex.api.auth import ApiRequest
from flownex.api.errors import refusals_as_conflicts
from flownex.api.new_task import start_task
from flownex.api.paging import Paging
from graphs.access import check_manages_task, check_steers_task, visible_tasks
from graphs.control import cancel_task, resume_task
from graphs.limits.budgets import Limits
from graphs.models import TaskGraph
from graphs.task_json import TaskJson, TaskSummaryJson, summary_json, task_json

router = Router(tags=["tasks"])
router.post("/tasks", response={201: TaskJson})(start_task)  # the methods of one path must share a router


class TaskPage(Schema):
    items: list[TaskSummaryJson]
    count: int


def load_task(request: ApiRequest, task_id: UUID) -> TaskGraph:
    """Another tenant's task and a missing one get the same 404."""
    return get_object_or_404(visible_tasks(request.auth), pk=task_id)


@router.get("/tasks", response=TaskPage)
def list_tasks(request: ApiRequest, paging: Query[Paging]) -> TaskPage:
    """The newest first, without their nodes, claims and reports."""
    tasks = visible_tasks(request.auth).order_by("-created_at", "pk")
    return TaskPage(items=paging.items(tasks, summary_json), count=tasks.count())


@router.get("/tasks/{uuid:task_id}", response=TaskJson)
def get_task(request: ApiRequest, task_id: UUID) -> TaskJson:
    return task_json(load_task(request, task_id))


@router.post("/tasks/{uuid:task_id}/cancel", response=TaskJson)
def cancel(request: ApiRequest, task_id: UUID) -> TaskJson:
    """Stop the task. What it has finished is kept. For its creator or an admin."""
    task = load_task(request, task_id)
    check_manages_task(request.auth, task)
    with refusals_as_conflicts():
        return task_json(cancel_task(task=task, actor=request.auth.user))


@router.post("/tasks/{uuid:task_id}/resume", response=TaskJson)
def resume(request: ApiRequest, task_id: UUID, limits: Body[Limits | None] = None) -> TaskJson:
    """Take up a paused, failed or cancelled task where it stopped.

    A cap in the body replaces the task's, and null lifts it.
    """
    task = load_task(request, task_id)
    check_steers_task(request.auth, task)
    with refusals_as_conflicts():
        return task_json(resume_task(task=task, actor=request.auth.user, limits=limits))
