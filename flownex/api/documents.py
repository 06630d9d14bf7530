"""Upload documents, follow their reading, see what was extracted, and delete them."""

import datetime
from collections.abc import Sequence
from typing import Literal
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Body, Field, File, Query, Router, Schema, UploadedFile

from agfs.disk import DiskFull
from flownex.api.auth import ApiRequest
from flownex.api.collections import load_collection
from flownex.api.paging import LARGEST_NUMBER, Page, Paging
from graphs.access import check_describes_document, visible_documents, visible_versions
from graphs.removal.purging import archive_document, purge_document, restore_document, usage_of
from graphs.task_json import TaskSummaryJson, summary_json
from knowledge.content import Column
from knowledge.documents import add_upload, newest_versions
from knowledge.library import describe_document, duplicates_of
from knowledge.models import Document, DocumentVersion
from tenants.refusal import Refusal

router = Router(tags=["documents"])


class DocumentJson(Schema):
    """A document, at one of its versions."""

    id: UUID
    collection: UUID
    name: str
    date: datetime.date | None
    standing: Document.Standing | None
    state: Document.State
    version: int
    size: int
    status: DocumentVersion.Status
    problem: str = Field(description="Why it is unread.")
    warnings: list[str]
    passages: int = Field(description="Known once the file has been parsed.")
    passages_stored: int
    duplicates: list[UUID] = Field(description="Other documents with the same bytes, that you may open.")
    created_at: datetime.datetime


class Uploaded(Page[DocumentJson]):
    refused: list[str] = Field(description="Each file that was not stored, with the cause.")


class Details(Schema):
    """A field that is left out stays as it is, and null clears it."""

    date: datetime.date | None = None
    standing: Document.Standing | None = None


class CitedBy(Schema):
    citing: list[TaskSummaryJson] = Field(description="The newest 50 that you may see.")
    more_citing: int
    not_citing: int = Field(description="Tasks that only had it among their sources.")


class VersionPaging(Paging):
    version: int | None = Field(None, ge=1, le=LARGEST_NUMBER, description="By default the newest.")


class PassageJson(Schema):
    locator: str
    heading: str
    kind: str
    text: str


class TableJson(Schema):
    name: str
    locator: str
    title: str
    columns: list[Column]
    row_count: int
    notes: list[str] = Field(description="How the table was understood.")


@router.get("/collections/{uuid:collection_id}/documents", response=Page[DocumentJson])
def list_documents(request: ApiRequest, collection_id: UUID, paging: Query[Paging]) -> Page[DocumentJson]:
    """Each at its newest version, by name. Archived and purged ones are included."""
    versions = newest_versions([load_collection(request, collection_id).pk])
    return _page(request, versions, paging)


@router.post("/collections/{uuid:collection_id}/documents", response={201: Uploaded})
def upload_documents(request: ApiRequest, collection_id: UUID, files: File[list[UploadedFile]]) -> Uploaded:
    """Files or zips, which are read in the background. New bytes under a known name are its next version."""
    collection = load_collection(request, collection_id)
    versions, refused = [], []
    for file in files:
        try:
            versions += add_upload(collection=collection, name=file.name or "", stream=file)
        except DiskFull:
            raise
        except Refusal as refusal:
            refused.append(str(refusal))
    if refused and not versions:
        raise Refusal(" ".join(refused))
    return Uploaded(items=_json(request, versions), count=len(versions), refused=refused)


@router.get("/documents/{uuid:document_id}", response=DocumentJson)
def get_document(request: ApiRequest, document_id: UUID) -> DocumentJson:
    return _json(request, [_version(request, document_id)])[0]


@router.patch("/documents/{uuid:document_id}", response=DocumentJson)
def set_document_details(request: ApiRequest, document_id: UUID, details: Body[Details]) -> DocumentJson:
    """Set the date and standing that its citations show."""
    document = _load(request, document_id)
    check_describes_document(request.auth, document)
    date = details.date if "date" in details.model_fields_set else document.date
    standing = details.standing if "standing" in details.model_fields_set else document.standing
    describe_document(document=document, date=date, standing=standing or "", actor=request.auth)
    return get_document(request, document_id)


@router.delete("/documents/{uuid:document_id}", response=DocumentJson)
def delete_document(
    request: ApiRequest, document_id: UUID, how: Literal["archive", "purge"] = "archive"
) -> DocumentJson:
    """A purge cannot be undone. Ask for `/tasks` first to see what it would touch."""
    action = purge_document if how == "purge" else archive_document
    action(document=_load(request, document_id), actor=request.auth)
    return get_document(request, document_id)


@router.post("/documents/{uuid:document_id}/restore", response=DocumentJson)
def unarchive_document(request: ApiRequest, document_id: UUID) -> DocumentJson:
    """Put an archived document back in use."""
    restore_document(document=_load(request, document_id), actor=request.auth)
    return get_document(request, document_id)


@router.get("/documents/{uuid:document_id}/tasks", response=CitedBy)
def list_citing_tasks(request: ApiRequest, document_id: UUID) -> CitedBy:
    usage = usage_of(_load(request, document_id), request.auth)
    citing = [summary_json(task) for task in usage.citing]
    return CitedBy(citing=citing, more_citing=usage.more_citing, not_citing=usage.not_citing)


@router.get("/documents/{uuid:document_id}/versions", response=Page[DocumentJson])
def list_document_versions(
    request: ApiRequest, document_id: UUID, paging: Query[Paging]
) -> Page[DocumentJson]:
    """The newest first."""
    versions = _versions(request, _load(request, document_id).pk)
    return _page(request, versions, paging)


@router.get("/documents/{uuid:document_id}/passages", response=Page[PassageJson])
def list_passages(request: ApiRequest, document_id: UUID, paging: Query[VersionPaging]) -> Page[PassageJson]:
    passages = _version(request, document_id, paging.version).passages.order_by("position")
    return paging.page(passages, PassageJson.from_orm)


@router.get("/documents/{uuid:document_id}/tables", response=Page[TableJson])
def list_tables(request: ApiRequest, document_id: UUID, paging: Query[VersionPaging]) -> Page[TableJson]:
    version = _version(request, document_id, paging.version)
    tables = version.tables.filter(version__status=DocumentVersion.Status.READY).order_by("position")
    return paging.page(tables, TableJson.from_orm)


def _load(request: ApiRequest, document_id: UUID) -> Document:
    return get_object_or_404(visible_documents(request.auth), pk=document_id)


def _versions(request: ApiRequest, document_id: UUID) -> QuerySet[DocumentVersion]:
    versions = visible_versions(request.auth).filter(document=document_id)
    return versions.select_related("document").order_by("-number")


def _version(request: ApiRequest, document_id: UUID, number: int | None = None) -> DocumentVersion:
    versions = _versions(request, document_id)
    return get_object_or_404(versions.filter(number=number) if number else versions[:1])


def _page(request: ApiRequest, versions: QuerySet[DocumentVersion], paging: Paging) -> Page[DocumentJson]:
    rows = paging.page(versions, lambda version: version)
    return Page(items=_json(request, rows.items), count=rows.count)


def _json(request: ApiRequest, versions: Sequence[DocumentVersion]) -> list[DocumentJson]:
    twins = duplicates_of(versions, request.auth)
    return [
        DocumentJson(
            id=version.document_id,
            collection=version.document.collection_id,
            name=version.document.name,
            date=version.document.date,
            standing=Document.Standing(version.document.standing) if version.document.standing else None,
            state=Document.State(version.document.state),
            version=version.number,
            size=version.size,
            status=DocumentVersion.Status(version.status),
            problem=version.problem,
            warnings=version.warnings,
            passages=version.passage_count,
            passages_stored=version.passages_stored,
            duplicates=[twin.pk for twin in twins[version.pk]],
            created_at=version.created_at,
        )
        for version in versions
    ]
