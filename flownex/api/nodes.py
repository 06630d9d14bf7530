"""What a person can do about one node."""

from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Body, Field, Router, Schema

from flownex.api.auth import ApiRequest
from flownex.api.errors import refusals_as_conflicts
from flownex.api.tasks import load_task
from graphs.access import check_steers_task, visible_tasks
from graphs.control import retry_node, roll_back_node, skip_node
from graphs.models import TaskNode
from graphs.task_json import TaskJson, task_json

router = Router(tags=["nodes"])


class Retry(Schema):
    reason: str = Field("", max_length=2_000, description="What the next attempt should do differently.")


class RollBack(Retry):
    again: bool = Field(True, description="False goes on without the node, unless it is critical.")


@router.post("/nodes/{uuid:node_id}/rollback", response=TaskJson)
def roll_back(request: ApiRequest, node_id: UUID, body: Body[RollBack | None] = None) -> TaskJson:
    """Undo the node's files and claims, and what rests on them. Returns its task."""
    node, body = _load_node(request, node_id), body or RollBack.model_validate({})
    with refusals_as_conflicts():
        roll_back_node(node=node, actor=request.auth.user, reason=body.reason, again=body.again)
    return task_json(load_task(request, node.task_id))


@router.post("/nodes/{uuid:node_id}/retry", response=TaskJson)
def retry(request: ApiRequest, node_id: UUID, body: Body[Retry | None] = None) -> TaskJson:
    """Do the node again, and whatever depends on it. Returns its task."""
    node = _load_node(request, node_id)
    with refusals_as_conflicts():
        retry_node(node=node, actor=request.auth.user, reason=body.reason if body else "")
    return task_json(load_task(request, node.task_id))


@router.post("/nodes/{uuid:node_id}/skip", response=TaskJson)
def skip(request: ApiRequest, node_id: UUID) -> TaskJson:
    """Go on without a node that failed. Returns its task."""
    node = _load_node(request, node_id)
    with refusals_as_conflicts():
        skip_node(node=node, actor=request.auth.user)
    return task_json(load_task(request, node.task_id))


def _load_node(request: ApiRequest, node_id: UUID) -> TaskNode:
    node = get_object_or_404(TaskNode.objects.filter(task__in=visible_tasks(request.auth)), pk=node_id)
    check_steers_task(request.auth, node.task)
    return node
