"""Python over the task's tables and files."""

import hashlib
import json
from collections.abc import Iterable

from pydantic import Field

from agents.failures import Denied, ToolError
from agents.protocol import Message
from agents.sandbox.bounds import Bounds, Rate
from agents.sandbox.tokens import Grant
from agents.scripts.running import run_script, tables_named
from agents.scripts.text import marked
from agents.tools.files import READ_FILE, ReadFiles, check_name
from agents.tools.tool import Access, Tool
from agfs.paths import clean_path, file_and_folder
from knowledge.models import Passage
from knowledge.tables.queries import Value
from knowledge.tables.sql import catalog

MOST_INPUT = 20_000_000  # characters of files and documents


class Script(Message):
    script: str = Field(min_length=1, max_length=20_000)
    files: tuple[str, ...] = Field(default=(), max_length=50, description="paths, to be read as files[PATH]")
    documents: tuple[str, ...] = Field(default=(), max_length=50, description="names, as files[NAME]")


class Computed(Message):
    script: str
    citable: bool  # it rests on tables alone, so the verifier can run it again
    columns: tuple[str, ...]
    rows: tuple[tuple[Value, ...], ...]
    truncated: bool
    printed: str
    error: str  # the script's own, which may quote a source and so stays out of the log
    written: dict[str, str]  # by path


def _permit(arguments: Script, grant: Grant) -> None:
    if arguments.files:
        READ_FILE.permit(ReadFiles(paths=arguments.files), grant)


def _paths(arguments: Script, grant: Grant) -> Iterable[str]:
    return READ_FILE.paths(ReadFiles(paths=arguments.files), grant) if arguments.files else ()


def _files(arguments: Script, access: Access) -> dict[str, str]:
    return READ_FILE.run(ReadFiles(paths=arguments.files), access).files if arguments.files else {}


def _digest_of_files(arguments: Script, access: Access) -> list[str]:
    return [hashlib.sha256(json.dumps(_files(arguments, access)).encode()).hexdigest()]


def _document(name: str, grant: Grant) -> str:
    passages = Passage.objects.filter(version__in=grant.sources, version__document__name=name)
    if not (texts := list(passages.order_by("version", "position").values_list("text", flat=True))):
        raise Denied(f"No document that this node may read is named {name[:100]!r}.")
    return "\n".join(texts)


def _run(arguments: Script, access: Access) -> Computed:
    grant, script = access.grant, marked(arguments.script)
    tables = tables_named(script, access.tables())
    if access.limited and (
        barred := tables_named(script, catalog(access.task_sources)).keys() - tables.keys()
    ):
        raise Denied(f"The table {min(barred)} is not allowed.")
    files = _files(arguments, access)
    for name in arguments.documents:
        files[name] = _document(name, grant)
        if sum(map(len, files.values())) > MOST_INPUT:
            raise ToolError(f"A script takes at most {MOST_INPUT:,} characters of files.")
    run = run_script(script, tables=tables, files=files, check=access.check)
    if run.confined:
        raise Denied(run.error, check="confinement")
    written = {}
    for name, text in run.written.items():
        check_name(name, grant)
        written[path := clean_path(f"{grant.folder}/{name}")] = text
        access.bounds.check_place(grant.place_of(path))
    if clash := file_and_folder({*access.written, *written}):
        raise ToolError(f"{clash} would be both a file and a folder. Choose another name.")
    return Computed(
        script=script,
        citable=bool(tables and run.rows and not files),
        written=written,
        **run.model_dump(include={"columns", "rows", "truncated", "printed", "error"}),
    )


RUN_SCRIPT = Tool(
    name="run_script",
    description=(
        'Run Python with no network or file system. tables["NAME"] is a list of dicts, one a row. Set result'
        " to a list of dicts; write(name, text) saves a file in this node's folder."
    ),
    arguments=Script,
    answer=Computed,
    run=_run,
    summary=lambda arguments: arguments.script,
    permit=_permit,
    timeout=900,
    limited_by=("folders", "collections", "tables"),
    paths=_paths,
    bounds=Bounds(rates=(Rate(calls=60, seconds=60),)),
    depends_on=_digest_of_files,
    files=lambda arguments, answer, access: answer["written"],
)
