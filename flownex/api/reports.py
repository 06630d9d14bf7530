"""A report's versions: read, compare and edit them, and refresh the report from newer documents."""

from datetime import datetime
from typing import IO, Annotated, cast
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Field, File, Path, Query, Router, Schema, UploadedFile

from flownex.api.auth import ApiRequest
from flownex.api.errors import refusals_as_conflicts
from flownex.api.paging import LARGEST_NUMBER, Page, Paging
from flownex.api.tasks import load_task, load_task_to_steer, task_after_action
from graphs.access import among, visible_documents, visible_tasks
from graphs.exports.edition import outgoing_layout
from graphs.history.provenance import Provenance, provenance_of
from graphs.history.trail import Trail, trail_of
from graphs.models import Report, Sentence, TaskGraph
from graphs.repair import refresh
from graphs.repair.staleness import stale_claims, unfinished_versions
from graphs.reports import editing
from graphs.reports.comparison import Comparison, VersionCause, compare
from graphs.reports.markdown import to_markdown
from graphs.reports.wanted import Wanted, WantedSection, as_wanted
from graphs.task_json import TaskJson

router = Router(tags=["reports"])
Number = Annotated[int, Field(ge=1, le=LARGEST_NUMBER)]


class EditConflict(Schema):
    kind: str = Field(description="ungrounded, refused or returned")
    section: str
    text: str
    editor: str
    reason: str


class VersionSummary(Schema):
    version: int
    created_at: datetime
    causes: list[VersionCause]
    conflicts: list[EditConflict]


class ReportVersion(VersionSummary):
    markdown: str
    sections: list[WantedSection] = Field(description="The body, in the shape that an edit sends back.")


class SentenceJson(Schema):
    id: UUID
    section: str
    text: str


class ReportEdit(Schema):
    base: Number = Field(description="The version that was edited. It must still be the newest.")
    sections: list[WantedSection]


class Newer(Schema):
    document: str
    document_id: UUID
    version: int
    new_document: bool


class Freshness(Schema):
    updates: list[Newer] = Field(description="What a refresh would take in.")
    reading: int = Field(description="Newer versions that are still being read.")
    stale_claims: list[UUID]
    every_days: int | None
    next_at: datetime | None


class Schedule(Schema):
    every_days: int | None = Field(ge=1, le=refresh.MOST_DAYS)


@router.get("/tasks/{uuid:task_id}/reports", response=Page[VersionSummary])
def list_report_versions(request: ApiRequest, task_id: UUID, paging: Query[Paging]) -> Page[VersionSummary]:
    """The newest first."""
    reports = load_task(request, task_id).reports.order_by("-version")
    return paging.page(reports, VersionSummary.from_orm)


@router.post("/tasks/{uuid:task_id}/reports", response=TaskJson)
def edit_report(request: ApiRequest, task_id: UUID, body: ReportEdit) -> TaskJson:
    """Replace the report's body. The task runs until the edit is verified and stored as the next version."""
    task = load_task(request, task_id)
    with refusals_as_conflicts():
        wanted = Wanted(sections=tuple(body.sections))
        editing.edit_report(task=task, base=body.base, wanted=wanted, member=request.auth)
    return task_after_action(task_id)


@router.get("/tasks/{uuid:task_id}/reports/{int:number}", response=ReportVersion)
def get_report_version(request: ApiRequest, task_id: UUID, number: Path[Number]) -> ReportVersion:
    report = _version(load_task(request, task_id), number)
    return ReportVersion(
        **dict(VersionSummary.from_orm(report)),
        markdown=to_markdown(outgoing_layout(report)),
        sections=list(as_wanted(report).sections),
    )


@router.get("/tasks/{uuid:task_id}/reports/{int:number}/diff", response=Comparison)
def diff_report(
    request: ApiRequest, task_id: UUID, number: Path[Number], against: Number | None = None
) -> Comparison:
    """What is different from the version before, or from `against`, and why."""
    task = load_task(request, task_id)
    older, newer = sorted((against or max(number - 1, 1), number))
    return compare(_version(task, older), _version(task, newer))


@router.get("/tasks/{uuid:task_id}/reports/{int:number}/provenance", response=Provenance)
def get_provenance(request: ApiRequest, task_id: UUID, number: Path[Number]) -> Provenance:
    return provenance_of(_version(load_task(request, task_id), number))


@router.get("/tasks/{uuid:task_id}/reports/{int:number}/sentences", response=Page[SentenceJson])
def list_sentences(
    request: ApiRequest, task_id: UUID, number: Path[Number], paging: Query[Paging]
) -> Page[SentenceJson]:
    rows = Sentence.objects.filter(section__report=_version(load_task(request, task_id), number))
    return paging.page(
        rows.select_related("section").order_by("section__position", "position"),
        lambda row: SentenceJson(id=row.pk, section=row.section.title, text=row.text),
    )


@router.get("/sentences/{uuid:sentence_id}/why", response=Trail)
def get_trail(request: ApiRequest, sentence_id: UUID) -> Trail:
    """From the sentence back to its passages."""
    seen = Sentence.objects.filter(among(visible_tasks(request.auth), "section__report__task"))
    return trail_of(get_object_or_404(seen, pk=sentence_id))


@router.get("/tasks/{uuid:task_id}/refresh", response=Freshness)
def get_freshness(request: ApiRequest, task_id: UUID) -> Freshness:
    return _freshness(load_task(request, task_id))


@router.post("/tasks/{uuid:task_id}/refresh", response=TaskJson)
def start_refresh(request: ApiRequest, task_id: UUID) -> TaskJson:
    """Redo what newer documents have changed. With none, nothing happens."""
    task = load_task_to_steer(request, task_id)
    with refusals_as_conflicts():
        refresh.refresh_task(task=task, actor=request.auth.user)
    return task_after_action(task_id)


@router.post("/tasks/{uuid:task_id}/refresh/schedule", response=Freshness)
def schedule_refresh(request: ApiRequest, task_id: UUID, body: Schedule) -> Freshness:
    """Null stops the schedule."""
    refresh.schedule_refresh(
        task=load_task_to_steer(request, task_id), days=body.every_days, actor=request.auth.user
    )
    return _freshness(load_task(request, task_id))


@router.post("/tasks/{uuid:task_id}/documents/{uuid:document_id}/versions", response={201: Freshness})
def add_document_version(
    request: ApiRequest, task_id: UUID, document_id: UUID, file: File[UploadedFile]
) -> Freshness:
    """A new version of one of the task's own uploads. It is read in the background."""
    task = load_task_to_steer(request, task_id)
    document = get_object_or_404(visible_documents(request.auth), pk=document_id)
    refresh.add_version(
        task=task, document=document, name=file.name or "", stream=cast(IO[bytes], file), actor=request.auth
    )
    return _freshness(task)


def _version(task: TaskGraph, number: int) -> Report:
    return get_object_or_404(task.reports, version=number)


def _freshness(task: TaskGraph) -> Freshness:
    return Freshness(
        updates=[
            Newer(
                document=each.version.document.name,
                document_id=each.version.document_id,
                version=each.version.number,
                new_document=not each.replaces,
            )
            for each in refresh.updates_for(task)
        ],
        reading=unfinished_versions(task).count(),
        stale_claims=list(stale_claims(task).values_list("pk", flat=True)),
        every_days=task.refresh_days,
        next_at=task.refresh_at,
    )
