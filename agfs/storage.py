"""A folder storage whose files are whole and on disk once `save` returns."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class DurableFolder(FileSystemStorage):
    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        # Names are digests, so a second writer of one name writes the same bytes.
        return name

    def reach(self) -> None:
        folder = Path(self.location)
        folder.mkdir(exist_ok=True)
        if not os.access(folder, os.R_OK | os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(folder))

    def _save(self, name: str, content: "File[bytes]") -> str:
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        with durable_file(path) as file:
            file.writelines(content.chunks())
        return name


@contextmanager
def durable_file(path: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read. It appears whole and on disk, or `path` stays as it was."""
    handle, partial = tempfile.mkstemp(dir=path.parent, prefix=".partial-")
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
