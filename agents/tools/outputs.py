"""A large answer becomes a file in the node's folder. The agent gets a reference, and reads it in parts."""

import hashlib
import json

from pydantic import Field, JsonValue

from agents.failures import Denied
from agents.protocol import Message
from agents.tools.tool import Access, Tool

LARGE_CHARACTERS = 24_000
PREVIEW_CHARACTERS = 2_000
PART_CHARACTERS = 8_000


class Reference(Message):
    reference: str  # the file's path
    characters: int
    preview: str


class ReadOutput(Message):
    reference: str
    start: int = Field(default=0, ge=0, description="the first character to read")


class Part(Message):
    text: str
    next_start: int | None


def set_aside(answer: JsonValue, *, folder: str, written: dict[str, str]) -> JsonValue:
    """The answer itself if it is small. The file is named by its content, so a replay names it alike."""
    text = json.dumps(answer, ensure_ascii=False)
    if len(text) <= LARGE_CHARACTERS:
        return answer
    path = f"{folder}/outputs/{hashlib.sha256(text.encode()).hexdigest()[:16]}.json"
    written[path] = text
    return Reference(reference=path, characters=len(text), preview=text[:PREVIEW_CHARACTERS]).model_dump()


def is_reference(answer: JsonValue) -> bool:
    return isinstance(answer, dict) and answer.keys() == Reference.model_fields.keys()


def _read(arguments: ReadOutput, access: Access) -> Part:
    if (text := access.written.get(arguments.reference)) is None:
        raise Denied("That is not a reference that this node was given.")
    end = arguments.start + PART_CHARACTERS
    return Part(text=text[arguments.start : end], next_start=end if end < len(text) else None)


READ_OUTPUT = Tool(
    name="read_output",
    description="Read a part of a large answer that came back as a reference.",
    arguments=ReadOutput,
    answer=Part,
    run=_read,
    summary=lambda arguments: f"{arguments.reference}, from {arguments.start}",
    replay=False,
)
