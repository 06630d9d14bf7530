"""Read the files that a node was handed, and write in its own folder."""

from collections.abc import Iterable

from pydantic import Field

from agents.failures import Denied, ToolError
from agents.protocol import Message
from agents.sandbox.tokens import Grant
from agents.tools.tool import Access, Tool
from agfs import spaces
from agfs.paths import BadPath, clean_path

# Later nodes trust these, so only the gate writes them.
CLAIMS_FILE = "claims.json"
HANDOFF_FILE = "handoff.json"
MANIFEST_FILE = "manifest.json"
PLAN_FILE = "plan.json"
REVIEW_FILE = "review.json"
ASSESSMENTS_FILE = "assessments.json"
ANNOTATED_FILE = "annotated.json"
SECTIONS_FILE = "sections.json"
RESERVED = (
    CLAIMS_FILE,
    HANDOFF_FILE,
    MANIFEST_FILE,
    PLAN_FILE,
    REVIEW_FILE,
    ASSESSMENTS_FILE,
    ANNOTATED_FILE,
    SECTIONS_FILE,
)


class ReadFiles(Message):
    paths: tuple[str, ...] = Field(min_length=1)


class Files(Message):
    files: dict[str, str]


class WriteFile(Message):
    name: str = Field(description="a file name, such as notes.md")
    text: str = Field(max_length=1_000_000)


class Written(Message):
    path: str


def _permit_reading(arguments: ReadFiles, grant: Grant) -> None:
    folders = tuple(f"{folder}/" for folder in (grant.folder, *grant.readable))
    for path in _clean(arguments.paths):
        if not path.startswith(folders):
            raise Denied(f"{path} is not among this node's inputs.")


def _read(arguments: ReadFiles, access: Access) -> Files:
    paths = _clean(arguments.paths)
    stored = spaces.files(access.grant.space_id, revision=access.grant.revision).filter(path__in=paths)
    texts = {file.path: spaces.read(file).decode(errors="replace") for file in stored} | access.written
    if missing := [path for path in paths if path not in texts]:
        raise ToolError(f"There is no file {missing[0]}.")
    return Files(files={path: texts[path] for path in paths})


def check_name(name: str, grant: Grant) -> None:
    """Of a file to be written in the node's own folder."""
    _clean([f"{grant.folder}/{name}"])
    if any(part in RESERVED for part in name.lower().split("/")):
        raise Denied(f"The name {name} is reserved.")


def _write(arguments: WriteFile, access: Access) -> Written:
    path = clean_path(f"{access.grant.folder}/{arguments.name}")
    access.written[path] = arguments.text
    return Written(path=path)


def _clean(paths: Iterable[str]) -> list[str]:
    try:
        return [clean_path(path) for path in paths]
    except BadPath as error:
        raise Denied(str(error)) from None


READ_FILE = Tool(
    name="read_file",
    description="Read files that this node was handed, or wrote.",
    arguments=ReadFiles,
    answer=Files,
    run=_read,
    summary=lambda arguments: ", ".join(arguments.paths),
    permit=_permit_reading,
    limited_by=("folders",),
    paths=lambda arguments, grant: _clean(arguments.paths),
    replay=False,
)
WRITE_FILE = Tool(
    name="write_file",
    description="Write a text file in this node's own folder.",
    arguments=WriteFile,
    answer=Written,
    run=_write,
    summary=lambda arguments: arguments.name,
    permit=lambda arguments, grant: check_name(arguments.name, grant),
    limited_by=("folders",),
    paths=lambda arguments, grant: _clean([f"{grant.folder}/{arguments.name}"]),
    replay=False,
)
