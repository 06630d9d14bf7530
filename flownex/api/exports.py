"""A task's report as a file, or as a Feishu document."""

from typing import Literal
from uuid import UUID

from django.http import HttpResponse
from ninja import Router, Schema

from flownex.api.auth import ApiRequest
from flownex.api.errors import refusals_as_conflicts
from flownex.api.tasks import load_task
from flownex.downloads import attachment
from graphs.exports.feishu.sending import dropped_from, send_to_feishu
from graphs.exports.formats import FORMATS, format_named
from graphs.exports.storing import export_report, report_of

router = Router(tags=["tasks"])


class FeishuJson(Schema):
    status: Literal["importing", "shared"]
    url: str | None
    dropped: list[str]


@router.get(
    "/tasks/{uuid:task_id}/export",
    openapi_extra={"responses": {200: {"content": {form.content_type: {} for form in FORMATS.values()}}}},
)
def export_task(
    request: ApiRequest, task_id: UUID, format: str = "md", version: int | None = None
) -> HttpResponse:
    """The report as a file, by default its latest version. `X-FlowNex-Path` says where it is stored."""
    task = load_task(request, task_id)
    format_named(format)
    with refusals_as_conflicts():
        export = export_report(task=task, format=format, version=version, actor=request.auth.user)
    response = attachment(export.name, export.content, export.content_type)
    if export.path:
        response["X-FlowNex-Path"] = export.path
    return response


@router.post("/tasks/{uuid:task_id}/feishu", response=FeishuJson)
def send_task_to_feishu(
    request: ApiRequest, task_id: UUID, version: int | None = None, again: bool = False
) -> FeishuJson:
    """Make a Feishu document of the report, and share it with the caller. Repeat it while it is `importing`.

    A repeat makes no second document. `again` gives up an import whose result is unknown, and starts anew.
    """
    task = load_task(request, task_id)
    with refusals_as_conflicts():
        document = send_to_feishu(report=report_of(task, version), requester=request.auth.user, again=again)
    status: Literal["importing", "shared"] = "shared" if document.token else "importing"
    return FeishuJson(status=status, url=document.url or None, dropped=dropped_from(document))
