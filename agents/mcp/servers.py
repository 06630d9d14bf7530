"""What an admin does with MCP servers: register one, list its tools, and switch them on."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from django.db import IntegrityError, transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from agents.endpoint_changes import tidy_key
from agents.failures import NotSent
from agents.mcp.models import McpServer, McpTool
from agents.models import ToolGrant
from agents.sandbox.bounds import Bounds
from agents.sandbox.grants import OUTSIDE_ROLES, reset_grant, save_grant
from audit.log import Entry
from knowledge.storable import storable
from tenants.events import record
from tenants.models import User
from tenants.refusal import Refusal
from tenants.secrets import delete_secret, has_secret, read_secret, store_secret

if TYPE_CHECKING:
    from mcp import types

MOST_TOOLS = 200
DESCRIPTION_LENGTH, SCHEMA_LENGTH = 2_000, 20_000


@dataclass
class Listing:
    """Tools' names, by what a listing did with them."""

    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)  # and so switched off
    removed: list[str] = field(default_factory=list)
    unusable: int = 0


def register_server(*, name: str, url: str, key: str, actor: User) -> McpServer:
    from tenants.outbound.network import check_address

    name, url, key = "-".join(name.lower().split()), check_address(url), tidy_key(key)
    if not re.fullmatch(r"[\w-]{1,30}", name):
        raise Refusal(_("A server’s name has up to 30 letters, digits and hyphens."))
    try:
        with transaction.atomic():
            server = McpServer.objects.create(name=name, url=url)
            if key:
                store_secret(server.key_name, key)
            _record("mcp_server_added", server, actor, has_key=bool(key))
    except IntegrityError:
        raise Refusal(_("Another server already has that name.")) from None
    return server


def change_server(*, server: McpServer, url: str, key: str | None, actor: User) -> None:
    """A `key` of None keeps the stored one, and "" is no key. A new address switches every tool off."""
    from tenants.outbound.network import check_address

    url, key = check_address(url), key and tidy_key(key)
    moved = url != server.url
    if moved and key is None and has_secret(server.key_name):
        raise Refusal(_("The stored key is sent to its own address only. Enter the key again, or remove it."))
    with transaction.atomic():
        _record("mcp_server_changed", server, actor, moved=moved, key_changed=key is not None)
        McpServer.objects.filter(pk=server.pk).update(url=url)
        if key:
            store_secret(server.key_name, key)
        elif key is not None:
            delete_secret(server.key_name)
        for tool in server.tools.all() if moved else ():
            _grant(tool, (), actor)
    server.url = url


@transaction.atomic
def remove_server(*, server: McpServer, actor: User) -> None:
    """Answers that its tools gave stay with their tasks."""
    _record("mcp_server_removed", server, actor)
    for tool in server.tools.all():
        _forget(tool, actor)
    delete_secret(server.key_name)
    server.delete()


def refresh_tools(*, server: McpServer, actor: User) -> Listing:
    """A new tool is off. So is one that now reads differently, since models obey a tool's description."""
    from agents.mcp.client import list_tools

    try:
        with translation.override(None):  # a problem is stored
            listed = list_tools(server.url, read_secret(server.key_name))
    except NotSent as problem:
        with transaction.atomic():
            _record("mcp_listing_failed", server, actor)
            McpServer.objects.filter(pk=server.pk).update(problem=str(problem))
        raise Refusal(str(problem)) from None
    return _store(server, listed, actor)


@transaction.atomic
def set_tool(
    *, tool: McpTool, roles: Collection[str], side_effects: bool, approval: bool, actor: User
) -> None:
    """Grant it to these roles and no others. Limits from the Permissions page are kept."""
    state = {"side_effects": side_effects or approval, "needs_approval": approval}
    if McpTool.objects.filter(pk=tool.pk).exclude(**state).update(**state):
        _record("mcp_tool_changed", tool.server, actor, tool=tool.full_name, **state)
    _grant(tool, roles, actor)


@transaction.atomic
def _store(server: McpServer, listed: Sequence["types.Tool"], actor: User) -> Listing:
    if not McpServer.objects.filter(pk=server.pk, url=server.url).update(
        listed_at=timezone.now(), problem=""
    ):
        raise Refusal(_("The server was changed in the meantime. Try again."))
    fresh = {row.name: row for row in [*filter(None, (_row(server, each) for each in listed))][:MOST_TOOLS]}
    known, listing = {row.name: row for row in server.tools.all()}, Listing(unusable=len(listed) - len(fresh))
    for name in known.keys() - fresh.keys():
        _forget(known[name], actor)
        listing.removed.append(name)
    for name, new in fresh.items():
        if not (old := known.get(name)):
            listing.added.append(name)
        elif (old.description, old.schema, old.says_read_only) == (
            new.description,
            new.schema,
            new.says_read_only,
        ):
            continue
        else:
            _grant(old, (), actor)
            listing.changed.append(name)
            new.pk, new.side_effects = old.pk, new.side_effects or old.side_effects
            new.needs_approval = new.needs_approval or old.needs_approval
        new.save()
    _record("mcp_tools_listed", server, actor, **vars(listing))
    return listing


def _row(server: McpServer, tool: "types.Tool") -> McpTool | None:
    """None for one that cannot be used. One that does not say that it only reads has side effects."""
    schema = json.dumps(tool.input_schema, ensure_ascii=False)
    sound = "\\u0000" not in schema and schema == storable(schema) and len(schema) <= SCHEMA_LENGTH
    properties = tool.input_schema.get("properties", {})
    if not (sound and isinstance(properties, dict) and re.fullmatch(r"[\w./-]{1,64}", tool.name)):
        return None
    reads = bool(tool.annotations and tool.annotations.read_only_hint)
    return McpTool(
        server=server,
        name=tool.name,
        description=storable(tool.description or "").strip()[:DESCRIPTION_LENGTH],
        schema=tool.input_schema,
        says_read_only=reads,
        side_effects=not reads,
        needs_approval=not reads,
    )


def _grant(tool: McpTool, roles: Collection[str], actor: User) -> None:
    grants = {grant.role: grant for grant in ToolGrant.objects.filter(tool=tool.full_name)}
    for role in OUTSIDE_ROLES:
        grant = grants.get(role, ToolGrant(allowed=False))
        if grant.allowed != (role in roles):
            bounds = Bounds.model_validate(grant.bounds)
            save_grant(role=role, tool=tool.full_name, allowed=role in roles, bounds=bounds, actor=actor)


def _forget(tool: McpTool, actor: User) -> None:
    for role in OUTSIDE_ROLES:
        reset_grant(role=role, tool=tool.full_name, actor=actor)
    tool.delete()


def _record(event: str, server: McpServer, actor: User, **data: object) -> None:
    # Not the address: some services put a key in it.
    record(Entry(type=event, summary=server.name, agent=actor.email, data={"server": server.pk, **data}))
