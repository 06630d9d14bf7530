"""Expand a folder or a zip into the documents that it holds."""

import errno
import lzma
import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

import chardet

from knowledge.content import Unreadable

_JUNK = frozenset(
    {"__macosx", "__pycache__", "desktop.ini", "node_modules", "site-packages", "thumbs.db", "venv"}
)
PROGRAM_SUFFIXES = (
    *(".py", ".pyi", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".vue", ".java", ".kt", ".scala", ".go"),
    *(".rs", ".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".swift", ".rb", ".php", ".pl", ".lua", ".r", ".dart"),
    *(".sh", ".bash", ".ps1", ".sql", ".css", ".scss"),
)
_ASSETS = (
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".ico", ".webp", ".avif", ".bmp", ".mp3", ".mp4", ".wav"),
    *(".webm", ".woff", ".woff2", ".ttf", ".otf", ".eot", ".map", ".lock", ".po", ".pot", ".mo", ".wasm"),
    *(".so", ".dll", ".dylib", ".exe", ".o", ".class", ".jar"),
)
# Text and XML shrink up to a hundredfold. Past this ratio a large member is padding, not content.
_BOMB_RATIO = 400
_BOMB_BYTES = 50_000_000
_ENCRYPTED = 0x1
_UTF8_NAME = 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, ValueError)


class OverLimit(Unreadable):
    """The archive is sound, but too much to take."""


@dataclass(frozen=True)
class Contained:
    name: str  # the path inside the folder or zip, with forward slashes
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    size: int


def is_archive(name: str) -> bool:
    return name.lower().endswith(".zip")


@contextmanager
def expand(source: Path | IO[bytes], *, max_files: int, max_bytes: int) -> Iterator[list[Contained]]:
    """The members of a folder, or of a zip given by path or stream, sorted by name.

    They can be opened until the block ends. Limits are checked before anything is unpacked. Hidden files,
    links, tools' leavings and a code base's assets are skipped. A zip inside is a member, and stays packed.
    """
    if isinstance(source, Path) and source.is_dir():
        yield _within_limits(_folder_members(source), max_files, max_bytes)
        return
    with open_zip(source) as archive:
        yield _within_limits(_zip_members(archive), max_files, max_bytes)


def open_zip(source: Path | IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source)
    except _DAMAGE as error:
        raise Unreadable("The file is corrupt: it does not open as a zip archive.") from error


def check_office_file(path: Path, *, max_bytes: int) -> None:
    """DOCX, XLSX and their like are zips. Refuse a bomb before a parser unpacks it."""
    with open_zip(path) as archive:
        entries = archive.infolist()
    for entry in entries:
        _check_entry(entry)
    _check_size(sum(entry.file_size for entry in entries), max_bytes)


def _without_clutter(members: list[Contained]) -> list[Contained]:
    """A code base's empty files and assets are not worth a warning. A scan among documents is."""
    code = {member.name for member in members if _suffix(member) in PROGRAM_SUFFIXES}
    documents = [member for member in members if _suffix(member) not in _ASSETS]
    # One script does not make a folder of documents a code base.
    is_code_base = len(code) * 4 >= len(documents) and bool(code)
    kept = documents if is_code_base else members
    return [member for member in kept if member.size or not (is_code_base or member.name in code)]


def _suffix(member: Contained) -> str:
    return PurePosixPath(member.name).suffix.lower()


def _within_limits(found: Iterator[Contained], max_files: int, max_bytes: int) -> list[Contained]:
    members: list[Contained] = []
    size = 0
    for member in found:
        members.append(member)
        size += member.size
        if len(members) > max_files:
            raise OverLimit(f"It holds more than the limit of {max_files:,} files.")
        _check_size(size, max_bytes)
    if not (members := _without_clutter(members)):
        raise Unreadable("It is empty: it holds no documents.")
    return sorted(members, key=lambda member: member.name)


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise OverLimit(f"Unpacked, it is larger than the limit of {max_bytes / 1e6:,g} MB.")


def _check_entry(entry: zipfile.ZipInfo) -> None:
    # zipfile never returns more than the declared size, so checking the directory is enough.
    if entry.flag_bits & _ENCRYPTED:
        raise Unreadable("The file is password-protected. Save a copy without the password.")
    if entry.file_size > max(_BOMB_BYTES, entry.compress_size * _BOMB_RATIO):
        raise OverLimit(f"The file looks like a zip bomb: a part grows more than {_BOMB_RATIO}-fold.")


def _is_junk(name: str) -> bool:
    # Hidden names cover .git, .DS_Store and most caches, and keep the secrets of a .env out of reports.
    return name.startswith((".", "~$")) or name.lower() in _JUNK or name.endswith((".pyc", ".egg-info"))


def _folder_members(root: Path) -> Iterator[Contained]:
    for parent, folders, files in os.walk(root):
        folders[:] = [
            name for name in folders if not _is_junk(name) and not Path(parent, name, "pyvenv.cfg").exists()
        ]
        for path in (Path(parent, name) for name in files if not _is_junk(name)):
            status = path.lstat()
            if stat.S_ISREG(status.st_mode):
                name = os.fsencode(path.relative_to(root).as_posix()).decode(errors="replace")
                yield Contained(name, partial(_open_file, path), status.st_size)


def _zip_members(archive: zipfile.ZipFile) -> Iterator[Contained]:
    entries = [
        (_entry_path(entry), entry) for entry in archive.infolist() if entry.filename and not entry.is_dir()
    ]
    environments = {path.parent for path, _ in entries if path.name == "pyvenv.cfg"}
    for path, entry in entries:
        skipped = any(map(_is_junk, path.parts)) or environments.intersection(path.parents[:-1])
        if path.parts and not skipped and not stat.S_ISLNK(entry.external_attr >> 16):
            _check_entry(entry)
            yield Contained(str(path), partial(_open_entry, archive, entry), entry.file_size)


def _entry_path(entry: zipfile.ZipInfo) -> PurePosixPath:
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME and not name.isascii():
        # Without the flag, macOS writes UTF-8 and Chinese Windows GBK; zipfile assumes code page 437.
        raw = name.encode("cp437", "replace")
        name = raw.decode(
            chardet.detect(raw, include_encodings=["utf-8", "gb18030"])["encoding"] or "cp437", "replace"
        )
    return PurePosixPath(*(part for part in name.replace("\\", "/").split("/") if part != ".."))


@contextmanager
def _open_file(path: Path) -> Iterator[IO[bytes]]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise Unreadable(f"The file cannot be opened: {error.strerror}.") from error
    with stream:
        yield stream


@contextmanager
def _open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    try:
        with archive.open(entry) as stream:
            yield stream
    except (*_DAMAGE, OSError) as error:
        # A bad bzip2 stream and a bad offset are OSErrors too; a full disk is not the zip's fault.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise Unreadable("The file is corrupt inside its zip, or packed by an unknown method.") from error
