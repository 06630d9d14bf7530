"""Tags and filters that every template may use."""

import json
from datetime import datetime

from django import template
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import get_language

from agents.breakers import is_open
from agents.models import Profile
from audit.models import Event
from flownex.web.addresses import Address
from flownex.web.amounts import duration
from flownex.web.event_names import NAMES, TROUBLE
from flownex.web.task import graph_markup
from flownex.web.task.drawing import Drawing
from flownex.web.task.selection import Selection
from graphs.localising.places import place_in
from graphs.localising.sentences import column_in, text_in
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
    ("pause", "warn"): ("paused", "suspended", "awaiting_decision"),
    ("stop", "quiet"): ("cancelled", "skipped", "not_checkable"),
    ("redo", "quiet"): ("stale",),
}
_LOOK_OF = {status: look for look, statuses in _LOOKS.items() for status in statuses}


@register.simple_tag
def icon(name: str) -> str:
    return format_html('<svg class="icon icon-{0}" aria-hidden="true"><use href="#icon-{0}"/></svg>', name)


@register.simple_tag
def status(value: str, word: str) -> str:
    name, tone = _LOOK_OF.get(value, ("clock", "quiet"))
    return format_html('<span class="status {}">{}{}</span>', tone, icon(name), word)


@register.simple_tag
def graph(drawing: Drawing, at: Selection, language: str) -> str:
    edges, boxes = graph_markup.edges(drawing, at), graph_markup.boxes(drawing, at, language, status)
    return SafeString(f'<g aria-hidden="true">{edges}</g>{boxes}')


@register.simple_tag
def event_name(kind: str) -> str:
    word = NAMES.get(kind) or kind.replace("_", " ").capitalize()
    return status("failed", str(word)) if kind in TROUBLE else format_html("<span>{}</span>", word)


@register.simple_tag
def event_summary(event: Event, node: TaskNode | None) -> str:
    """Where the summary only repeats the node's title or the raw status, the new status says more."""
    summary, moved_to = event.content["summary"], event.content["data"].get("status")
    statuses = dict(NodeStatus.choices if node else TaskStatus.choices)
    repeats = summary == (node.title if node else moved_to)
    return str(statuses.get(moved_to, summary)) if repeats else localised(summary)


@register.simple_tag
def when(moment: datetime, show: str) -> str:
    """The browser rewrites this in the reader's time zone: as "ago", "clock", "day", "full" or "elapsed"."""
    return format_html(
        '<time datetime="{}" data-show="{}" hx-morph-skip-children>{}</time>',
        moment.isoformat(timespec="seconds"),
        show,
        f"{moment:%Y-%m-%d}" if show == "day" else f"{moment:%Y-%m-%d %H:%M} UTC",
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
def localised(stored: object) -> str:
    """For text that code stored in English: a cause, a reason, a summary."""
    return text_in(get_language(), str(stored))


@register.filter
def column_name(name: str) -> str:
    return column_in(get_language(), name)


@register.filter
def place(locator: str) -> str:
    return place_in(get_language(), locator)


@register.filter
def role_name(role: str) -> str:
    return str(dict(TaskNode.Role.choices).get(role, role))


@register.filter
def resting(profile: Profile) -> bool:
    return is_open(profile, timezone.now())


@register.filter
def indented(content: object) -> str:
    return json.dumps(content, ensure_ascii=False, indent=2)
