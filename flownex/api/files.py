"""The files of a task's space, and of a project's: the same routes under each.

They join the projects' router, as one path cannot be split between two.
"""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse
from ninja import Body, Field, Query, Schema

from agfs import history
from agfs.history import View
from agfs.models import FileVersion
from flownex.api.auth import ApiRequest
from flownex.api.paging import LARGEST_NUMBER, Page, Paging
from flownex.api.projects import Path, load_project, router
from flownex.api.tasks import load_task
from flownex.web.files.browsing import download_of
from graphs.files.projects import restore_file, view_for
from graphs.files.restoring import restore_task_file

_BYTES: dict[str, Any] = {
    "responses": {200: {"description": "The file.", "content": {"application/octet-stream": {}}}}
}


class At(Schema):
    revision: int | None = Field(None, ge=0, le=LARGEST_NUMBER, description="By default, the latest.")


class FileAt(Path, At):
    pass


class Between(Path):
    old: int = Field(0, ge=0, le=LARGEST_NUMBER, description="A revision.")
    new: int | None = Field(None, ge=0, le=LARGEST_NUMBER, description="By default, the latest.")


class FileJson(Schema):
    path: str
    revision: int
    action: FileVersion.Action
    author: str = Field(description="A node's key, a person's address, or `task:ID`.")
    digest: str = Field(description="SHA-256. Empty for a version that removed the file.")
    size: int
    created_at: datetime


class CheckpointJson(Schema):
    id: UUID
    revision: int
    label: str
    created_at: datetime


class Diff(Schema):
    diff: str | None = Field(description="Unified hunks. Null if either side is large, or not text.")


def _of_task(request: ApiRequest, task_id: UUID) -> View:
    return View(load_task(request, task_id).space_id)


def _of_project(request: ApiRequest, project_id: UUID) -> View:
    return view_for(load_project(request, project_id), request.auth)


@router.get("/tasks/{uuid:task_id}/files", response=Page[FileJson], tags=["tasks"])
def list_task_files(
    request: ApiRequest, task_id: UUID, at: Query[At], paging: Query[Paging]
) -> Page[FileJson]:
    return paging.page(_of_task(request, task_id).files(at.revision), FileJson.from_orm)


@router.get("/projects/{uuid:project_id}/files", response=Page[FileJson])
def list_project_files(
    request: ApiRequest, project_id: UUID, at: Query[At], paging: Query[Paging]
) -> Page[FileJson]:
    return paging.page(_of_project(request, project_id).files(at.revision), FileJson.from_orm)


@router.get("/tasks/{uuid:task_id}/checkpoints", response=Page[CheckpointJson], tags=["tasks"])
def list_task_checkpoints(request: ApiRequest, task_id: UUID, paging: Query[Paging]) -> Page[CheckpointJson]:
    """Newest first. Each was taken before an attempt at the node that `label` names."""
    return paging.page(_of_task(request, task_id).checkpoints(), CheckpointJson.from_orm)


@router.get("/projects/{uuid:project_id}/checkpoints", response=Page[CheckpointJson])
def list_project_checkpoints(
    request: ApiRequest, project_id: UUID, paging: Query[Paging]
) -> Page[CheckpointJson]:
    """Newest first. Each was taken after a change of the kind that `label` names."""
    return paging.page(_of_project(request, project_id).checkpoints(), CheckpointJson.from_orm)


@router.get("/tasks/{uuid:task_id}/files/history", response=Page[FileJson], tags=["tasks"])
def list_task_file_versions(
    request: ApiRequest, task_id: UUID, file: Query[Path], paging: Query[Paging]
) -> Page[FileJson]:
    return paging.page(_of_task(request, task_id).history(file.path), FileJson.from_orm)


@router.get("/projects/{uuid:project_id}/files/history", response=Page[FileJson])
def list_project_file_versions(
    request: ApiRequest, project_id: UUID, file: Query[Path], paging: Query[Paging]
) -> Page[FileJson]:
    return paging.page(_of_project(request, project_id).history(file.path), FileJson.from_orm)


@router.get("/tasks/{uuid:task_id}/files/content", openapi_extra=_BYTES, tags=["tasks"])
def download_task_file(request: ApiRequest, task_id: UUID, file: Query[FileAt]) -> HttpResponse:
    return download_of(_version(_of_task(request, task_id), file))


@router.get("/projects/{uuid:project_id}/files/content", openapi_extra=_BYTES)
def download_project_file(request: ApiRequest, project_id: UUID, file: Query[FileAt]) -> HttpResponse:
    return download_of(_version(_of_project(request, project_id), file))


@router.get("/tasks/{uuid:task_id}/files/diff", response=Diff, tags=["tasks"])
def diff_task_file(request: ApiRequest, task_id: UUID, file: Query[Between]) -> Diff:
    return _diff(_of_task(request, task_id), file)


@router.get("/projects/{uuid:project_id}/files/diff", response=Diff)
def diff_project_file(request: ApiRequest, project_id: UUID, file: Query[Between]) -> Diff:
    return _diff(_of_project(request, project_id), file)


@router.post("/tasks/{uuid:task_id}/files/restore", response=FileJson, tags=["tasks"])
def restore_in_task(request: ApiRequest, task_id: UUID, file: Body[FileAt]) -> FileVersion:
    """A file of `shared/` comes back in place, and any other as a copy under `restored/`."""
    task = load_task(request, task_id)
    view = View(task.space_id)
    path = restore_task_file(task=task, version=_version(view, file), actor=request.auth)
    return _version(view, FileAt(path=path, revision=None))


@router.post("/projects/{uuid:project_id}/files/restore", response=FileJson)
def restore_in_project(request: ApiRequest, project_id: UUID, file: Body[FileAt]) -> FileVersion:
    project = load_project(request, project_id)
    view = view_for(project, request.auth)
    revision = restore_file(project=project, version=_version(view, file), actor=request.auth)
    return _version(view, FileAt(path=file.path, revision=revision))


def _version(view: View, file: FileAt) -> FileVersion:
    if version := view.version(file.path, file.revision):
        return version
    raise Http404


def _diff(view: View, file: Between) -> Diff:
    if not view.history(file.path).exists():
        raise Http404
    lines = history.diff(view.version(file.path, file.old), view.version(file.path, file.new))
    return Diff(diff=None if lines is None else "\n".join(lines))
