"""The checks on a call's arguments, and the words of a refusal. The proxy and the explainer share them."""

from collections.abc import Collection, Mapping
from typing import Any
from uuid import UUID

from pydantic import ValidationError

from agents.failures import Check, Denied
from agents.llm.replies import explain
from agents.protocol import Message
from agents.sandbox.bounds import UPLOADS, Bounds
from agents.sandbox.tokens import Grant
from agents.tools.tool import Tool
from knowledge.models import DocumentVersion
from knowledge.storable import storable

ADVICE: dict[Check, str] = {
    "token": "No call can succeed: finish with what you have.",
    "tool": "Use a granted tool, or finish with what you have.",
    "arguments": "Change the arguments, or go on without this call.",
    "rate": "Go on with what you have, and call it less often.",
    "confinement": "Keep to the inputs and limits that you were given.",
    "loop": "A person will decide how to go on.",
}
REASON_LENGTH = 600


def refusal_text(tool: str, denial: Denied) -> str:
    return storable(
        f"Refused {tool[:100]} ({denial.check}): {str(denial)[:REASON_LENGTH]} {ADVICE[denial.check]}"
    )


def read_arguments(tool: Tool[Any, Any], arguments: Mapping[str, object], grant: Grant) -> Message:
    """The checks that hold whatever the grant's limits are."""
    args = parse_arguments(tool, arguments)
    tool.permit(args, grant)
    return args


def parse_arguments(tool: Tool[Any, Any], arguments: Mapping[str, object]) -> Message:
    # Dropping an unknown argument, such as a filter, would answer another question than was asked.
    if tool.schema is None and (unknown := arguments.keys() - tool.arguments.model_fields.keys()):
        known = ", ".join(tool.arguments.model_fields) or "none"
        raise Denied(f"There is no argument {min(unknown)[:60]!r}. Its arguments: {known}.")
    try:
        args: Message = tool.arguments.model_validate(arguments)
    except ValidationError as error:
        raise Denied(f"The arguments are wrong: {explain(error)}") from None
    return args


def check_bounds(tool: Tool[Any, Any], args: Message, grant: Grant, bounds: Bounds) -> None:
    for path in tool.paths(args, grant):
        bounds.check_place(grant.place_of(path))
    for url in tool.urls(args):
        bounds.check_url(url)
    if bounds.ranges or bounds.choices:
        bounds.check_values(args.model_dump(mode="json"))


def within_reach(grant: Grant, bounds: Bounds, closed: Collection[UUID]) -> Grant:
    """The grant without the documents that the limits, or the user's own access, keep from this call."""
    if bounds.collections is None and not closed:
        return grant
    homes = DocumentVersion.objects.filter(pk__in=(*grant.sources, *grant.drafts)).values_list(
        "pk", "document__collection", "document__collection__in_library"
    )
    kept = {
        version
        for version, collection, in_library in homes
        if collection not in closed and bounds.allows_collection(str(collection) if in_library else UPLOADS)
    }
    lists = ("sources", "policies", "drafts")
    return grant.model_copy(
        update={name: tuple(each for each in getattr(grant, name) if each in kept) for name in lists}
    )
