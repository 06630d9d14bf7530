"""Why a tool call would be allowed or refused, by the proxy's own checks. Nothing is run or counted."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from agents.failures import Denied
from agents.profiles import choose_profile, ensure_profiles
from agents.protocol import Message
from agents.sandbox.bounds import Bounds
from agents.sandbox.checks import check_bounds, parse_arguments
from agents.sandbox.grants import role_may_hold, standing_layers
from agents.sandbox.layers import Layer, intersect, only
from agents.sandbox.rates import calls_counted
from agents.sandbox.tokens import Grant
from agents.tools.tool import Tool
from graphs.assignments import grant_for, sources_of, upstream_of
from graphs.leases import Lease
from graphs.limits.permits import layers_of
from graphs.models import TaskNode
from tenants.scope import current_tenant_id

# Where a call is tried with no node in mind.
OWN_FOLDER, INPUT_FOLDER = "nodes/this", "nodes/input"


@dataclass(frozen=True)
class Point:
    subject: str  # a layer's name, "arguments" or "rate"
    passed: bool
    reason: str


@dataclass(frozen=True)
class Explanation:
    points: list[Point]
    bounds: Bounds | None  # what all layers leave, if they all allow the tool

    @property
    def allowed(self) -> bool:
        return all(point.passed for point in self.points)


def explain_call(
    *, role: str, tool: Tool[Any, Any], arguments: Mapping[str, object] | None, node: TaskNode | None = None
) -> Explanation:
    """With no `arguments`, only the tool and its rate are judged. A `node` has had an attempt."""
    if not role_may_hold(role, tool.name):
        return Explanation([Point("role", False, _("This role can never be granted the tool."))], None)
    grant, layers = _as_node(node) if node else _as_any_node(role)
    # The role's layer lists a tenant's own tool only once it has a grant, and so cannot speak for it here.
    points, args = [Point("role", True, _("This role may be granted the tool."))], None
    bounds = intersect(layers).get(tool.name)
    if arguments is not None:
        try:
            args = parse_arguments(tool, arguments)
            # Whether the web is on, and which addresses were given, is known only of a real task.
            if node or "domains" not in tool.limited_by:
                tool.permit(args, grant)
        except Denied as denial:
            points.append(Point("arguments", False, str(denial)))
        else:
            points.append(
                Point("arguments", True, _("They are well formed, and keep to the tool’s own rules."))
            )
    points += [_say_of(layer, tool, args, grant) for layer in layers[1:]]
    if bounds is not None:
        points += _rates(grant, tool.name, bounds)
    return Explanation(points, bounds)


def _say_of(layer: Layer, tool: Tool[Any, Any], args: Message | None, grant: Grant) -> Point:
    if (bounds := layer.bounds_of(tool.name)) is None:
        return Point(layer.name, False, _("It does not grant the tool."))
    if not bounds.stated():
        return Point(layer.name, True, _("It allows the tool, and sets no limits."))
    if args is None:
        return Point(layer.name, True, _("It allows the tool, within limits."))
    try:
        check_bounds(tool, args, grant, bounds)
    except Denied as denial:
        return Point(layer.name, False, str(denial))
    return Point(layer.name, True, _("It allows the tool, and the arguments are within its limits."))


def _rates(grant: Grant, tool: str, bounds: Bounds) -> Iterator[Point]:
    for rate in bounds.rates:
        used = calls_counted(grant, tool, rate)
        reason = _("%(used)s of %(calls)s calls were made in the last %(seconds)s seconds.")
        yield Point("rate", used < rate.calls, reason % {"used": used, **rate.model_dump()})


def _as_node(node: TaskNode) -> tuple[Grant, Sequence[Layer]]:
    lease = Lease(
        task=node.task,
        node=node,
        attempt=node.attempts.latest("fence"),
        profile=choose_profile(node.role, name=node.profile, now=timezone.now()),
        upstream=list(upstream_of(node)),
        sources=sources_of(node),
        successors=[],
    )
    return grant_for(lease, seconds=0), layers_of(node.task, node, lease.profile)


def _as_any_node(role: str) -> tuple[Grant, Sequence[Layer]]:
    ensure_profiles()
    profile, nobody = choose_profile(role, now=timezone.now()), UUID(int=0)
    grant = Grant(
        tenant_id=current_tenant_id(),
        node_id=nobody,
        attempt_id=nobody,
        space_id=nobody,
        fence=0,
        revision=0,
        expires=0,
        role=role,
        tools=(),
        sources=(),
        readable=(INPUT_FOLDER,),
        folder=OWN_FOLDER,
    )
    return grant, [*standing_layers(role), Layer(name="profile", tools=only(profile.tools))]
