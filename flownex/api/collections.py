"""The Library's collections, and who may open a collection or a task."""

from datetime import datetime
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Body, Field, Query, Router, Schema

from flownex.api.auth import ApiRequest
from flownex.api.errors import refusals_as_conflicts
from flownex.api.paging import Page, Paging
from flownex.api.tasks import load_task
from graphs.sharing import members_named, share_collection, share_task
from knowledge.documents import create_collection
from knowledge.library import listed_collections, remove_collection
from knowledge.models import Audience, Collection, Shared

router = Router(tags=["collections"])


class NewCollection(Schema):
    name: str = Field(max_length=200)


class Sharing(Schema):
    audience: Audience
    members: list[str] = Field(
        [], max_length=1_000, description="Email addresses, for the audience `chosen`."
    )


class CollectionJson(Schema):
    id: UUID
    name: str
    owner: str | None = Field(description="Null once the owner has left. Admins may then open it.")
    sharing: Audience
    documents: int = Field(description="How many are in use.")
    created_at: datetime


def load_collection(request: ApiRequest, collection_id: UUID) -> Collection:
    """One that the member may not open and a missing one get the same 404."""
    return get_object_or_404(listed_collections(request.auth), pk=collection_id)


@router.get("/collections", response=Page[CollectionJson])
def list_collections(request: ApiRequest, paging: Query[Paging]) -> Page[CollectionJson]:
    """Those that you may open, by name."""
    collections = listed_collections(request.auth)
    return paging.page(collections, _collection_json)


@router.post("/collections", response={201: CollectionJson})
def add_collection(request: ApiRequest, new: Body[NewCollection]) -> CollectionJson:
    """It is private until you share it."""
    return _collection_json(load_collection(request, create_collection(name=new.name, owner=request.auth).pk))


@router.get("/collections/{uuid:collection_id}", response=CollectionJson)
def get_collection(request: ApiRequest, collection_id: UUID) -> CollectionJson:
    return _collection_json(load_collection(request, collection_id))


@router.delete("/collections/{uuid:collection_id}", response={204: None})
def delete_collection(request: ApiRequest, collection_id: UUID) -> None:
    """Purge its documents first."""
    collection = load_collection(request, collection_id)
    with refusals_as_conflicts():
        remove_collection(collection=collection, actor=request.auth)


@router.get("/collections/{uuid:collection_id}/sharing", response=Sharing)
def get_collection_sharing(request: ApiRequest, collection_id: UUID) -> Sharing:
    return sharing_of(load_collection(request, collection_id))


@router.put("/collections/{uuid:collection_id}/sharing", response=Sharing)
def set_collection_sharing(request: ApiRequest, collection_id: UUID, new: Body[Sharing]) -> Sharing:
    """For its owner or an admin."""
    collection, members = load_collection(request, collection_id), members_named(new.members)
    share_collection(collection=collection, audience=new.audience, members=members, actor=request.auth)
    return sharing_of(collection)


@router.get("/tasks/{uuid:task_id}/sharing", response=Sharing, tags=["tasks"])
def get_task_sharing(request: ApiRequest, task_id: UUID) -> Sharing:
    return sharing_of(load_task(request, task_id))


@router.put("/tasks/{uuid:task_id}/sharing", response=Sharing, tags=["tasks"])
def set_task_sharing(request: ApiRequest, task_id: UUID, new: Body[Sharing]) -> Sharing:
    """For its creator or an admin. A member who may not open its collections still does not see it."""
    task, members = load_task(request, task_id), members_named(new.members)
    share_task(task=task, audience=new.audience, members=members, actor=request.auth)
    return sharing_of(task)


def sharing_of(shared: Shared) -> Sharing:
    emails = shared.members.values_list("user__email", flat=True)
    return Sharing(audience=Audience(shared.audience), members=sorted(emails))


def _collection_json(collection: Collection) -> CollectionJson:
    return CollectionJson(
        id=collection.pk,
        name=collection.name,
        owner=collection.owner.user.email if collection.owner else None,
        sharing=Audience(collection.audience),
        documents=vars(collection)["document_count"],
        created_at=collection.created_at,
    )
