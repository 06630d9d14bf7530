"""Note, in the transaction that records them, the events that people should hear of by email."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.conf import settings

from audit.log import Entry
from graphs.models import Notice, TaskGraph
from graphs.states import TaskStatus

REVIEW, HELP, ALERT, ASSIGNED, ENDED = "review", "help", "alert", "assigned", "ended"


def note_events(task: TaskGraph, entries: Iterable[Entry], *, now: datetime) -> None:
    if settings.FLOWNEX_EMAIL:
        found = filter(None, map(_subject, entries))
        Notice.objects.bulk_create(
            Notice(task=task, kind=kind, item=item, due_at=now) for kind, item in found
        )


def _subject(entry: Entry) -> tuple[str, Any] | None:
    match entry.type:
        case "review_requested":
            return REVIEW, entry.node_id
        case "help_requested":
            return HELP, entry.data["request"]
        case "admin_alerted":
            return ALERT, entry.data["request"]
        case "item_assigned" if entry.data["notify"]:
            return ASSIGNED, entry.data["item"]
        case "task_status" if entry.data["status"] in (TaskStatus.COMPLETED, TaskStatus.FAILED):
            return ENDED, None
    return None
