"""Register MCP servers, and switch their tools on."""

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_variables

from agents.mcp import servers as actions
from agents.mcp.models import PREFIX, McpServer
from agents.models import ToolGrant
from agents.sandbox.grants import OUTSIDE_ROLES
from flownex.web.refusals import noting_refusals, telling_refusals
from flownex.web.visits import Visit, admin_page
from tenants.refusal import Refusal
from tenants.secrets import has_secret

HANDLINGS = {
    "none": _("Only reads"),
    "once": _("Side effects, no approval"),
    "approved": _("Side effects, approve each call"),
}


class ServerForm(forms.Form):
    name = forms.CharField(
        label=_("Name"), max_length=30, help_text=_("A short word, such as crm. It starts its tools’ names.")
    )
    url = forms.CharField(
        label=_("Address"),
        max_length=2_000,
        widget=forms.TextInput({"inputmode": "url", "autocomplete": "off"}),
        help_text=_("Of its streamable HTTP endpoint. Most end in /mcp."),
    )
    key = forms.CharField(
        label=_("Key"),
        max_length=4_000,
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("Sent as a bearer token. Stored encrypted, and never shown again."),
    )
    forget_key = forms.BooleanField(label=_("Remove the stored key"), required=False)


@admin_page("GET", "HEAD")
def servers(visit: Visit) -> HttpResponse:
    on = set(ToolGrant.objects.filter(tool__startswith=PREFIX, allowed=True).values_list("tool", flat=True))
    rows = [
        (server, sum(name.startswith(f"{PREFIX}{server.name}.") for name in on))
        for server in McpServer.objects.annotate(tool_count=Count("tools")).order_by("name")
    ]
    return visit.render("administration/mcp/servers.html", {"rows": rows})


@admin_page("GET", "HEAD", "POST")
@sensitive_variables()
def edit(visit: Visit, server_id: int | None = None) -> HttpResponse:
    found = None if server_id is None else get_object_or_404(McpServer.objects, pk=server_id)
    form = ServerForm(visit.posted, initial=forms.model_to_dict(found) if found else None)
    actor = visit.member.user
    form.fields["name"].disabled = found is not None
    if found and has_secret(found.key_name):
        form.fields["key"].help_text = _("A key is stored. Empty keeps it, for this address only.")
    else:
        del form.fields["forget_key"]
    if form.is_valid():
        name, url, key = (form.cleaned_data[field] for field in ("name", "url", "key"))
        with noting_refusals(form):
            if found:
                key = key or ("" if form.cleaned_data.get("forget_key") else None)
                actions.change_server(server=found, url=url, key=key, actor=actor)
            return _list(visit, found or actions.register_server(name=name, url=url, key=key, actor=actor))
    if form.errors and visit.request.POST.get("key"):
        form.add_error("key", _("A key is never sent back to the browser. Enter it again."))
    back = visit.url("mcp_server", found.pk) if found else visit.url("mcp_servers")
    context = {"form": form, "server": found, "back": back}
    return visit.render("administration/mcp/edit.html", context, status=400 if form.errors else 200)


@admin_page("GET", "HEAD", "POST")
def server(visit: Visit, server_id: int) -> HttpResponse:
    """A POST saves the tools' switches."""
    found = get_object_or_404(McpServer.objects, pk=server_id)
    if visit.posted is not None:
        with telling_refusals(visit):
            _save_tools(visit, found)
            messages.success(
                visit.request, _("The tools are saved. One that is now off is refused from the next call.")
            )
        return redirect(visit.url("mcp_server", server_id))
    granted = set(ToolGrant.objects.filter(tool__startswith=PREFIX, allowed=True).values_list("tool", "role"))
    rows = [
        (tool, [(role, (tool.full_name, role) in granted) for role in OUTSIDE_ROLES])
        for tool in found.tools.all()
    ]
    context = {"server": found, "rows": rows, "handlings": HANDLINGS.items(), "stamp": _stamp(found)}
    return visit.render("administration/mcp/server.html", context)


@admin_page("POST")
def refresh(visit: Visit, server_id: int) -> HttpResponse:
    return _list(visit, get_object_or_404(McpServer.objects, pk=server_id))


@admin_page("GET", "HEAD", "POST")
def remove(visit: Visit, server_id: int) -> HttpResponse:
    found = get_object_or_404(McpServer.objects, pk=server_id)
    if visit.posted is None:
        context = {"server": found, "back": visit.url("mcp_server", server_id)}
        return visit.render("administration/mcp/remove.html", context)
    actions.remove_server(server=found, actor=visit.member.user)
    return redirect(visit.url("mcp_servers"))


def _stamp(found: McpServer) -> str:
    return found.listed_at.isoformat() if found.listed_at else ""


@transaction.atomic
def _save_tools(visit: Visit, found: McpServer) -> None:
    posted = visit.request.POST
    if posted.get("stamp") != _stamp(found):
        raise Refusal(_("The tools were listed again in the meantime. Look them over, and choose again."))
    for tool in found.tools.all():
        if (handling := posted.get(f"handling-{tool.pk}")) in HANDLINGS:
            actions.set_tool(
                tool=tool,
                roles=posted.getlist(f"roles-{tool.pk}"),
                side_effects=handling != "none",
                approval=handling == "approved",
                actor=visit.member.user,
            )


def _list(visit: Visit, found: McpServer) -> HttpResponse:
    try:
        listing = actions.refresh_tools(server=found, actor=visit.member.user)
    except Refusal:
        return redirect(visit.url("mcp_server", found.pk))  # which shows the cause
    counts = {"added": len(listing.added), "removed": len(listing.removed)}
    messages.success(
        visit.request, _("The server answered. New tools: %(added)s. Gone: %(removed)s.") % counts
    )
    if listing.changed:
        names = {"names": _(", ").join(listing.changed)}
        messages.error(visit.request, _("These have changed, and are now switched off: %(names)s.") % names)
    if listing.unusable:
        left_out = _("Left out, for an unusable name or schema, or past the limit of 200: %(count)s.")
        messages.error(visit.request, left_out % {"count": listing.unusable})
    return redirect(visit.url("mcp_server", found.pk))
