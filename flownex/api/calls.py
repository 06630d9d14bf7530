"""A task's calls with side effects, and decisions on them."""

import json
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Body, Field, Query, Router, Schema

from flownex.api.auth import ApiRequest
from flownex.api.errors import refusals_as_conflicts
from flownex.api.paging import Page, Paging
from flownex.api.tasks import load_task
from graphs.access import among, visible_tasks
from graphs.models import CallState, OutsideCall
from graphs.review.call_decisions import decide_call
from graphs.review.choices import REASON_LENGTH

router = Router(tags=["review"])


class CallJson(Schema):
    id: UUID
    node: UUID
    tool: str
    arguments: dict[str, Any] | None = Field(description="Null after a purge.")
    state: CallState
    waiting: bool = Field(description="For a decision.")
    repeats: bool = Field(description="An earlier attempt of the node has already used this tool.")
    decided_by: str | None
    created_at: datetime


class CallDecision(Schema):
    decision: Literal["approve", "reject"]
    reason: str = Field("", max_length=REASON_LENGTH, description="The agent is told it after a rejection.")


@router.get("/tasks/{uuid:task_id}/calls", response=Page[CallJson])
def list_calls(request: ApiRequest, task_id: UUID, paging: Query[Paging]) -> Page[CallJson]:
    """Its calls to MCP tools that have side effects, oldest first."""
    calls = OutsideCall.objects.filter(node__task=load_task(request, task_id))
    calls = calls.select_related("request", "decided_by")
    return paging.page(calls, _call_json)


@router.post("/calls/{uuid:call_id}/decision", response=CallJson)
def decide_on_call(request: ApiRequest, call_id: UUID, choice: Body[CallDecision]) -> CallJson:
    """`approve` sends it, or sends it again if its result is unknown. `reject` goes on without that."""
    call = get_object_or_404(
        OutsideCall.objects, among(visible_tasks(request.auth), "node__task"), pk=call_id
    )
    with refusals_as_conflicts():
        decide_call(call=call, approve=choice.decision == "approve", reason=choice.reason, actor=request.auth)
    return _call_json(OutsideCall.objects.get(pk=call_id))


def _call_json(call: OutsideCall) -> CallJson:
    return CallJson(
        id=call.pk,
        node=call.node_id,
        tool=call.tool,
        arguments=json.loads(call.arguments or "null"),
        state=CallState(call.state),
        waiting=bool(call.request and not call.request.closed_at),
        repeats=call.repeats,
        decided_by=call.decided_by.email if call.decided_by else None,
        created_at=call.created_at,
    )
