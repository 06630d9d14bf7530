"""What `run` and `resume` share: work on a task until it stops, and deliver the result."""

import argparse
import os
import sys
from pathlib import Path

from flownex.cli.files import LOCAL_TENANT, warn_about
from flownex.cli.progress import show_progress
from flownex.cli.terminal import tell
from graphs.exports.formats import FORMATS
from graphs.exports.storing import export_report
from graphs.models import TaskGraph
from graphs.states import TaskStatus
from graphs.workers.foreground import run_in_foreground
from tenants.refusal import Refusal


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format", default="md", choices=FORMATS, type=str.lower, help="default: %(default)s"
    )
    parser.add_argument("--output", type=Path, metavar="FILE", help="write there instead of standard output")


def check_output(arguments: argparse.Namespace) -> None:
    """Refuse now what would otherwise fail after the work is done."""
    path: Path | None = arguments.output
    if path is None:
        if FORMATS[arguments.format].binary and sys.stdout.isatty():
            raise Refusal(f"A terminal cannot show {arguments.format}. Give --output a file's name.")
        return
    if path.is_dir():
        raise Refusal(f"{path} is a folder. Give --output a file's name.")
    if not path.parent.is_dir():
        raise Refusal(f"{path} cannot be written: there is no folder {path.parent}.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise Refusal(f"{path} cannot be written: permission denied.")


def finish(task: TaskGraph, arguments: argparse.Namespace) -> None:
    tell(f"Task {task.pk}")
    try:
        with show_progress() as watch:
            task = run_in_foreground(task, watch=watch)
    except KeyboardInterrupt:
        raise Refusal(f"The task was cancelled. {_how_to_resume(task)}") from None
    for source in task.sources.select_related("version__document").order_by("pk"):
        warn_about(source.version)
    completed = task.status == TaskStatus.COMPLETED
    if completed or not FORMATS[arguments.format].needs_report:
        try:
            export = export_report(task=task, format=arguments.format, actor=None)
        except Refusal as refusal:
            raise Refusal(f"{refusal} The work is kept. {_how_to_resume(task)}") from None
        _deliver(export.content, arguments.output)
    if task.status == TaskStatus.AWAITING_REVIEW:
        cause = "The task waits for a reviewer, who has it in their Inbox"
        raise Refusal(f"{cause}. {_how_to_resume(task)}")
    if not completed:
        cause = f"The task stopped ({task.status}). {task.problem}"
        raise Refusal(f"{cause.rstrip('. ')}. {_how_to_resume(task)}")


def _deliver(content: bytes, output: Path | None) -> None:
    if output:
        output.write_bytes(content)
        tell(f"Wrote {output}")
    else:
        sys.stdout.buffer.write(content)


def _how_to_resume(task: TaskGraph) -> str:
    tenant = "" if task.tenant.code == LOCAL_TENANT else f" --tenant={task.tenant.code}"
    return f"To go on from there: flownex resume {task.pk}{tenant}"
