"""A task as it stood at any event, rebuilt from its log alone.

The log gives states and ids. The words behind an id (a claim's text, a file's content) never change, so a
page looks those up.
"""

import json
from dataclasses import dataclass, field
from typing import Any

from graphs.models import TaskGraph
from graphs.states import NodeStatus, TaskStatus

# The events whose `revision` is that of the task's space.
_COMMITS = (
    *("verification_pass", "rollback", "claims_revised", "note_written", "note_deleted"),
    *("file_restored", "report_exported", "project_joined"),
)
# Most of a long log, and none of them changes the state.
_CALLS = ("tool_call", "model_call", "step_replayed", "tool_denied")


@dataclass
class NodeState:
    key: str
    role: str
    depends_on: set[str]
    status: str = NodeStatus.PENDING
    fence: int = 0


@dataclass
class State:
    status: str = TaskStatus.PENDING
    nodes: dict[str, NodeState] = field(default_factory=dict)  # by id
    claims: dict[str, str] = field(default_factory=dict)  # the verdicts of the current ones, by id
    revision: int = 0  # of its files
    report: int = 0  # the newest version


def state_at(task: TaskGraph, seq: int) -> State:
    """Just after the event with that number."""
    events = task.events().filter(seq__lte=seq).exclude(type__in=_CALLS)
    state = State()
    for body in events.values_list("body", flat=True):
        event = json.loads(body)
        _apply(state, event["type"], event["node"], event["data"])
    return state


def _apply(state: State, kind: str, node: str | None, data: dict[str, Any]) -> None:
    if kind == "task_status":
        state.status = data["status"]
    elif kind == "report_written":
        state.report = data["version"]
    elif kind == "claims_changed":
        for claim, verdict in data["claims"].items():
            if verdict:
                state.claims[claim] = verdict
            else:
                state.claims.pop(claim, None)
    elif node and kind == "node_added":
        state.nodes[node] = NodeState(data["key"], data["role"], set(data["depends_on"]))
    elif node and kind == "edges_added":
        state.nodes[node].depends_on.update(data["depends_on"])
    elif node and "status" in data:
        state.nodes[node].status = data["status"]
        state.nodes[node].fence = data.get("fence", state.nodes[node].fence)
    if kind in _COMMITS:
        state.revision = data.get("revision") or state.revision
