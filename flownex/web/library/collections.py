"""The Library's pages of collections: the list, one collection, uploads and search."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import IO, cast
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from flownex.web.addresses import Address, valid_values
from flownex.web.refusals import telling_refusals
from flownex.web.visits import Visit, member_page
from knowledge.access import manages_collection, open_collections
from knowledge.documents import add_upload, create_collection, current_versions, newest_versions
from knowledge.library import duplicates_of, listed_collections, remove_collection
from knowledge.models import Collection, Document, DocumentVersion
from knowledge.search import search
from knowledge.search.embedders import configured_embedder
from tenants.models import Member
from tenants.refusal import Refusal

PAGE_SIZE = 50
HITS = 20


@dataclass(frozen=True)
class Shelf(Address):
    """What the address of a Library page selects."""

    q: str = ""
    show: str = ""
    version: int | None = None
    page: int | None = None


class _ShelfForm(forms.Form):
    q = forms.CharField(max_length=1_000)
    show = forms.ChoiceField(choices=[(name, name) for name in ("problems", "deleted", "tables")])
    version = forms.IntegerField(min_value=1)
    page = forms.IntegerField(min_value=1)


def read_shelf(query: QueryDict) -> Shelf:
    return Shelf(**valid_values(_ShelfForm(query)))


@member_page("GET", "HEAD", "POST")
def library(visit: Visit) -> HttpResponse:
    if visit.posted is not None:
        with telling_refusals(visit):
            created = create_collection(name=visit.posted.get("name", ""), owner=visit.member)
            return redirect(visit.url("collection", created.pk))
        return redirect(visit.url("library"))
    at = read_shelf(visit.request.GET)
    context = {"at": at, "page": Paginator(listed_collections(visit.member), PAGE_SIZE).get_page(at.page)}
    everywhere = open_collections(visit.member).values_list("pk", flat=True)
    return visit.render("library/collections.html", context | _search(at, everywhere))


@member_page("GET", "HEAD")
def collection(visit: Visit, collection_id: UUID) -> HttpResponse:
    at = read_shelf(visit.request.GET)
    context = collection_context(visit.member, collection_id, at) | upload_limits()
    if not at.q:
        context["socket"] = visit.url("collection", collection_id) + "live/" + at.link()
    return visit.render("library/collection.html", context | _search(at, [collection_id]))


def collection_context(member: Member, collection_id: UUID, at: Shelf) -> dict[str, object]:
    found = get_object_or_404(open_collections(member).select_related("owner__user"), pk=collection_id)
    in_use = Q(document__state=Document.State.ACTIVE)
    kinds = {
        "in_use": in_use,
        "unfinished": in_use & Q(status__in=[DocumentVersion.Status.PENDING, DocumentVersion.Status.READING]),
        "problems": in_use & ~Q(problem="", warnings=[], embedding_problem=""),
        "deleted": ~in_use,
    }
    versions = newest_versions([found.pk])
    page = Paginator(versions.filter(kinds.get(at.show, in_use)), PAGE_SIZE).get_page(at.page)
    twins = duplicates_of(page, member)
    counts = versions.aggregate(**{name: Count("pk", filter=kind) for name, kind in kinds.items()})
    return {
        "tenant": member.tenant.code,
        "collection": found,
        "manages": manages_collection(member, found),
        "at": at,
        "page": page,
        "rows": [(version, twins[version.pk]) for version in page],
        "counts": counts | {"finished": counts["in_use"] - counts["unfinished"]},
        "embedder": configured_embedder(),
    }


def upload_limits() -> dict[str, object]:
    return {
        "max_mb": settings.FLOWNEX_MAX_FILE_MB,
        "max_upload_mb": settings.FLOWNEX_MAX_UPLOAD_MB,
        "max_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
    }


@member_page("POST")
def upload(visit: Visit, collection_id: UUID) -> HttpResponse:
    """A refused file does not stop the others."""
    found, began = open_collection(visit, collection_id), timezone.now()
    versions: list[DocumentVersion] = []
    for file in visit.request.FILES.getlist("files"):
        with telling_refusals(visit):
            versions += add_upload(collection=found, name=file.name or "", stream=cast(IO[bytes], file))
    if not visit.request.FILES:
        messages.error(visit.request, _("Choose at least one file."))
    if count := sum(version.created_at < began for version in versions):
        text = ngettext("%(count)d file was here already.", "%(count)d files were here already.", count)
        messages.info(visit.request, text % {"count": count})
    return redirect(visit.url("collection", collection_id))


@member_page("POST")
def remove(visit: Visit, collection_id: UUID) -> HttpResponse:
    with telling_refusals(visit):
        remove_collection(collection=open_collection(visit, collection_id), actor=visit.member)
        return redirect(visit.url("library"))
    return redirect(visit.url("collection", collection_id))


def open_collection(visit: Visit, collection_id: UUID) -> Collection:
    return get_object_or_404(open_collections(visit.member), pk=collection_id)


def _search(at: Shelf, collection_ids: Iterable[UUID]) -> dict[str, object]:
    if not at.q:
        return {}
    versions = list(current_versions(collection_ids).values_list("pk", flat=True))
    try:
        passages = [hit.passage for hit in search(at.q, versions=versions, top=HITS)]
    except Refusal as refusal:
        return {"refusal": str(refusal)}
    return {
        "hits": [
            (passage, Shelf(version=passage.version.number, page=passage.position // PAGE_SIZE + 1).link())
            for passage in passages
        ]
    }
