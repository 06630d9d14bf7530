"""The Files tab, and downloads."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath
from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header

from agfs import spaces
from agfs.models import Checkpoint, FileVersion
from flownex.web.selection import Selection, read_selection
from flownex.web.visits import Visit, member_page
from graphs.models import TaskGraph
from graphs.reports.layout import lay_out
from graphs.reports.markdown import to_markdown
from graphs.task_json import latest_report

VIEW_BYTES = 200_000


@dataclass(frozen=True)
class Entry:
    name: str
    path: str
    depth: int
    icon: str


def files_tab(task: TaskGraph, at: Selection) -> dict[str, object]:
    checkpoints = list(Checkpoint.objects.filter(space_id=task.space_id).order_by("-created_at"))
    checkpoint = next((found for found in checkpoints if found.pk == at.checkpoint), None)
    files = _files(task, checkpoint)
    file = files.filter(path=at.path).first() if at.path else None
    return {
        "checkpoints": checkpoints,
        "checkpoint": checkpoint,
        "tree": _tree(files.values_list("path", flat=True), at.path),
        "file": file,
        "text": _text(file) if file else None,
    }


@member_page("GET", "HEAD")
def download(visit: Visit, task_id: UUID) -> HttpResponse:
    task, at = visit.task(task_id), read_selection(visit.request.GET)
    checkpoints = Checkpoint.objects.filter(space_id=task.space_id)
    checkpoint = get_object_or_404(checkpoints, pk=at.checkpoint) if at.checkpoint else None
    file = get_object_or_404(_files(task, checkpoint), path=at.path)
    return _attachment(PurePosixPath(file.path).name, spaces.read(file))


@member_page("GET", "HEAD")
def download_report(visit: Visit, task_id: UUID) -> HttpResponse:
    report = latest_report(visit.task(task_id))
    if report is None:
        raise Http404
    return _attachment("report.md", to_markdown(lay_out(report)).encode())


def _attachment(name: str, content: bytes) -> HttpResponse:
    # Agents write these files, so the browser must never open one as a page of ours.
    headers = {"Content-Disposition": content_disposition_header(as_attachment=True, filename=name)}
    return HttpResponse(content, content_type="application/octet-stream", headers=headers)


def _files(task: TaskGraph, checkpoint: Checkpoint | None) -> QuerySet[FileVersion]:
    return spaces.files(task.space_id, revision=checkpoint.revision if checkpoint else None)


def _tree(paths: Iterable[str], selected: str) -> list[Entry]:
    """The top folders are open, and those on the way to the selection."""
    entries: dict[str, Entry] = {}
    for parts in sorted(path.split("/") for path in paths):
        for depth, name in enumerate(parts):
            path, folder = "/".join(parts[: depth + 1]), depth + 1 < len(parts)
            is_open = folder and (depth == 0 or f"{selected}/".startswith(f"{path}/"))
            entries[path] = Entry(name, path, depth, "down" if is_open else "right" if folder else "file")
            if not is_open:
                break
    return list(entries.values())


def _text(file: FileVersion) -> str | None:
    if file.size > VIEW_BYTES:
        return None
    try:
        return spaces.read(file).decode()
    except UnicodeDecodeError:
        return None
