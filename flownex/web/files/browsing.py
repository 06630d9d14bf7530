"""What a space's browser shows, for a task or a project: the tree, one file, its history and its changes."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.core.paginator import Page, Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404

from agfs import history, spaces
from agfs.history import View
from agfs.models import FileVersion
from flownex.downloads import attachment
from flownex.web.task.selection import Selection

ENTRIES_A_PAGE = 200
MOST_LISTED = 200  # checkpoints, versions of a file, or changes

_LINE_KINDS = {"+": "added", "-": "removed", "@": "place"}


@dataclass(frozen=True)
class Entry:
    name: str
    path: str
    depth: int
    icon: str


def browse(view: View, at: Selection) -> dict[str, object]:
    checkpoint = view.checkpoints().filter(pk=at.checkpoint).first() if at.checkpoint else None
    revision = checkpoint.revision if checkpoint else None
    shown: dict[str, object] = {
        "checkpoints": list(view.checkpoints()[:MOST_LISTED]),
        "checkpoint": checkpoint,
        "page": _page(_tree(view.files(revision).values_list("path", flat=True), at.path), at),
    }
    if versions := list(view.history(at.path)[:MOST_LISTED]) if at.path else []:
        return shown | _file(view, at, at.revision or revision, versions[0]) | {"versions": versions}
    changes = view.changes(checkpoint.revision) if checkpoint else []
    return shown | {"changes": changes[:MOST_LISTED], "change_count": len(changes)}


def selected_version(view: View, at: Selection) -> FileVersion:
    checkpoint = get_object_or_404(view.checkpoints(), pk=at.checkpoint) if at.checkpoint else None
    if version := view.version(at.path, at.revision or (checkpoint.revision if checkpoint else None)):
        return version
    raise Http404


def download_of(file: FileVersion) -> HttpResponse:
    return attachment(file.path, spaces.read(file))


def _file(view: View, at: Selection, revision: int | None, last: FileVersion) -> dict[str, object]:
    """The latest version is compared with the one before it, and any other with the latest."""
    file, present = view.version(at.path, revision), last if last.digest else None
    is_latest = revision is None or revision >= last.revision
    shown: dict[str, object] = {"file": file, "is_latest": is_latest, "present": present}
    if not at.diff:
        return shown | {"text": history.text_of(file) if file else None}
    lines = history.diff(view.version(at.path, last.revision - 1) if is_latest else file, present)
    marked = None if lines is None else [(_LINE_KINDS.get(line[:1], "same"), line) for line in lines]
    return shown | {"diff": marked}


def _page(tree: list[Entry], at: Selection) -> Page[Entry]:
    place = next((place for place, entry in enumerate(tree) if entry.path == at.path), 0)
    return Paginator(tree, ENTRIES_A_PAGE).get_page(at.page or place // ENTRIES_A_PAGE + 1)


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
