"""A task as it stood at any event, where its time went, and what each attempt was given."""

from typing import get_args
from uuid import UUID

from ninja import Field, Query, Router, Schema

from agfs import spaces
from flownex.api.auth import ApiRequest
from flownex.api.paging import LARGEST_NUMBER, Page, Paging
from flownex.api.tasks import load_node, load_task
from graphs.history.given import Given, given_to
from graphs.history.replay import state_at
from graphs.history.timeline import Kind, Lane, timeline

router = Router(tags=["replay"])


class Seek(Schema):
    event: int = Field(
        LARGEST_NUMBER, ge=1, le=LARGEST_NUMBER, description="Its `seq`. By default, the last."
    )


class NodeThen(Schema):
    id: UUID
    key: str
    role: str
    status: str
    depends_on: list[UUID]


class TaskThen(Schema):
    event: int
    status: str
    nodes: list[NodeThen]
    claims: dict[UUID, str] = Field(description="The verdict of each claim that was current.")
    revision: int
    files: list[str]
    report_version: int | None


class NodeTime(Schema):
    node: UUID
    critical: bool = Field(description="Whether it is on the critical path.")
    seconds: dict[str, float] = Field(description="waiting, model, tool, review, and the other work")


@router.get("/tasks/{uuid:task_id}/replay", response=TaskThen)
def replay_task(request: ApiRequest, task_id: UUID, seek: Query[Seek]) -> TaskThen:
    task = load_task(request, task_id)
    state = state_at(task, seq := min(seek.event, task.event_count))
    return TaskThen.model_validate(
        {
            "event": seq,
            "status": state.status,
            "nodes": [
                {**vars(node), "id": pk, "depends_on": sorted(node.depends_on)}
                for pk, node in state.nodes.items()
            ],
            "claims": state.claims,
            "revision": state.revision,
            "files": list(
                spaces.files(task.space_id, revision=state.revision).values_list("path", flat=True)
            ),
            "report_version": state.report or None,
        }
    )


@router.get("/tasks/{uuid:task_id}/timeline", response=Page[NodeTime])
def get_timeline(request: ApiRequest, task_id: UUID, paging: Query[Paging]) -> Page[NodeTime]:
    return paging.page(timeline(load_task(request, task_id)), _node_time)


@router.get("/nodes/{uuid:node_id}/attempts", response=Page[Given])
def list_attempts(request: ApiRequest, node_id: UUID, paging: Query[Paging]) -> Page[Given]:
    """Each with the files and claims that it was handed, and the passages that its calls showed it."""
    node = load_node(request, node_id)
    return paging.page(node.attempts.all(), given_to)


def _node_time(lane: Lane) -> NodeTime:
    seconds = {kind: lane.seconds(kind) for kind in get_args(Kind)}
    return NodeTime(node=lane.node.pk, critical=lane.critical, seconds=seconds)
