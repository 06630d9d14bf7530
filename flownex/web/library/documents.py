"""A document's pages: its versions, what was extracted from each, its details, and deleting it."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agfs.blobs import blob_path, open_blob
from flownex.downloads import attachment
from flownex.web.library.collections import PAGE_SIZE, Shelf, read_shelf
from flownex.web.refusals import noting_refusals, telling_refusals
from flownex.web.visits import Visit, member_page
from graphs.access import (
    check_describes_document,
    describes_document,
    manages_document,
    visible_documents,
    visible_versions,
)
from graphs.removal.purging import archive_document, purge_document, restore_document, usage_of
from knowledge.content import Unreadable
from knowledge.library import describe_document, duplicates_of, first_rows
from knowledge.models import Document, DocumentVersion
from knowledge.readers import render_page
from knowledge.search.embedders import configured_embedder
from tenants.models import Member
from tenants.refusal import Refusal

TABLES_A_PAGE = 5


class DetailsForm(forms.Form):
    date = forms.DateField(
        label=gettext_lazy("Date"), required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d")
    )
    standing = forms.ChoiceField(
        label=gettext_lazy("Standing"),
        required=False,
        choices=[("", gettext_lazy("Not stated")), *Document.Standing.choices],
    )


@member_page("GET", "HEAD", "POST")
def document(visit: Visit, document_id: UUID) -> HttpResponse:
    found, at = _load(visit, document_id), read_shelf(visit.request.GET)
    editable = describes_document(visit.member, found)
    form = DetailsForm(visit.posted, initial={"date": found.date, "standing": found.standing})
    if form.is_valid():
        with noting_refusals(form):
            check_describes_document(visit.member, found)
            describe_document(document=found, actor=visit.member, **form.cleaned_data)
            messages.success(visit.request, _("Saved. Citations of this document show it from now on."))
            return redirect(visit.url("document", found.pk) + at.link())
    context = document_context(visit.member, document_id, at)
    context |= {"form": form, "editable": editable, "manages": manages_document(visit.member, found)}
    if found.versions.filter(due_at__isnull=False).exists() or context["unfinished"]:
        context["socket"] = visit.url("document", found.pk) + "live/" + at.link()
    return visit.render("library/document.html", context, status=422 if form.errors else 200)


def document_context(member: Member, document_id: UUID, at: Shelf) -> dict[str, object]:
    visible = visible_versions(member).filter(document=document_id)
    versions = list(visible.select_related("document__collection").order_by("-number"))
    if not versions:
        raise Http404
    version = next((one for one in versions if one.number == at.version), versions[0])
    # A purge that was cut short has yet to delete them.
    tables = version.tables.filter(version__status=DocumentVersion.Status.READY).order_by("position")
    context = {
        "tenant": member.tenant.code,
        "at": at,
        "document": version.document,
        "versions": versions,
        "version": version,
        "unfinished": version.unfinished,
        "twins": duplicates_of([version], member)[version.pk],
        "table_count": tables.count(),
        "embedder": configured_embedder(),
    }
    if at.show == "tables":
        page = Paginator(tables, TABLES_A_PAGE).get_page(at.page)
        return context | {"page": page, "tables": first_rows(version, list(page))}
    return context | {"page": Paginator(version.passages.order_by("position"), PAGE_SIZE).get_page(at.page)}


@member_page("GET", "HEAD", "POST")
def delete(visit: Visit, document_id: UUID) -> HttpResponse:
    found, refusal = _load(visit, document_id), ""
    if visit.request.method == "POST":
        action = purge_document if visit.request.POST.get("how") == "purge" else archive_document
        try:
            action(document=found, actor=visit.member)
            return redirect(visit.url("document", found.pk))
        except Refusal as error:
            refusal = str(error)
    context = {"document": found, "usage": usage_of(found, visit.member), "refusal": refusal}
    return visit.render("library/delete.html", context, status=409 if refusal else 200)


@member_page("POST")
def restore(visit: Visit, document_id: UUID) -> HttpResponse:
    with telling_refusals(visit):
        restore_document(document=_load(visit, document_id), actor=visit.member)
    return redirect(visit.url("document", document_id))


@member_page("GET", "HEAD")
def original(visit: Visit, version_id: UUID) -> HttpResponse:
    version = _stored(visit, version_id)
    with open_blob(version.digest) as stream:
        return attachment(version.document.file_name, stream.read())


@member_page("GET", "HEAD")
def page_picture(visit: Visit, version_id: UUID, page: int) -> HttpResponse:
    version = _stored(visit, version_id)
    if not (version.document.is_pdf and version.passages.filter(page=page).exists()):
        raise Http404
    try:
        with blob_path(version.digest) as path:
            return HttpResponse(render_page(path, page), content_type="image/png")
    except Unreadable as problem:
        raise Http404 from problem


def _load(visit: Visit, document_id: UUID) -> Document:
    return get_object_or_404(visible_documents(visit.member), pk=document_id)


def _stored(visit: Visit, version_id: UUID) -> DocumentVersion:
    stored = visible_versions(visit.member).filter(document__purged_at=None).exclude(digest="")
    return get_object_or_404(stored.select_related("document"), pk=version_id)
