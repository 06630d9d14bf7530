"""What a tenant grants each role. With no row, a built-in tool is on and any other is off."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from agents.models import ToolGrant
from agents.profiles import ROLE_TOOLS
from agents.sandbox.bounds import UNBOUNDED, Bounds
from agents.sandbox.layers import Layer, only
from agents.tools import TOOLS, find_tool
from agents.tools.tool import Tool
from audit.log import Entry
from tenants import sql
from tenants.events import record
from tenants.models import User
from tenants.refusal import Refusal

OUTSIDE_ROLES = ("researcher", "executor")  # those that may be granted a tenant's own tools
BOUNDS_VERSION = 1

Row = tuple[str, bool, dict[str, object]]


def role_may_hold(role: str, tool: str) -> bool:
    return tool in ROLE_TOOLS.get(role, ()) if tool in TOOLS else role in OUTSIDE_ROLES


def standing_layers(role: str) -> list[Layer]:
    """The role's ceiling, and the tenant's grants as they are now."""
    rows = list(stored_grants(role))
    names = [name for name in (*ROLE_TOOLS[role], *(row[0] for row in rows)) if role_may_hold(role, name)]
    granted = {name: bounds for name in names if (bounds := bounds_in(rows, name)) is not None}
    return [Layer(name="role", tools=only(names)), Layer(name="tenant", tools=granted)]


def grant_of(rows: Iterable[Row], tool: str) -> tuple[bool, Bounds]:
    """Whether the tool is on, and its limits."""
    for name, allowed, bounds in rows:
        if name == tool:
            return allowed, Bounds.model_validate(bounds)
    return (True, TOOLS[tool].bounds) if tool in TOOLS else (False, UNBOUNDED)


def bounds_in(rows: Iterable[Row], tool: str) -> Bounds | None:
    """None if the tenant does not grant the tool."""
    allowed, bounds = grant_of(rows, tool)
    return bounds if allowed else None


@sql.prepared
def stored_grants(role: str) -> QuerySet[ToolGrant, Row]:
    return ToolGrant.objects.filter(role=role).order_by("tool").values_list("tool", "allowed", "bounds")


@transaction.atomic
def save_grant(*, role: str, tool: str, allowed: bool, bounds: Bounds = UNBOUNDED, actor: User) -> None:
    """A grant that is switched off keeps its limits, for when it is switched on again."""
    found = find_tool(tool)
    if not (found and role_may_hold(role, tool)):
        raise Refusal(_("That role can never be granted that tool."))
    _check_fit(found, bounds)
    state = {"allowed": allowed, "bounds": bounds.stated(), "version": BOUNDS_VERSION}
    # The event comes first: its lock on the tenant's row makes two admins take turns.
    _record("grant_saved" if allowed else "grant_revoked", role, tool, actor, state)
    ToolGrant.objects.update_or_create(role=role, tool=tool, defaults=state)


@transaction.atomic
def limit_collections(*, role: str, collections: tuple[str, ...] | None, actor: User) -> None:
    """Give all of the role's tools that read documents the same collections, so that none is forgotten."""
    rows = list(stored_grants(role))
    for tool in (name for name in ROLE_TOOLS[role] if "collections" in TOOLS[name].limited_by):
        allowed, bounds = grant_of(rows, tool)
        if bounds.collections != collections:
            bounds = Bounds.model_validate(bounds.stated() | {"collections": collections})
            save_grant(role=role, tool=tool, allowed=allowed, bounds=bounds, actor=actor)


@transaction.atomic
def reset_grant(*, role: str, tool: str, actor: User) -> None:
    """Go back to the default."""
    if ToolGrant.objects.filter(role=role, tool=tool).delete()[0]:
        _record("grant_reset", role, tool, actor, {})


def _check_fit(tool: Tool[Any, Any], bounds: Bounds) -> None:
    """A limit that could never apply would only look like protection."""
    kinds = {name.removeprefix("blocked_") for name in bounds.stated()} - {"ranges", "choices", "rates"}
    unknown = (kinds - set(tool.limited_by)) | ({*bounds.ranges, *bounds.choices} - tool.properties.keys())
    if unknown:
        raise Refusal(
            _("The tool %(tool)s has no “%(name)s” to limit.") % {"tool": tool.name, "name": min(unknown)}
        )
    for name, span in bounds.ranges.items():
        if span.min is not None and not span.holds(span.min):
            raise Refusal(_("The range of “%(name)s” ends before it starts.") % {"name": name})


def _record(event: str, role: str, tool: str, actor: User, state: dict[str, object]) -> None:
    data = {"role": role, "tool": tool, **state}
    record(Entry(type=event, summary=f"{role}: {tool}", agent=actor.email, data=data))
