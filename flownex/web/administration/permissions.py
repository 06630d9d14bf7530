"""The Permissions page: the role-by-tool grid, a grant's form, recent denials, and the explainer."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _

from agents.sandbox.grants import (
    grant_of,
    limit_collections,
    reset_grant,
    role_may_hold,
    save_grant,
    stored_grants,
)
from agents.tools import all_tools, find_tool
from audit.models import Event
from flownex.web.addresses import Address, read_filter
from flownex.web.administration.grant_form import GrantForm
from flownex.web.administration.grant_wording import (
    CHECKS,
    SUBJECTS,
    collection_name,
    collection_names,
    describe,
    purpose_of,
)
from flownex.web.refusals import noting_refusals
from flownex.web.visits import Visit, admin_page
from graphs.access import among, visible_tasks
from graphs.history.call_details import call_details
from graphs.limits.explaining import INPUT_FOLDER, OWN_FOLDER, explain_call
from graphs.models import TaskNode
from tenants.models import Member

DENIALS_A_PAGE = 15


@dataclass(frozen=True)
class Cell:
    role: str
    allowed: bool
    limits: list[str]


@dataclass(frozen=True)
class Denial:
    event: Event
    data: Mapping[str, Any]
    check: str
    known: bool  # whether the tool exists
    node: TaskNode | None  # only if this admin may see its task
    reason: str  # likewise


class CallForm(forms.Form):
    role = forms.ChoiceField(label=_("Role"), choices=TaskNode.Role.choices, initial="researcher")
    tool = forms.ChoiceField(label=_("Tool"), initial="search")
    arguments = forms.CharField(
        label=_("Arguments"),
        required=False,
        max_length=4_000,
        widget=forms.Textarea(attrs={"rows": 3, "placeholder": '{"query": "late payment", "top": 20}'}),
        help_text=_("A JSON object. Leave it empty to ask only about the tool."),
    )
    node = forms.UUIDField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Mapping[str, Any] | None) -> None:
        super().__init__(data)
        tool: Any = self.fields["tool"]
        tool.choices = [(name, name) for name in all_tools()]

    def clean_arguments(self) -> dict[str, object] | None:
        if not (text := self.cleaned_data["arguments"]):
            return None
        try:
            arguments = json.loads(text)
            json.dumps(arguments, ensure_ascii=False).encode()  # half of a surrogate pair cannot be shown
        except (ValueError, RecursionError) as error:
            raise forms.ValidationError(_("This is not JSON: %(cause)s") % {"cause": error}) from None
        if not isinstance(arguments, dict):
            raise forms.ValidationError(_("Write the arguments by name, inside { and }."))
        return arguments


@admin_page("GET", "HEAD")
def permissions(visit: Visit) -> HttpResponse:
    stored = {role: list(stored_grants(role)) for role in TaskNode.Role.values}
    names = collection_names(visit.member)

    def cell(role: str, tool: str) -> Cell | None:
        allowed, bounds = grant_of(stored[role], tool)
        return Cell(role, allowed, describe(bounds, names)) if role_may_hold(role, tool) else None

    events = Event.objects.filter(tenant_id=visit.member.tenant_id, type="tool_denied").order_by("-pk")
    page = Paginator(events, DENIALS_A_PAGE).get_page(read_filter(visit.request.GET).page)
    context = {
        "roles": TaskNode.Role.labels,
        "rows": [
            (tool, purpose_of(tool), [cell(role, name) for role in stored])
            for name, tool in all_tools().items()
        ],
        "denials": _denials(page, visit.member),
        "page": page,
        "at": Address(),
    }
    return visit.render("administration/permissions.html", context)


@admin_page("GET", "HEAD", "POST")
def grant(visit: Visit, agent_role: str, tool_name: str) -> HttpResponse:
    tool, actor = find_tool(tool_name), visit.member.user
    if not (tool and role_may_hold(agent_role, tool_name)):
        raise Http404
    rows = list(stored_grants(agent_role))
    allowed, bounds = grant_of(rows, tool_name)
    names = collection_names(visit.member)
    collections = names | {pk: collection_name(pk, names) for pk in bounds.collections or ()}
    form = GrantForm(visit.posted, tool=tool, allowed=allowed, bounds=bounds, collections=collections)
    if "reset" in visit.request.POST:
        reset_grant(role=agent_role, tool=tool_name, actor=actor)
        messages.success(visit.request, _("The grant is back at its default."))
        return redirect(visit.url("permissions"))
    if form.is_valid():
        allowed = form.cleaned_data["allowed"]
        with noting_refusals(form):
            save_grant(role=agent_role, tool=tool_name, allowed=allowed, bounds=form.bounds(), actor=actor)
            if form.cleaned_data["whole_role"] and "collections" in tool.limited_by:
                limit_collections(role=agent_role, collections=form.bounds().collections, actor=actor)
            done = _("The grant was saved.") if allowed else _("The grant was removed.")
            messages.success(visit.request, done)
            return redirect(visit.url("permissions"))
    context = {
        "form": form,
        "tool": tool,
        "purpose": purpose_of(tool),
        "role": agent_role,
        "stored": any(r[0] == tool_name for r in rows),
    }
    return visit.render("administration/grant.html", context, status=400 if form.errors else 200)


@admin_page("GET", "HEAD")
def explain(visit: Visit) -> HttpResponse:
    form = CallForm(visit.request.GET if "tool" in visit.request.GET else None)
    context: dict[str, object] = {"form": form, "own": OWN_FOLDER, "input": INPUT_FOLDER}
    if form.is_valid() and (tool := find_tool(form.cleaned_data["tool"])):
        role, node = form.cleaned_data["role"], None
        if node_id := form.cleaned_data["node"]:
            started = TaskNode.objects.filter(among(visible_tasks(visit.member)), checkpoint__isnull=False)
            node = get_object_or_404(started, pk=node_id)
        node = node if node and node.role == role else None
        found = explain_call(role=role, tool=tool, arguments=form.cleaned_data["arguments"], node=node)
        context |= {
            "node": node,
            "explanation": found,
            "points": [(SUBJECTS.get(point.subject, point.subject), point) for point in found.points],
            "limits": describe(found.bounds, collection_names(visit.member)) if found.bounds else [],
            "editable": role_may_hold(role, tool.name),
            "tool": tool,
        }
    return visit.render("administration/explain.html", context, status=400 if form.errors else 200)


def _denials(events: "Page[Event]", member: Member) -> list[Denial]:
    seen = TaskNode.objects.filter(among(visible_tasks(member))).select_related("task")
    nodes = seen.in_bulk([event.node_id for event in events])
    reasons = call_details(event for event in events if event.node_id in nodes)
    tools, denials = all_tools(), []
    for event in events:
        data = event.content["data"]
        check = str(CHECKS.get(data.get("check"), _("Refused")))
        known = "role" in data and data["tool"] in tools
        denials.append(Denial(event, data, check, known, nodes.get(event.node_id), reasons.get(event.pk, "")))
    return denials
