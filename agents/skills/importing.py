"""Read a SKILL.md, or a zip that holds one, into a draft for an admin to look over."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO

import yaml
from django.conf import settings
from django.utils.translation import gettext as _

from knowledge.archives import OverLimit, expand
from knowledge.content import Unreadable
from knowledge.storable import storable
from tenants.refusal import Refusal

MOST_BYTES = 200_000
_HEAD_LENGTH = 10_000
_FRONT = re.compile(r"\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"^([\w-]+)[ \t]*[:：](.*(?:\n(?:[ \t-].*)?$)*)", re.MULTILINE)
# The names that other agents' skills give their tools.
_OURS = {
    "read": ("read_document",),
    "grep": ("search",),
    "glob": (),
    "write": ("write_file",),
    "edit": ("write_file",),
    "websearch": ("web_search",),
    "webfetch": ("fetch",),
}


@dataclass(frozen=True)
class Draft:
    name: str
    description: str
    instructions: str
    tools: list[str] | None = None
    unknown_tools: Sequence[str] = ()
    other_files: int = 0  # in its zip


def read_skill(stream: IO[bytes], *, tools: Sequence[str]) -> Draft:
    """`tools` are those that a skill can be given here."""
    from knowledge.readers.text import decode

    packed = stream.read(2) == b"PK"
    stream.seek(0)
    data, others = _unpack(stream) if packed else (stream.read(MOST_BYTES + 1), 0)
    if len(data) > MOST_BYTES:
        raise Refusal(_("A SKILL.md has at most 200 KB."))
    try:
        text = storable(decode(data)).replace("\xa0", " ")
    except Unreadable:
        raise Refusal(_("This is not a text file. Choose a SKILL.md, or a zip that holds one.")) from None
    front = _FRONT.match(text)
    fields, body = (_fields(front[1] or ""), text[front.end() :].strip()) if front else ({}, text.strip())
    if not body:
        raise Refusal(_("The file holds no instructions."))
    heading = re.search(r"^#+[ \t]+(.+)", body, re.MULTILINE)
    opening = next((part for part in re.split(r"\n\s*\n", body) if not part.startswith("#")), "")
    listed = fields.get("allowed-tools", fields.get("tools", ""))
    named = _tool_names(listed)
    found = {name: _ours(name, tools) for name in named}
    return Draft(
        name=_line(fields.get("name")) or _line(heading and heading[1]),
        description=_line(fields.get("description")) or _line(opening)[:300],
        instructions=body,
        tools=sorted({tool for ours in found.values() for tool in ours or ()}) if listed != "" else None,
        unknown_tools=[name for name, ours in found.items() if ours is None],
        other_files=others,
    )


def _unpack(stream: IO[bytes]) -> tuple[bytes, int]:
    most = {
        "max_files": settings.FLOWNEX_MAX_ARCHIVE_FILES,
        "max_bytes": settings.FLOWNEX_MAX_FILE_MB * 10**6,
    }
    try:
        with expand(stream, **most) as files:
            skills = [file for file in files if PurePosixPath(file.name).name.lower() == "skill.md"]
            if len(skills) != 1:
                raise Refusal(
                    _("The zip must hold one SKILL.md, and holds %(count)s.") % {"count": len(skills)}
                )
            with skills[0].open() as skill:
                return skill.read(MOST_BYTES + 1), len(files) - 1
    except OverLimit:
        raise
    except Unreadable:
        raise Refusal(_("The zip is damaged, or locked with a password.")) from None


def _fields(head: str) -> dict[str, object]:
    """Field by field, as many heads are not quite YAML: "description: Use when: ..." is common."""
    if len(head) > _HEAD_LENGTH:
        raise Refusal(_("The part between the “---” lines is longer than 10,000 characters."))
    fields: dict[str, object] = {}
    for name, typed in _FIELD.findall(textwrap.dedent(head.expandtabs(2))):
        try:
            value = yaml.load(f"value: {typed}", yaml.BaseLoader)["value"]
        except (yaml.YAMLError, RecursionError):
            value = None
        name = name.lower().replace("_", "-")
        # YAML would take "#1" for a comment, and "[beta]" for a list.
        plain = name in ("name", "description") and typed.strip()[:1] not in "'\"|>"
        fields[name] = typed if plain or not isinstance(value, str | list) else value
    return fields


def _line(value: object) -> str:
    return " ".join(value.split()) if isinstance(value, str) else ""


def _tool_names(value: object) -> list[str]:
    text = (
        " ".join(each for each in value if isinstance(each, str)) if isinstance(value, list) else str(value)
    )
    return list(dict.fromkeys(re.findall(r"\w[\w./*-]*", re.sub(r"\([^()]*\)", "", text))))


def _ours(name: str, tools: Sequence[str]) -> Sequence[str] | None:
    """None for a tool that has no counterpart here."""
    wanted = name.casefold().replace("__", ".").removesuffix(".*")
    whole_server = wanted.startswith("mcp.") and wanted.count(".") == 1
    same = [
        tool
        for tool in tools
        if tool.casefold() == wanted or (whole_server and tool.startswith(f"{wanted}."))
    ]
    return same or _OURS.get(wanted)
