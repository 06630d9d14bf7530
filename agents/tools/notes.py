"""A node's notes. Unlike its other files, each change is committed at once, with the step that made it."""

from typing import Literal

from pydantic import Field

from agents.failures import Denied, ToolError
from agents.protocol import Message
from agents.sandbox.tokens import Grant
from agents.tools.tool import Access, Tool
from agfs import spaces
from agfs.paths import BadPath, clean_path

NOTES_FOLDER = "notes"
MOST_NOTES = 100
NOTE_LENGTH = 20_000


class NoteCall(Message):
    action: Literal["create", "read", "update", "delete", "list"]
    name: str = Field(default="", max_length=80, description="such as leads")
    text: str = Field(default="", max_length=NOTE_LENGTH, description="the whole note, in Markdown")


class Notebook(Message):
    names: tuple[str, ...]  # of all the notes, after the call
    text: str = ""
    changed: str = ""  # the path that is to hold `text`, or to go if that is empty


def note_path(folder: str, name: str) -> str:
    return clean_path(f"{folder}/{NOTES_FOLDER}/{name.strip().removesuffix('.md')}.md")


def _permit(arguments: NoteCall, grant: Grant) -> None:
    if arguments.action == "list":
        return
    if not arguments.name.strip() or set("/\\") & set(arguments.name):
        raise Denied("A note needs a name, without slashes.")
    try:
        note_path(grant.folder, arguments.name)
    except BadPath:
        raise Denied("A note's name must be fit for a file.") from None
    if arguments.action in ("create", "update") and not arguments.text.strip():
        raise Denied("A note needs text.")


def _run(arguments: NoteCall, access: Access) -> Notebook:
    grant, action = access.grant, arguments.action
    stored = spaces.files(grant.space_id).filter(path__startswith=f"{grant.folder}/{NOTES_FOLDER}/")
    notes = {file.path: file for file in stored}
    path = "" if action == "list" else note_path(grant.folder, arguments.name)
    before = spaces.read(notes[path]).decode(errors="replace") if path in notes else ""
    if action in ("read", "delete") and not before:
        raise ToolError("There is no note of that name.")
    # An attempt that is resumed makes its calls again, so creating the same note twice is no fault.
    if action == "create" and before not in ("", arguments.text):
        raise ToolError("There is a note of that name already. Update it.")
    after = {"create": arguments.text, "update": arguments.text, "delete": ""}.get(action, before)
    paths = {*notes, path} if after else set(notes) - {path}
    if len(paths) > MOST_NOTES:
        raise ToolError(f"A node keeps at most {MOST_NOTES} notes.")
    names = sorted(each.rpartition("/")[2].removesuffix(".md") for each in paths)
    return Notebook(names=tuple(names), text=after, changed=path if after != before else "")


NOTES = Tool(
    name="notes",
    description="Keep notes, which outlive a crash and which people can read. update also creates.",
    arguments=NoteCall,
    answer=Notebook,
    run=_run,
    summary=lambda arguments: f"{arguments.action} {arguments.name}".strip(),
    permit=_permit,
    replay=False,
    limited_by=("folders",),
    paths=lambda arguments, grant: [f"{grant.folder}/{NOTES_FOLDER}"],
)
