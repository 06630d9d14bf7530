"""Turn a file into passages and tables. A format is one module here and one line in `_READERS`."""

import logging
from collections.abc import Callable
from importlib import import_module
from pathlib import Path, PurePosixPath

from pydantic import Base64Bytes, BaseModel

from knowledge.archives import PROGRAM_SUFFIXES, check_office_file
from knowledge.child import ChildCrashed, ChildOutOfMemory, ChildTimedOut, Reply, Request, run_in_child
from knowledge.content import Limits, Reading, Unreadable

logger = logging.getLogger(__name__)

FETCHED_PAGE = ".fetched-html"  # only its main text is read; of a page that a person saved, all is

# Each module has `read(path, *, name, folder, limits) -> Reading`, and is imported only in the child.
_READERS = {
    "text": ".txt .text .rst .adoc readme license licence notice changelog",
    "markdown": ".md .markdown",
    "pdf": ".pdf",
    "word": ".docx .docm",
    "slides": ".pptx .pptm",
    "spreadsheet": ".xlsx .xlsm .xls .ods",
    "delimited": ".csv .tsv",
    "records": ".json .jsonl .ndjson",
    "webpage": ".html .htm .xhtml",
    "article": FETCHED_PAGE,
    "mail": ".eml",
    "source": " ".join(PROGRAM_SUFFIXES)
    + " .xml .yaml .yml .toml .ini .cfg .conf .tf .proto .gradle .log makefile dockerfile",
}
_READER_OF = {kind: module for module, kinds in _READERS.items() for kind in kinds.split()}

_ZIPPED = (".docx", ".docm", ".pptx", ".pptm", ".xlsx", ".xlsm", ".ods")
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_SAVE_AS = {".doc": "DOCX", ".rtf": "DOCX", ".odt": "DOCX", ".ppt": "PPTX", ".odp": "PPTX", ".msg": "EML"}

SECONDS = 300
MEMORY_MB = 3_000


class _ReadRequest(BaseModel, frozen=True):
    path: Path
    name: str
    folder: Path
    limits: Limits


class _PageRequest(BaseModel, frozen=True):
    path: Path
    page: int


class _Picture(BaseModel, frozen=True):
    png: Base64Bytes


def read_file(
    path: Path, *, name: str, folder: Path, limits: Limits, check: Callable[[], None] = lambda: None
) -> Reading:
    """Read the document called `name`, whose bytes are at `path`. Tables' files are written in `folder`.

    `check` may raise to stop the reader.
    """
    _check_kind(path, name)
    request = _ReadRequest(path=path.absolute(), name=name, folder=folder.absolute(), limits=limits)
    return _guarded(_read, request, check)


def read_unguarded(path: Path, *, name: str, folder: Path, limits: Limits) -> Reading:
    """`read_file` for code that is already in a child process."""
    kind = _check_kind(path, name)
    if kind in _ZIPPED:
        _check_package(path, limits)
    reader = import_module(f"{__name__}.{_READER_OF[kind]}")
    reading: Reading = reader.read(path, name=name, folder=folder, limits=limits)
    if not reading.blocks and not reading.tables:
        raise Unreadable(" ".join(("The file is empty: it holds no text.", *reading.warnings)))
    return reading


def render_page(path: Path, page: int) -> bytes:
    """A PDF's page, counted from 1, as a PNG."""
    return _guarded(_render, _PageRequest(path=path.absolute(), page=page)).png


def _kind(name: str) -> str:
    """The suffix, or the whole name of a file such as Makefile."""
    path = PurePosixPath(name.strip().lower())
    return path.suffix or path.name


def _guarded(
    function: Callable[[Request], Reply], request: Request, check: Callable[[], None] = lambda: None
) -> Reply:
    try:
        return run_in_child(
            function,
            request,
            seconds=SECONDS,
            memory_mb=MEMORY_MB,
            refusal=Unreadable,
            reuse=True,
            check=check,
        )
    except ChildTimedOut as error:
        raise Unreadable(f"Reading timed out after {SECONDS} seconds.") from error
    except ChildOutOfMemory as error:
        raise Unreadable(f"Reading needs more than the limit of {MEMORY_MB:,} MB of memory.") from error
    except ChildCrashed as error:
        logger.info("A reader crashed: %s", error)
        raise Unreadable("The reader crashed on this file, which may be corrupt.") from error


def _read(request: _ReadRequest) -> Reading:
    return read_unguarded(request.path, name=request.name, folder=request.folder, limits=request.limits)


def _check_kind(path: Path, name: str) -> str:
    kind = _kind(name)
    if kind in _SAVE_AS:
        raise Unreadable(f"FlowNex does not read {kind} files. Save it as {_SAVE_AS[kind]}.")
    if kind not in _READER_OF:
        described = f"{kind} files" if kind.startswith(".") else "files without a suffix"
        raise Unreadable(f"This kind of file is not supported: FlowNex does not read {described}.")
    if not path.stat().st_size:
        raise Unreadable("The file is empty.")
    return kind


def _check_package(path: Path, limits: Limits) -> None:
    with path.open("rb") as file:
        if file.read(4) == _OLE_SIGNATURE:
            # Office wraps an encrypted file in its old container format.
            if "EncryptedPackage".encode("utf-16-le") in file.read():
                raise Unreadable("The file is password-protected. Save a copy without the password.")
            raise Unreadable("The file is in an old Office format under a newer suffix. Save it again.")
    check_office_file(path, max_bytes=limits.unpacked_bytes)


def _render(request: _PageRequest) -> _Picture:
    from knowledge.readers.pdf import page_as_png

    return _Picture.model_construct(png=page_as_png(request.path, request.page))
