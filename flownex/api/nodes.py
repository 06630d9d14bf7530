"""What a person can do about one node."""

from uuid import UUID

from ninja import Body, Field, Router, Schema

from flownex.api.auth import ApiRequest
from flownex.api.errors import refusals_as_conflicts
from flownex.api.tasks import load_node, task_after_action
from graphs import control
from graphs.access import check_steers_task
from graphs.models import TaskNode
from graphs.review.choices import REASON_LENGTH
from graphs.task_json import TaskJson

router = Router(tags=["nodes"])


class Reason(Schema):
    reason: str = Field("", max_length=REASON_LENGTH, description="The next attempt is told it.")


class Retry(Reason):
    profile: str = Field("", description="Another profile of the node's role, which it then keeps.")


class RollBack(Reason):
    again: bool = Field(True, description="False goes on without the node, unless it is critical.")


@router.post("/nodes/{uuid:node_id}/rollback", response=TaskJson)
def roll_back_node(request: ApiRequest, node_id: UUID, body: Body[RollBack | None] = None) -> TaskJson:
    """Undo the node's files and claims, and what rests on them. Returns its task."""
    node = _node_to_steer(request, node_id)
    with refusals_as_conflicts():
        control.roll_back_node(node=node, actor=request.auth.user, **(body.model_dump() if body else {}))
    return task_after_action(node.task_id)


@router.post("/nodes/{uuid:node_id}/retry", response=TaskJson)
def retry_node(request: ApiRequest, node_id: UUID, body: Body[Retry | None] = None) -> TaskJson:
    """Do the node again, and whatever depends on it. Returns its task."""
    node = _node_to_steer(request, node_id)
    with refusals_as_conflicts():
        control.retry_node(node=node, actor=request.auth.user, **(body.model_dump() if body else {}))
    return task_after_action(node.task_id)


@router.post("/nodes/{uuid:node_id}/skip", response=TaskJson)
def skip_node(request: ApiRequest, node_id: UUID) -> TaskJson:
    """Go on without a node that failed. Returns its task."""
    node = _node_to_steer(request, node_id)
    with refusals_as_conflicts():
        control.skip_node(node=node, actor=request.auth.user)
    return task_after_action(node.task_id)


def _node_to_steer(request: ApiRequest, node_id: UUID) -> TaskNode:
    node = load_node(request, node_id)
    check_steers_task(request.auth, node.task)
    return node
