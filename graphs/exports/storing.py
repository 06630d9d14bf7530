"""Export one version of a task's report, and keep the file in the task's space."""

import hashlib
import logging
from dataclasses import dataclass

from django.utils.translation import gettext as _

from agfs import spaces
from agfs.disk import DiskFull
from graphs.changes import changing
from graphs.exports.edition import edition_of
from graphs.exports.formats import format_named
from graphs.models import Report, TaskGraph
from graphs.task_json import task_json
from graphs.tasks import actor_name
from tenants.models import User
from tenants.refusal import Refusal

FOLDER = AUTHOR = "exports"
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Export:
    name: str
    content_type: str
    content: bytes
    path: str = ""  # in the task's space; empty if it was not stored


def report_of(task: TaskGraph, version: int | None) -> Report:
    """That version, or the latest."""
    reports = task.reports.order_by("version")
    if not (latest := reports.last()):
        raise Refusal(_("This task has no report yet."))
    if version is None or version == latest.version:
        return latest
    if not 0 < version < latest.version:
        message = _("The report has no version %(version)d. Its latest is version %(latest)d.")
        raise Refusal(message % {"version": version, "latest": latest.version})
    return reports.get(version=version)


def export_report(*, task: TaskGraph, format: str, version: int | None = None, actor: User | None) -> Export:
    form, stem = format_named(format), f"report-{task.pk.hex[:8]}"
    if not form.needs_report:
        whole = task_json(task, report=None if version is None else report_of(task, version))
        content = f"{whole.model_dump_json(indent=2)}\n".encode()
        return Export(stem + form.suffix, form.content_type, content)
    task.refresh_from_db()
    report = report_of(task, version)
    edition = edition_of(report)
    content = form.render(edition)
    ending = f"-v{report.version}{'-draft' * edition.draft}{form.suffix}"
    path = f"{FOLDER}/report{ending}"
    name = stem + (ending.removeprefix("-v1") if report.version == 1 else ending)
    try:
        current = _store(task, report, path, content, actor)
    except (spaces.OverQuota, spaces.FileConflict, DiskFull) as refusal:
        logger.warning("%s of task %s was not stored: %s", path, task.pk, refusal)
        return Export(name, form.content_type, content)
    if not current:
        return export_report(task=task, format=format, version=version, actor=actor)
    return Export(name, form.content_type, content, path)


def _store(task: TaskGraph, report: Report, path: str, content: bytes, actor: User | None) -> bool:
    """False if a source was purged since `task` was read: the file may hold its words."""
    digest = hashlib.sha256(content).hexdigest()
    with changing(task.pk) as change:
        events = task.events()
        if events.filter(seq__gt=task.event_count, type="source_purged").exists():
            return False
        if not spaces.files(task.space_id).filter(path=path, digest=digest).exists():
            # Staged under the lock, or a purge in between would miss the blob.
            files = [spaces.stage(path, content)]
            revision = spaces.commit(base=task.root_checkpoint, author=AUTHOR, files=files)
            data = {"report": report.pk, "version": report.version, "path": path, "revision": revision}
            change.record("report_exported", path, agent=actor_name(actor), data=data)
    return True
