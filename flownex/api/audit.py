"""For admins: the tenant's whole log, the check of its chains, and the deletion of a task."""

from datetime import date
from typing import Literal
from uuid import UUID

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from flownex.api.auth import ApiRequest
from flownex.api.errors import refusals_as_conflicts
from flownex.api.paging import Page
from flownex.audit_export import Format, download
from graphs.access import check_admin
from graphs.history.auditing import CURSOR, Row, Search, find, matching
from graphs.history.chains import Check, verify_chains
from graphs.models import TaskGraph
from graphs.removal.deleting import delete_task

router = Router(tags=["audit"])

MOST_COUNTED = 10_000


class AuditQuery(Schema):
    type: str = Field("", pattern=r"^\w{0,40}$")
    person: str = Field("", pattern=r"^[^\x00]{0,254}$", description="An email address.")
    task: UUID | None = None
    chain: Literal["", "tenant"] = Field("", description="“tenant” for the tenant's own chain alone.")
    since: date | None = Field(None, description="The first day, in UTC.")
    until: date | None = Field(None, description="The last day, in UTC.")
    before: str | None = Field(None, pattern=CURSOR, description="The `next` of the page before.")
    limit: int = Field(100, ge=1, le=1_000)
    format: Format | None = Field(None, description="Download every match instead of one page.")


class AuditPage(Page[Row]):
    count: int = Field(description="The matches, counted up to 10,000.")
    next: str | None


@router.get(
    "/audit",
    response=AuditPage,
    openapi_extra={"responses": {200: {"content": {"application/jsonl": {}, "text/csv": {}}}}},
)
def list_log(request: ApiRequest, query: Query[AuditQuery]) -> AuditPage | StreamingHttpResponse:
    """The events of the tenant and of its tasks, the newest first."""
    search = Search(**query.model_dump(exclude={"before", "limit", "format"}))
    if query.format:
        return download(request.auth, search, query.format)
    found = find(request.auth, search, before=query.before or "", limit=query.limit)
    count = matching(request.auth, search).values("pk")[:MOST_COUNTED].count()
    return AuditPage(items=found.rows, count=count, next=found.next or None)


@router.post("/audit/verify", response=Check)
def verify_log(request: ApiRequest) -> Check:
    """Check every chain. While `stopped_after` is not null, ask again to go on."""
    return verify_chains(actor=request.auth)


@router.delete("/audit/tasks/{uuid:task_id}", response={204: None})
def remove_task(request: ApiRequest, task_id: UUID) -> None:
    """Delete a task for good, with its content and events, even one that you may not open."""
    check_admin(request.auth)  # first, so that nobody else learns which ids exist
    task = get_object_or_404(TaskGraph.objects, pk=task_id)
    with refusals_as_conflicts():
        delete_task(task=task, actor=request.auth)
