"""The Audit page: the tenant's whole log, its export, the check of its chains, and deleting a task."""

from datetime import UTC, datetime, tzinfo
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _

from flownex.audit_export import download
from flownex.web.event_names import NAMES
from flownex.web.refusals import noting_refusals
from flownex.web.tags import localised
from flownex.web.visits import Visit, admin_page
from graphs.access import visible_tasks
from graphs.history.auditing import CURSOR, Found, Row, Search, find
from graphs.history.chains import last_check, verify_chains
from graphs.models import ProjectTask, SavedPlaybook, TaskGraph
from graphs.removal.deleting import delete_task
from graphs.states import TASK_ACTIVE, NodeStatus, TaskStatus
from tenants.refusal import Refusal

PAGE_SIZE = 50


class _TaskField(forms.UUIDField):
    """Takes a task's address as well as its id."""

    def to_python(self, value: str | None) -> Any:
        typed = (value or "").strip().rpartition("/tasks/")[2]
        return super().to_python(typed.partition("/")[0])


def _types() -> list[tuple[str, str]]:
    return [
        ("", str(_("Any"))),
        *sorted(((kind, str(name)) for kind, name in NAMES.items()), key=lambda c: c[1]),
    ]


class SearchForm(forms.Form):
    type = forms.ChoiceField(label=_("Event"), choices=_types, required=False)
    chain = forms.ChoiceField(
        label=_("Log"), choices=[("", _("Everything")), ("tenant", _("Administration only"))], required=False
    )
    person = forms.CharField(label=_("Person’s email"), max_length=254, required=False)
    task = _TaskField(
        label=_("Task’s id or address"),
        required=False,
        error_messages={"invalid": _("That is not a task’s id or address.")},
    )
    since = forms.DateField(label=_("First day"), widget=forms.DateInput({"type": "date"}), required=False)
    until = forms.DateField(label=_("Last day"), widget=forms.DateInput({"type": "date"}), required=False)
    before = forms.RegexField(CURSOR, widget=forms.HiddenInput, required=False)
    format = forms.ChoiceField(choices=[("jsonl", ""), ("csv", "")], widget=forms.HiddenInput, required=False)
    zone = forms.CharField(max_length=64, widget=forms.HiddenInput, required=False)

    def clean_zone(self) -> tzinfo:
        """The browser fills it in."""
        try:
            return ZoneInfo(self.cleaned_data["zone"])
        except (KeyError, ValueError, OSError):
            return UTC

    def clean(self) -> None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and until < since:
            self.add_error("until", _("The last day is before the first."))
        if self.has_error("before") or self.has_error("format"):
            self.add_error(None, _("This address is damaged. Filter again."))


@admin_page("GET", "HEAD")
def audit(visit: Visit) -> HttpResponse:
    form, found, task = SearchForm(visit.request.GET), Found([], ""), None
    if form.is_valid():
        wanted = dict(form.cleaned_data)
        before, format = wanted.pop("before"), wanted.pop("format")
        search = Search(**wanted)
        if format:
            return download(visit.member, search, format)  # type: ignore[return-value]
        found = find(visit.member, search, before=before, limit=PAGE_SIZE)
        task = search.task and TaskGraph.objects.filter(pk=search.task).values("pk", "event_count").first()
    tasks = visible_tasks(visit.member).filter(pk__in={row.task for row in found.rows})
    titles = {pk: title or goal for pk, title, goal in tasks.values_list("pk", "title", "goal")}
    event, check = last_check(visit.member) or (None, None)
    context = {
        "form": form,
        "lines": [
            (row, datetime.fromisoformat(row.time), _detail(row), row.task and titles.get(row.task))
            for row in found.rows
        ],
        "withheld": any(row.withheld for row in found.rows),
        "older": found.next,
        "chosen": task,
        "checked": event,
        "check": check,
    }
    return visit.render("audit/page.html", context, status=400 if form.errors else 200)


@admin_page("POST")
def verify(visit: Visit) -> HttpResponse:
    verify_chains(actor=visit.member)
    return redirect(visit.url("audit"))


@admin_page("GET", "HEAD", "POST")
def delete(visit: Visit, task_id: UUID) -> HttpResponse:
    task, form = get_object_or_404(TaskGraph.objects, pk=task_id), forms.Form(visit.posted)
    code = task.pk.hex[:8]
    if form.is_valid():
        with noting_refusals(form):
            if form.data.get("code", "").strip().lower() != code:
                raise Refusal(_("That is not the start of the task’s id."))
            delete_task(task=task, actor=visit.member)
            messages.success(visit.request, _("The task was deleted."))
            return redirect(visit.url("audit"))
    context = {
        "form": form,
        "task": task,
        "code": code,
        "open": visible_tasks(visit.member).filter(pk=task.pk).exists(),
        "active": task.status in TASK_ACTIVE,
        "follow_ups": task.follow_ups.count(),
        "playbooks": SavedPlaybook.objects.filter(origin=task)
        .order_by("name")
        .values_list("name", flat=True),
        "in_project": ProjectTask.objects.filter(task=task).exists(),
    }
    return visit.render("audit/delete.html", context, status=400 if form.errors else 200)


def _detail(row: Row) -> str:
    """The summary, with the status that the event led to in words."""
    statuses, status = dict(NodeStatus.choices if row.node else TaskStatus.choices), row.data.get("status")
    if row.type not in ("node_status", "task_status") or status not in statuses:
        return localised(row.summary)
    return (
        str(statuses[status])
        if row.summary == status
        else _("%(summary)s (%(status)s)") % {"summary": localised(row.summary), "status": statuses[status]}
    )
