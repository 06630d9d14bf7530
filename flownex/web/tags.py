"""Tags and filters that every template may use."""

import json
from datetime import datetime

from django import template
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy

from agents.breakers import is_open
from agents.models import Profile
from audit.models import Event
from flownex.web.amounts import duration
from flownex.web.selection import Address, Selection
from graphs.models import TaskNode
from graphs.states import NodeStatus, TaskStatus

register = template.Library()
register.filter(duration)

# Each status has an icon and a colour, beside its word.
_LOOKS = {
    ("check", "good"): ("completed", "committed", "verified", "passed", "read"),
    ("spinner", "busy"): ("dispatched", "running", "verifying", "decomposed", "planning", "reading"),
    ("cross", "bad"): ("failed", "rejected"),
    ("alert", "warn"): ("weak", "unread", "awaiting_review", "interrupted"),
    ("pause", "warn"): ("paused", "suspended"),
    ("stop", "quiet"): ("cancelled", "skipped", "not_checkable"),
    ("redo", "quiet"): ("stale",),
}
_LOOK_OF = {status: look for look, statuses in _LOOKS.items() for status in statuses}

_EVENTS = {
    "task_created": gettext_lazy("Task created"),
    "task_status": gettext_lazy("Task status"),
    "task_resumed": gettext_lazy("Resumed"),
    "node_added": gettext_lazy("Node added"),
    "node_retried": gettext_lazy("Retried"),
    "rollback": gettext_lazy("Rolled back"),
    "node_rolled_back": gettext_lazy("Rollback ordered"),
    "repair_started": gettext_lazy("Repair started"),
    "work_kept": gettext_lazy("Earlier work kept"),
    "report_edited": gettext_lazy("Report edited"),
    "claims_stale": gettext_lazy("Sources changed"),
    "refresh": gettext_lazy("Refresh"),
    "refresh_waits": gettext_lazy("Refresh put off"),
    "refresh_refused": gettext_lazy("Refresh refused"),
    "refresh_scheduled": gettext_lazy("Refresh scheduled"),
    "node_status": gettext_lazy("Node status"),
    "source_read": gettext_lazy("Source read"),
    "source_unread": gettext_lazy("Source unread"),
    "brief_set": gettext_lazy("Brief set"),
    "sources_left_out": gettext_lazy("Sources left out"),
    "plan_held": gettext_lazy("Plan held"),
    "plan_edited": gettext_lazy("Plan edited"),
    "plan_change_asked": gettext_lazy("Change requested"),
    "questions_answered": gettext_lazy("Questions answered"),
    "plan_started": gettext_lazy("Plan started"),
    "gaps_found": gettext_lazy("Gaps found"),
    "plan_extended": gettext_lazy("Plan extended"),
    "edges_added": gettext_lazy("Dependencies added"),
    "feedback_given": gettext_lazy("Feedback given"),
    "revision_started": gettext_lazy("Revision started"),
    "plan_accepted": gettext_lazy("Plan accepted"),
    "dispatch": gettext_lazy("Dispatched"),
    "worker_start": gettext_lazy("Started"),
    "tool_call": gettext_lazy("Tool call"),
    "web_searched": gettext_lazy("Web search"),
    "engine_failed": gettext_lazy("Search engine failed"),
    "page_fetched": gettext_lazy("Page fetched"),
    "note_written": gettext_lazy("Note written"),
    "note_deleted": gettext_lazy("Note deleted"),
    "tool_denied": gettext_lazy("Tool denied"),
    "model_call": gettext_lazy("Model call"),
    "step_replayed": gettext_lazy("Step reused"),
    "worker_output": gettext_lazy("Output"),
    "verification_pass": gettext_lazy("Check passed"),
    "verification_fail": gettext_lazy("Check failed"),
    "claims_refused": gettext_lazy("Duplicates refused"),
    "claims_returned": gettext_lazy("Weak claims sent back"),
    "claim_decided": gettext_lazy("Claim decided"),
    "claim_edited": gettext_lazy("Claim edited"),
    "review_requested": gettext_lazy("Review requested"),
    "node_approved": gettext_lazy("Approved"),
    "node_rejected": gettext_lazy("Rejected"),
    "node_amended": gettext_lazy("Approval amended"),
    "approval_stands": gettext_lazy("Approval still stands"),
    "item_assigned": gettext_lazy("Assigned"),
    "claims_changed": gettext_lazy("Ledger"),
    "claims_revised": gettext_lazy("Claims revised"),
    "report_appraised": gettext_lazy("Report checked"),
    "source_purged": gettext_lazy("Source purged"),
    "report_written": gettext_lazy("Report written"),
    "node_failure": gettext_lazy("Failure"),
    "remedy": gettext_lazy("Remedy"),
    "lease_expired": gettext_lazy("Worker lost"),
    "rework": gettext_lazy("Sent back"),
    "help_requested": gettext_lazy("Help requested"),
    "admin_alerted": gettext_lazy("Admins alerted"),
    "breaker_opened": gettext_lazy("Breaker opened"),
    "breaker_closed": gettext_lazy("Breaker closed"),
}
_TROUBLE = {
    "engine_failed",
    "source_unread",
    "plan_rejected",
    "tool_denied",
    "verification_fail",
    "node_failure",
    "lease_expired",
}


@register.simple_tag
def icon(name: str) -> str:
    return format_html('<svg class="icon icon-{0}" aria-hidden="true"><use href="#icon-{0}"/></svg>', name)


@register.simple_tag
def status(value: str, word: str) -> str:
    name, tone = _LOOK_OF.get(value, ("clock", "quiet"))
    return format_html('<span class="status {}">{}{}</span>', tone, icon(name), word)


@register.simple_tag
def event_name(kind: str) -> str:
    word = _EVENTS.get(kind) or kind.replace("_", " ").capitalize()
    return status("failed", str(word)) if kind in _TROUBLE else format_html("<span>{}</span>", word)


@register.simple_tag
def event_summary(event: Event, node: TaskNode | None) -> str:
    """Where the summary only repeats the node's title or the raw status, the new status says more."""
    summary, moved_to = event.content["summary"], event.content["data"].get("status")
    statuses = dict(NodeStatus.choices if node else TaskStatus.choices)
    repeats = summary == (node.title if node else moved_to)
    return str(statuses.get(moved_to, summary) if repeats else summary)


@register.simple_tag
def when(moment: datetime, show: str) -> str:
    """The browser rewrites this in the reader's time zone: as "ago", "clock" or "elapsed"."""
    return format_html(
        '<time datetime="{}" data-show="{}" hx-morph-skip-children>{}</time>',
        moment.isoformat(timespec="seconds"),
        show,
        f"{moment:%Y-%m-%d %H:%M} UTC",
    )


@register.simple_tag
def took(start: datetime, end: datetime) -> str:
    return duration((end - start).total_seconds())


@register.simple_tag
def link(at: Address, **changes: object) -> str:
    return at.link(**changes)


@register.simple_tag
def inspect(at: Selection, **subject: object) -> str:
    return at.inspect(**subject)


@register.filter
def role_name(role: str) -> str:
    return str(dict(TaskNode.Role.choices).get(role, role))


@register.filter
def resting(profile: Profile) -> bool:
    return is_open(profile, timezone.now())


@register.filter
def indented(content: object) -> str:
    return json.dumps(content, ensure_ascii=False, indent=2)
