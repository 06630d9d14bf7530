"""Show a task's nodes on standard error: a live table on a terminal, and otherwise a line for each change."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from uuid import UUID

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Column, Table
from rich.text import Text

from flownex.cli.terminal import one_line, tell
from graphs.models import TaskGraph, TaskNode
from graphs.states import NODE_DONE, NODE_LEASED, NodeStatus, TaskStatus

_MARKS: dict[str, Text] = {
    NodeStatus.COMPLETED: Text("✓", "green"),
    NodeStatus.FAILED: Text("✗", "red"),
    NodeStatus.AWAITING_DECISION: Text("?", "yellow"),
    NodeStatus.SKIPPED: Text("–", "yellow"),
}
_WORTH_A_LINE = {NodeStatus.RUNNING, *_MARKS}


@contextmanager
def show_progress() -> Iterator[Callable[[TaskGraph], None]]:
    """Yields the function to call with the task as it changes."""
    if not sys.stderr.isatty():
        yield _Lines().show
        return
    spinner = Spinner("dots", style="cyan")
    with Live(console=Console(stderr=True), redirect_stdout=False, refresh_per_second=8) as live:
        yield lambda task: live.update(_table(task, spinner))


def _table(task: TaskGraph, spinner: Spinner) -> Table:
    nodes = list(task.nodes.all())
    done = sum(node.status in NODE_DONE for node in nodes)
    table = Table.grid("", Column(style="dim"), "", Column(style="dim"), padding=(0, 1))
    for node in nodes:
        mark = spinner if node.status in NODE_LEASED else _MARKS.get(node.status, Text("·", "dim"))
        table.add_row(mark, node.get_role_display(), Text(one_line(node.title)), Text(_state(node)))
    summary = f"{task.get_status_display()}: {done} of {len(nodes)} done. {task.problem}"
    table.add_row("", "", Text(one_line(summary), "bold"))
    return table


def _state(node: TaskNode) -> str:
    troubled = node.problem and node.status != NodeStatus.COMPLETED
    return one_line(
        f"{node.get_status_display()} ({node.problem})" if troubled else node.get_status_display()
    )


class _Lines:
    def __init__(self) -> None:
        self._shown: dict[UUID, str] = {}

    def show(self, task: TaskGraph) -> None:
        nodes = list(task.nodes.all())
        done = sum(node.status in NODE_DONE for node in nodes)
        for node in nodes:
            if self._changed(node.pk, node.status) and node.status in _WORTH_A_LINE:
                tell(f"[{done}/{len(nodes)}] {node.get_role_display()}: {node.title}: {_state(node)}")
        if self._changed(task.pk, task.status) and task.status == TaskStatus.PAUSED and task.resume_at:
            tell(f"Waiting to try again. {task.problem}")

    def _changed(self, key: UUID, status: str) -> bool:
        before, self._shown[key] = self._shown.get(key), status
        return before != status
