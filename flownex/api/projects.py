"""Projects: spaces that outlast their tasks. `files.py` has the routes that read any space."""

from datetime import datetime
from typing import IO, cast
from uuid import UUID

from django.conf import settings
from django.shortcuts import get_object_or_404
from ninja import Body, Field, File, Form, Query, Router, Schema, UploadedFile

from agfs.spaces import MB
from flownex.api.auth import ApiRequest
from flownex.api.collections import Sharing, sharing_of
from flownex.api.paging import LARGEST_NUMBER, Page, Paging
from graphs.files import projects
from graphs.models import Project
from graphs.sharing import members_named, share_collection
from knowledge.models import Audience

router = Router(tags=["projects"])


class NewProject(Schema):
    name: str = Field(max_length=200)


class ProjectJson(Schema):
    id: UUID
    name: str
    owner: str | None = Field(description="Null once the owner has left. Admins may then open it.")
    sharing: Audience
    revision: int = Field(description="It rises with each change to the files.")
    used_bytes: int = Field(description="Earlier versions included.")
    quota_bytes: int
    created_at: datetime


class Upload(Schema):
    folder: str = ""
    seen: int | None = Field(
        None, ge=0, le=LARGEST_NUMBER, description="A path that another changed after this revision is a 409."
    )


class Path(Schema):
    path: str = Field(max_length=500, pattern=r"^[^\x00]*$")


class Removal(Path):
    erase: bool = Field(False, description="With its history, for good. For the owner or an admin.")


def load_project(request: ApiRequest, project_id: UUID) -> Project:
    return get_object_or_404(projects.open_projects(request.auth), pk=project_id)


@router.get("/projects", response=Page[ProjectJson])
def list_projects(request: ApiRequest, paging: Query[Paging]) -> Page[ProjectJson]:
    """Those that you may open, by name."""
    found = projects.open_projects(request.auth)
    return paging.page(found, _project_json)


@router.post("/projects", response={201: ProjectJson})
def add_project(request: ApiRequest, new: Body[NewProject]) -> ProjectJson:
    """It is private until you share it."""
    return _project_json(projects.create_project(name=new.name, owner=request.auth))


@router.get("/projects/{uuid:project_id}", response=ProjectJson)
def get_project(request: ApiRequest, project_id: UUID) -> ProjectJson:
    return _project_json(load_project(request, project_id))


@router.delete("/projects/{uuid:project_id}", response={204: None})
def delete_project(request: ApiRequest, project_id: UUID) -> None:
    """With its files and their history. Its tasks stay."""
    projects.delete_project(project=load_project(request, project_id), actor=request.auth)


@router.get("/projects/{uuid:project_id}/sharing", response=Sharing)
def get_project_sharing(request: ApiRequest, project_id: UUID) -> Sharing:
    return sharing_of(load_project(request, project_id).collection)


@router.put("/projects/{uuid:project_id}/sharing", response=Sharing)
def set_project_sharing(request: ApiRequest, project_id: UUID, new: Body[Sharing]) -> Sharing:
    """For its owner or an admin."""
    project, members = load_project(request, project_id), members_named(new.members)
    projects.check_manages_project(request.auth, project)
    share_collection(
        collection=project.collection, audience=new.audience, members=members, actor=request.auth
    )
    return sharing_of(project.collection)


@router.post("/projects/{uuid:project_id}/files", response={201: ProjectJson})
def add_project_files(
    request: ApiRequest, project_id: UUID, upload: Form[Upload], files: File[list[UploadedFile]]
) -> ProjectJson:
    """All of them or none. A known path gets a new version."""
    project = load_project(request, project_id)
    named = projects.in_folder(upload.folder, [(file.name or "", cast(IO[bytes], file)) for file in files])
    projects.add_files(project=project, files=named, actor=request.auth, seen=upload.seen)
    return _project_json(load_project(request, project_id))


@router.delete("/projects/{uuid:project_id}/files", response={204: None})
def remove_project_file(request: ApiRequest, project_id: UUID, file: Query[Removal]) -> None:
    action = projects.erase_file if file.erase else projects.remove_file
    action(project=load_project(request, project_id), path=file.path, actor=request.auth)


def _project_json(project: Project) -> ProjectJson:
    collection = project.collection
    return ProjectJson(
        id=project.pk,
        name=collection.name,
        owner=collection.owner.user.email if collection.owner else None,
        sharing=Audience(collection.audience),
        revision=project.space.revision,
        used_bytes=project.space.used_bytes,
        quota_bytes=settings.FLOWNEX_MAX_SPACE_MB * MB,
        created_at=collection.created_at,
    )
