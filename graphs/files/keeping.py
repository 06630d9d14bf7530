"""A task and its project: the copy that the task starts with, and the results that it leaves there."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from io import BytesIO
from uuid import UUID

from django.conf import settings
from django.utils import timezone, translation

from agents.desk import FINDINGS
from agents.tools.files import CLAIMS_FILE, RESERVED
from agents.tools.folders import PROJECT, SHARED
from agfs import spaces
from agfs.models import FileVersion
from agfs.paths import clean_path
from graphs.access import check_steers_task
from graphs.changes import Change, changing
from graphs.claims.ledger import findings_of
from graphs.exports.edition import outgoing_layout
from graphs.files.projects import (
    PATH_LENGTH,
    RESULTS,
    author_of,
    check_tenant_quota,
    mark_checkpoint,
    unlike_present,
    view_within,
)
from graphs.localising.counts import counted
from graphs.models import Project, ProjectTask, TaskGraph
from graphs.reports.markdown import to_markdown
from graphs.states import TaskStatus
from tenants.models import Member

REPORT_FILE = "report.md"
_TITLE_LENGTH = 50


def join_project(change: Change, project: Project) -> None:
    """Copy the project's files into the new task's space. They share their blobs, so each costs one row.

    Whoever sees a task may open all of its collections. So it gets only the results that those entitle to.
    """
    task = change.task
    ProjectTask.objects.create(project=project, task=task)
    by_author = defaultdict(list)
    for file in view_within(project, task.collections.all()).files().defer(None):
        by_author[file.author].append(spaces.same_content(file, at=f"{PROJECT}/{file.path}"))
    revision = 0
    for author, files in by_author.items():
        revision = spaces.commit(
            base=task.root_checkpoint, author=author, files=files, action=spaces.Action.COPY
        )
    count = sum(map(len, by_author.values()))
    change.record(
        "project_joined",
        counted(count, "file"),
        data={"project": project.pk, "files": count, "revision": revision},
    )


def keep_results(change: Change) -> None:
    """Bring the project's copy of a completed task's results up to date. A full project fails no task."""
    task = change.task
    entry = ProjectTask.objects.filter(task=task).select_related("project__root_checkpoint").first()
    if not entry:
        return
    project, author = entry.project, author_of(task.pk)
    entry.folder, entry.problem = entry.folder or _folder_for(task), ""
    results = {file.path: file for file in _results(task, entry.folder)}
    kept = spaces.files(project.space_id).filter(author=author).values_list("path", flat=True)
    gone = [spaces.removal(path) for path in kept if path not in results]
    try:
        if files := unlike_present(project, [*results.values(), *gone]):
            check_tenant_quota(sum(file.size for file in files))
            revision = spaces.commit(base=project.root_checkpoint, author=author, files=files)
            mark_checkpoint(project, RESULTS)
            data = {"project": project.pk, "revision": revision}
            change.record("results_kept", counted(len(files), "file"), data=data)
    except (spaces.OverQuota, spaces.FileConflict) as refusal:
        entry.problem = str(refusal)
        change.record("results_not_kept", entry.problem, data={"project": project.pk})
    entry.save(update_fields=["folder", "problem"])


def keep_again(*, task: TaskGraph, actor: Member) -> None:
    """Once there is room. A task that is not completed keeps its results when it is."""
    check_steers_task(actor, task)
    with changing(task.pk) as change:
        if change.task.status == TaskStatus.COMPLETED:
            with translation.override(None):  # a problem is stored
                keep_results(change)


def with_later_readers(task_ids: Iterable[UUID]) -> Iterator[UUID]:
    """These tasks, those that were given their results, and so on.

    Each round is looked up once the one before has been dealt with, so a task made meanwhile is found too.
    """
    found, new = set[UUID](), set(task_ids)
    while new:
        yield from new
        found |= new
        copies = FileVersion.objects.filter(author__in=list(map(author_of, new)), action=spaces.Action.COPY)
        new = (
            set(TaskGraph.objects.filter(space__in=copies.values("space")).values_list("pk", flat=True))
            - found
        )


def erase_results(task: TaskGraph) -> set[str]:
    """Take every version of the task's results out of its project. Returns the blobs let go."""
    entry = ProjectTask.objects.filter(task=task).select_related("project").first()
    if not entry:
        return set()
    versions = FileVersion.objects.filter(space_id=entry.project.space_id, author=author_of(task.pk))
    digests = set(versions.values_list("digest", flat=True))
    spaces.erase(versions, space_id=entry.project.space_id)
    return digests


def _folder_for(task: TaskGraph) -> str:
    title = " ".join(re.sub(r"[^\w-]+", " ", task.title or task.goal).split())[:_TITLE_LENGTH].strip()
    day = timezone.localdate(task.created_at, settings.FLOWNEX_TIME_ZONE)
    return clean_path(f"{RESULTS}/{day} {title} ({task.pk.hex[:8]})")


def _results(task: TaskGraph, folder: str) -> Iterable[spaces.Staged]:
    if report := task.latest_report():
        yield spaces.stage_blob(
            f"{folder}/{REPORT_FILE}", BytesIO(to_markdown(outgoing_layout(report)).encode())
        )
    findings = tuple(findings_of(list(task.nodes.all()), task=task).values())
    yield spaces.stage_blob(f"{folder}/{CLAIMS_FILE}", BytesIO(FINDINGS.dump_json(findings, indent=1)))
    for file in spaces.files(task.space_id).filter(spaces.under("nodes") | spaces.under(SHARED)):
        path = f"{folder}/unchecked/{file.path.removeprefix('nodes/')}"
        if file.path.rpartition("/")[2] not in (*RESERVED, REPORT_FILE) and len(path) < PATH_LENGTH:
            with spaces.open_file(file) as stream:
                yield spaces.stage_blob(path, stream)
