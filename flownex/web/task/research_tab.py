"""The Research tab: each sub-task with its queries, its tool calls and its newest summary."""

import json
from collections import defaultdict
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Case, F, TextField, Value, When

from agents.research.summaries import ROUND, SUMMARY, parts_of_summary
from agents.tools.notes import NOTES_FOLDER, note_path
from agents.tools.web import WEB_SEARCH
from agents.web.searching import WebResults
from agfs import spaces
from agfs.models import FileVersion
from audit.models import Event
from flownex.web.task.selection import Selection
from graphs.models import Step, TaskGraph, TaskNode
from graphs.states import NodeStatus

CALLS_LISTED = 60
_ROUTINE = ("list_sources", "read_file")


@dataclass(frozen=True, kw_only=True)
class Call:
    seq: int
    tool: str
    text: str
    failed: bool = False
    found: WebResults | None = None


def research_tab(task: TaskGraph, at: Selection) -> dict[str, object]:
    nodes = list(TaskNode.objects.filter(task=task, role=TaskNode.Role.RESEARCHER))
    calls = _calls(task, nodes)
    notes = list(spaces.files(task.space_id).filter(path__contains=f"/{NOTES_FOLDER}/"))
    subtasks = []
    for node in nodes:
        note = _newest_summary(node, notes)
        parts = parts_of_summary(spaces.read(note).decode(errors="replace")) if note else []
        subtasks.append({"node": node, "calls": calls[node.pk][-CALLS_LISTED:], "note": note, "parts": parts})
    return {"subtasks": subtasks}


def _calls(task: TaskGraph, nodes: list[TaskNode]) -> dict[UUID | None, list[Call]]:
    """A query is kept with its step and not in the event, so that a purge can remove it."""
    results = Case(
        When(name=WEB_SEARCH.name, then=F("result")), default=Value("null"), output_field=TextField()
    )
    rows = Step.objects.filter(node__in=nodes).exclude(kind="model").values_list("pk", "summary", results)
    steps = {pk: (summary, result) for pk, summary, result in rows}
    events = task.events().filter(type__in=("tool_call", "tool_denied"))
    calls = defaultdict(list)
    for event in events.filter(node_id__in=[node.pk for node in nodes]):
        if (call := _call(event, steps)).tool not in _ROUTINE:
            calls[event.node_id].append(call)
    return calls


def _call(event: Event, steps: dict[int, tuple[str, str]]) -> Call:
    data = event.content["data"]
    tool = data.get("name") or data.get("tool", "")
    text, result = steps.get(data.get("cause") or data.get("step"), ("", "null"))
    found = json.loads(result) and WebResults.model_validate_json(result)
    return Call(seq=event.seq, tool=tool, text=text, failed="cause" in data, found=found)


def _newest_summary(node: TaskNode, notes: list[FileVersion]) -> FileVersion | None:
    summary, rounds = note_path(node.folder, SUMMARY), note_path(node.folder, ROUND).removesuffix(".md")
    own = [note for note in notes if note.path == summary or note.path.startswith(rounds)]
    done = node.status == NodeStatus.COMPLETED
    return max(own, key=lambda note: (done and note.path == summary, note.revision), default=None)
