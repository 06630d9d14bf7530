"""The Files pages: the list of projects, and one project's files."""

from typing import IO, cast
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from agfs.spaces import MB
from flownex.web.addresses import read_filter
from flownex.web.files.browsing import browse, download_of, selected_version
from flownex.web.library.collections import upload_limits
from flownex.web.refusals import noting_refusals, telling_refusals
from flownex.web.task.selection import Selection, read_selection
from flownex.web.visits import Visit, member_page
from graphs.access import visible_tasks
from graphs.files import projects as actions
from graphs.models import Project
from knowledge.access import manages_collection

PAGE_SIZE = 50
TASKS_LISTED = 8


class UploadForm(forms.Form):
    folder = forms.CharField(required=False)
    seen = forms.IntegerField(required=False, min_value=0)


def open_project(visit: Visit, project_id: UUID) -> Project:
    return get_object_or_404(actions.open_projects(visit.member), pk=project_id)


@member_page("GET", "HEAD", "POST")
def projects(visit: Visit) -> HttpResponse:
    if visit.posted is not None:
        with telling_refusals(visit):
            made = actions.create_project(name=visit.posted.get("name", ""), owner=visit.member)
            return redirect(visit.url("project", made.pk))
    at = read_filter(visit.request.GET)
    page = Paginator(actions.open_projects(visit.member), PAGE_SIZE).get_page(at.page)
    return visit.render("files/projects.html", {"at": at, "page": page})


@member_page("GET", "HEAD", "POST")
def project(visit: Visit, project_id: UUID) -> HttpResponse:
    """A POST uploads."""
    found, form, at = (
        open_project(visit, project_id),
        UploadForm(visit.posted),
        read_selection(visit.request.GET),
    )
    if form.is_valid():
        with noting_refusals(form):
            return redirect(
                visit.url("project", project_id) + Selection(path=_upload(visit, found, form)).link()
            )
    tasks = visible_tasks(visit.member).filter(in_project__project=found).select_related("in_project")
    context = {
        **browse(actions.view_for(found, visit.member), at),
        **upload_limits(),
        "project": found,
        "at": at,
        "form": form,
        "tasks": list(tasks.order_by("-created_at")[:TASKS_LISTED]),
        "manages": manages_collection(visit.member, found.collection),
        "quota": settings.FLOWNEX_MAX_SPACE_MB * MB,
        "used_mb": found.space.used_bytes / MB,
        "quota_mb": settings.FLOWNEX_MAX_SPACE_MB,
        "download_url": visit.url("project_file", project_id),
        "restore_url": "" if actions.is_result(at.path) else visit.url("restore_project_file", project_id),
    }
    return visit.render("files/project.html", context, status=422 if form.errors else 200)


@member_page("GET", "HEAD")
def download(visit: Visit, project_id: UUID) -> HttpResponse:
    view = actions.view_for(open_project(visit, project_id), visit.member)
    return download_of(selected_version(view, read_selection(visit.request.GET)))


@member_page("POST")
def restore(visit: Visit, project_id: UUID) -> HttpResponse:
    found, at = open_project(visit, project_id), read_selection(visit.request.GET)
    version = selected_version(actions.view_for(found, visit.member), at)
    with telling_refusals(visit):
        actions.restore_file(project=found, version=version, actor=visit.member)
        messages.success(visit.request, _("It is restored, as the newest version."))
    return redirect(visit.url("project", project_id) + Selection(path=at.path).link())


@member_page("GET", "HEAD", "POST")
def remove(visit: Visit, project_id: UUID) -> HttpResponse:
    found, path = open_project(visit, project_id), read_selection(visit.request.GET).path
    back = visit.url("project", project_id) + Selection(path=path).link()
    if visit.posted is None:
        context = {
            "path": path,
            "back": back,
            "removable": not actions.is_result(path) and actions.view_for(found, visit.member).version(path),
            "manages": manages_collection(visit.member, found.collection),
        }
        return visit.render("files/remove.html", context)
    with telling_refusals(visit):
        action = actions.erase_file if visit.posted.get("how") == "erase" else actions.remove_file
        action(project=found, path=path, actor=visit.member)
    return redirect(back)


@member_page("GET", "HEAD", "POST")
def delete(visit: Visit, project_id: UUID) -> HttpResponse:
    found = open_project(visit, project_id)
    if visit.posted is not None:
        with telling_refusals(visit):
            actions.delete_project(project=found, actor=visit.member)
            return redirect(visit.url("projects"))
    return visit.render("files/delete.html", {"project": found, "back": visit.url("project", project_id)})


def _upload(visit: Visit, found: Project, form: UploadForm) -> str:
    """Returns the first file's path."""
    uploads = visit.request.FILES.getlist("files")
    files = actions.in_folder(
        form.cleaned_data["folder"], [(f.name or "", cast(IO[bytes], f)) for f in uploads]
    )
    actions.add_files(project=found, files=files, actor=visit.member, seen=form.cleaned_data["seen"])
    return next(iter(files))
