"""The forms in which a task can be exported. A format is one function and one line in `FORMATS`."""

from collections.abc import Callable
from dataclasses import dataclass

from django.utils.translation import gettext as _

from graphs.models import TaskGraph
from graphs.reports.layout import lay_out
from graphs.reports.markdown import to_markdown
from graphs.task_json import latest_report, task_json
from tenants.refusal import Refusal


@dataclass(frozen=True)
class Format:
    suffix: str
    content_type: str
    render: Callable[[TaskGraph], bytes]
    needs_report: bool = True  # without one, `render` raises a Refusal

    def file_name(self, task: TaskGraph) -> str:
        return f"report-{task.pk.hex[:8]}{self.suffix}"


def _markdown(task: TaskGraph) -> bytes:
    report = latest_report(task)
    if report is None:
        raise Refusal(_("This task has no report yet."))
    return to_markdown(lay_out(report)).encode()


def _json(task: TaskGraph) -> bytes:
    return f"{task_json(task).model_dump_json(indent=2)}\n".encode()


FORMATS = {
    "md": Format(".md", "text/markdown; charset=utf-8", _markdown),
    "json": Format(".json", "application/json", _json, needs_report=False),
}
