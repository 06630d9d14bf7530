"""Tools, limits and refusals, in the words that the Permissions page uses."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext_lazy as _

from agents.sandbox.bounds import UPLOADS, Bounds
from agents.tools.tool import Tool
from flownex.web.administration.grant_form import SCOPES
from knowledge.access import open_collections
from tenants.models import Member

NAMES_SHOWN = 4
CHECKS = {
    "token": _("Invalid token"),
    "tool": _("Tool not granted"),
    "arguments": _("Out of bounds"),
    "rate": _("Too many calls"),
    "confinement": _("Confinement"),
    "loop": _("Repeated call"),
}
SUBJECTS = {
    "role": _("The role"),
    "arguments": _("The arguments"),
    "tenant": _("This organisation’s grant"),
    "task": _("The task"),
    "profile": _("The profile"),
    "skill": _("The skill"),
    "node": _("The node"),
    "rate": _("The rate"),
}
_LISTS = {
    "folders": _("Folders: %(names)s"),
    "domains": _("Domains: %(names)s"),
    "blocked_domains": _("Never: %(names)s"),
    "collections": _("Collections: %(names)s"),
    "tables": _("Tables: %(names)s"),
}
# A tool's own description is written for models, in English.
_PURPOSES = {
    "list_sources": _("See the documents’ headings, and the tables’ columns with example values"),
    "search": _("Search the task’s documents"),
    "search_each": _("Search them for many statements at once"),
    "read_document": _("Read a document in order"),
    "read_draft": _("Read the draft that is being checked"),
    "sql": _("Query tables, read-only"),
    "run_script": _("Run confined Python over tables and files"),
    "read_file": _("Read the files that a node was handed, and shared ones"),
    "write_file": _("Write in the node’s own folder, or the shared one"),
    "web_search": _("Send queries to a search engine, if the task asks for the web"),
    "fetch": _("Read web pages, if the task asks for the web"),
    "notes": _("Keep working notes"),
    "read_output": _("Read a large answer in parts"),
}


def purpose_of(tool: Tool[Any, Any]) -> str:
    return str(_PURPOSES.get(tool.name, tool.purpose))


def describe(bounds: Bounds, collections: Mapping[str, str]) -> list[str]:
    """Each limit as a short phrase."""
    lines = []
    for kind, phrase in _LISTS.items():
        names = getattr(bounds, kind)
        if names != Bounds.model_fields[kind].default:
            shown = [collection_name(name, collections) for name in names] if kind == "collections" else names
            lines.append(phrase % {"names": _few(shown)})
    for name, span in bounds.ranges.items():
        lines += [
            f"{name} {sign} {end:.15g}" for sign, end in (("≥", span.min), ("≤", span.max)) if end is not None
        ]
    lines += [f"{name}: {_few(choices)}" for name, choices in bounds.choices.items()]
    phrase = _("%(calls)s per %(seconds)s s %(scope)s")
    return lines + [phrase % {**rate.model_dump(), "scope": SCOPES[rate.per]} for rate in bounds.rates]


def _few(names: list[str] | tuple[str, ...]) -> str:
    more = f" +{len(names) - NAMES_SHOWN}" if len(names) > NAMES_SHOWN else ""
    return (_(", ").join(names[:NAMES_SHOWN]) or str(_("none"))) + more


def collection_names(member: Member) -> dict[str, str]:
    library = open_collections(member).order_by("name").values_list("pk", "name")
    return {UPLOADS: str(_("A task’s own uploads")), **{str(pk): name for pk, name in library}}


def collection_name(collection: str, names: Mapping[str, str]) -> str:
    return names.get(collection) or str(_("A closed or deleted collection"))
