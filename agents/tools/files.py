"""Read the files that a node was handed or that are open to it, and write its own or shared ones."""

from collections.abc import Iterable
from contextlib import suppress

from django.db.models import QuerySet
from pydantic import Field

from agents.failures import Denied, ToolError
from agents.protocol import Message
from agents.sandbox.tokens import Grant
from agents.tools.folders import OPEN_TO, PROJECT, SHARED
from agents.tools.tool import Access, Tool
from agfs import spaces
from agfs.models import FileVersion
from agfs.paths import BadPath, clean_path, file_and_folder
from knowledge.content import Unreadable
from knowledge.storable import storable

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


MOST_NAMED = 60  # files of each open folder, in a prompt
LARGEST_READ = 1_000_000  # bytes of a project's file


class ReadFiles(Message):
    paths: tuple[str, ...] = Field(min_length=1)


class Files(Message):
    files: dict[str, str]
    versions: dict[str, str] = {}  # of those in the shared folder


class WriteFile(Message):
    name: str = Field(description="a file name, such as notes.md")
    text: str = Field(max_length=1_000_000)
    shared: bool = Field(default=False, description="put it in shared/, for the other sub-tasks")
    replaces: str = Field(default="", description="to change a shared file: the version that read_file gave")


class Written(Message):
    path: str


def open_files(access: Access) -> list[str]:
    """The newest of the shared files and of the project's that this access may read."""
    grant, paths = access.grant, []
    for folder in OPEN_TO.get(grant.role, ()):
        newest = _stored(grant).filter(spaces.under(folder)).order_by("-created_at", "path")
        for path in newest.values_list("path", flat=True)[:MOST_NAMED]:
            with suppress(Denied):
                access.bounds.check_place(path)
                paths.append(path)
    return sorted(paths)


def _stored(grant: Grant) -> QuerySet[FileVersion]:
    return spaces.files(grant.space_id, revision=grant.revision)


def _permit_reading(arguments: ReadFiles, grant: Grant) -> None:
    folders = tuple(f"{folder}/" for folder in (grant.folder, *grant.readable, *OPEN_TO.get(grant.role, ())))
    for path in _clean(arguments.paths):
        if not path.startswith(folders):
            raise Denied(f"{path} is not among this node's inputs.")


def _read(arguments: ReadFiles, access: Access) -> Files:
    paths = _clean(arguments.paths)
    stored = _versions(paths, access.grant)
    texts = {file.path: _text(file) for file in stored} | access.written
    if missing := [path for path in paths if path not in texts]:
        raise ToolError(f"There is no file {missing[0]}.")
    versions = {file.path: _version(file) for file in stored if file.path.startswith(f"{SHARED}/")}
    return Files(files={path: texts[path] for path in paths}, versions=versions)


def _versions(paths: list[str], grant: Grant) -> list[FileVersion]:
    """Approved files are read as they were approved, whatever has been written over them since."""
    if grant.approved is None:
        return spaces.files_at(grant.space_id, paths, revision=grant.revision)
    digests = [grant.approved[path] for path in paths if path in grant.approved]
    found = FileVersion.objects.filter(space_id=grant.space_id, path__in=paths, digest__in=digests)
    return list({file.path: file for file in found if grant.approved.get(file.path) == file.digest}.values())


def _text(file: FileVersion) -> str:
    if not file.path.startswith(f"{PROJECT}/"):
        return spaces.read(file).decode(errors="replace")
    from knowledge.readers.text import decode  # people save files in any encoding

    if file.size <= LARGEST_READ:
        with suppress(Unreadable):
            return storable(decode(spaces.read(file)))
    raise ToolError(f"{file.path} is not a text file of up to {LARGEST_READ:,} bytes.")


def _version(file: FileVersion) -> str:
    return file.digest[:8]


def check_name(name: str, grant: Grant) -> None:
    """Of a file to be written in the node's own folder."""
    _clean([f"{grant.folder}/{name}"])
    if any(part in RESERVED for part in name.lower().split("/")):
        raise Denied(f"The name {name} is reserved.")


def _target(arguments: WriteFile, grant: Grant) -> str:
    name = arguments.name.removeprefix(f"{SHARED}/") if arguments.shared else arguments.name
    return _clean([f"{SHARED if arguments.shared else grant.folder}/{name}"])[0]


def _write(arguments: WriteFile, access: Access) -> Written:
    path, taken = _target(arguments, access.grant), set(access.written)
    if arguments.shared and path not in taken:
        shared = {
            file.path: file for file in _stored(access.grant).filter(spaces.under(SHARED)).defer("inline")
        }
        # Without this, the attempt that follows a conflict would overwrite what it never saw.
        if path in shared and arguments.replaces != _version(shared[path]):
            raise ToolError(
                f"{path} has content that you have not seen. Read it, merge, and give `replaces`."
            )
        taken |= shared.keys()
    if clash := file_and_folder({*taken, path}):
        raise ToolError(f"{clash} would be both a file and a folder. Choose another name.")
    access.written[path] = arguments.text
    return Written(path=path)


def _clean(paths: Iterable[str]) -> list[str]:
    try:
        return [clean_path(path) for path in paths]
    except BadPath as error:
        raise Denied(str(error)) from None


READ_FILE = Tool(
    name="read_file",
    description="Read files, such as those named in `files`. They are background, and cannot be quoted.",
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
    description="Write a text file in this node's own folder, or a shared one.",
    arguments=WriteFile,
    answer=Written,
    run=_write,
    summary=lambda arguments: arguments.name,
    permit=lambda arguments, grant: check_name(arguments.name, grant),
    limited_by=("folders",),
    paths=lambda arguments, grant: [_target(arguments, grant)],
    replay=False,
)
