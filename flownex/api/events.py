"""A task's event log, as pages of JSON or as server-sent events."""

import asyncio
import time
from collections.abc import AsyncIterator
from datetime import datetime
from typing import Any
from uuid import UUID

from asgiref.sync import sync_to_async
from django.db import connection
from django.http import StreamingHttpResponse
from ninja import Field, Header, Query, Router, Schema
from pydantic import BaseModel

from audit.models import Event
from flownex.api.auth import ApiRequest
from flownex.api.paging import LARGEST_NUMBER, Page, Paging
from flownex.api.tasks import load_task
from graphs.access import visible_tasks
from tenants.keys import member_for_key
from tenants.scope import tenant_scope

router = Router(tags=["events"])

_STREAM = "text/event-stream"
_BATCH = 500
_POLL_SECONDS = 0.25
_KEEP_ALIVE_SECONDS = 15  # proxies drop a connection that says nothing


class EventJson(BaseModel, frozen=True):
    id: int = Field(description="Its place in the task's log, from 1. The same as `seq`.")
    seq: int
    time: datetime
    type: str
    task: UUID
    node: UUID | None
    agent: str
    summary: str
    inputs: list[str]
    data: dict[str, Any]
    previous: str = Field(description="The hash of the event before it.")
    hash: str


class EventPaging(Paging):
    after: int = Field(0, ge=0, le=LARGEST_NUMBER, description="Only the events after this id.")


class Reconnection(Schema):
    after: int = Field(0, alias="Last-Event-ID", ge=0, le=LARGEST_NUMBER)


@router.get(
    "/tasks/{uuid:task_id}/events",
    response=Page[EventJson],
    openapi_extra={"responses": {200: {"content": {_STREAM: {}}}}},
)
def list_events(
    request: ApiRequest, task_id: UUID, paging: Query[EventPaging], reconnection: Header[Reconnection]
) -> Page[EventJson] | StreamingHttpResponse:
    """With `Accept: text/event-stream`, a stream that ends when the task has."""
    task, after = load_task(request, task_id), max(paging.after, reconnection.after)
    if _STREAM in request.headers.get("Accept", ""):
        connection.close()  # Django would keep it until the stream ends
        key = request.headers["Authorization"].partition(" ")[2].strip()
        headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
        return StreamingHttpResponse(_stream(key, task.pk, after), _STREAM, headers=headers)
    events = task.events(after=after)
    return paging.page(events, _event_json)


async def _stream(key: str, task_id: UUID, after: int) -> AsyncIterator[str]:
    """It reads the log, not the channel layer, so it also follows work done by another process."""
    keep_alive_at = 0.0
    while True:
        events, ended = await sync_to_async(_news)(key, task_id, after)
        if events:
            after = events[-1].id
            yield "".join(_message(event) for event in events)
        elif ended:
            return
        else:
            if time.monotonic() >= keep_alive_at:
                keep_alive_at = time.monotonic() + _KEEP_ALIVE_SECONDS
                yield ": waiting\n\n"
            await asyncio.sleep(_POLL_SECONDS)


def _news(key: str, task_id: UUID, after: int) -> tuple[list[EventJson], bool]:
    try:
        member = member_for_key(key)  # a stream must not outlive its key
        if member is None:
            return [], True
        with tenant_scope(member.tenant_id):
            # The task is read first: if it has ended by now, its last events are in the log.
            task = visible_tasks(member).filter(pk=task_id).first()
            if task is None:
                return [], True
            events = task.events(after=after)[:_BATCH]
            return [_event_json(event) for event in events], task.ended
    finally:
        connection.close()


def _message(event: EventJson) -> str:
    # In ASCII, no character of a summary can pass for the end of a line.
    return f"id: {event.id}\nevent: {event.type}\ndata: {event.model_dump_json(ensure_ascii=True)}\n\n"


def _event_json(event: Event) -> EventJson:
    return EventJson(**event.content, id=event.seq, hash=event.hash)
