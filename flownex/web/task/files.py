"""The Files tab, and downloads."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from agfs.history import View
from flownex.web.files.browsing import browse, download_of, selected_version
from flownex.web.refusals import telling_refusals
from flownex.web.task.selection import Selection, read_selection
from flownex.web.visits import Visit, member_page
from graphs.files.keeping import keep_again
from graphs.files.restoring import restore_task_file, restored_path
from graphs.models import ProjectTask, TaskGraph


def files_tab(task: TaskGraph, at: Selection) -> dict[str, object]:
    return {
        **browse(View(task.space_id), at),
        "restores_a_copy": restored_path(at.path) != at.path,
        "entry": ProjectTask.objects.filter(task=task).select_related("project__collection").first(),
    }


@member_page("GET", "HEAD")
def download(visit: Visit, task_id: UUID) -> HttpResponse:
    return download_of(
        selected_version(View(visit.task(task_id).space_id), read_selection(visit.request.GET))
    )


@member_page("POST")
def restore(visit: Visit, task_id: UUID) -> HttpResponse:
    task, at = visit.task(task_id), read_selection(visit.request.GET)
    version, path = selected_version(View(task.space_id), at), at.path
    with telling_refusals(visit):
        path = restore_task_file(task=task, version=version, actor=visit.member)
        copied = _(
            "It is restored as a copy, which no agent reads. To change a node’s result, redo the node."
        )
        messages.success(
            visit.request, _("It is restored, as the newest version.") if path == at.path else copied
        )
    return redirect(visit.url("task", task_id) + Selection(tab="files", path=path).link())


@member_page("POST")
def keep(visit: Visit, task_id: UUID) -> HttpResponse:
    task = visit.task(task_id)
    with telling_refusals(visit):
        keep_again(task=task, actor=visit.member)
    entry = ProjectTask.objects.filter(task=task).first()
    return redirect(visit.url("project", entry.project_id) if entry else visit.url("task", task_id))
