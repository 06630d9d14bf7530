"""Turn the PATH arguments of a command into documents."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from flownex.cli.terminal import warn
from knowledge.content import Unreadable
from knowledge.documents import add_path, create_collection
from knowledge.ingest import read_version
from knowledge.models import Collection, DocumentVersion
from knowledge.readers.text import decode
from tenants.members import ensure_tenant
from tenants.refusal import Refusal
from tenants.scope import tenant_scope

LOCAL_TENANT = "local"


def add_paths_argument(parser: argparse.ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument(
        "paths", nargs="+" if required else "*", type=Path, metavar="PATH", help="a file, a folder or a zip"
    )


def add_paths(collection: Collection, paths: Sequence[Path]) -> list[DocumentVersion]:
    """A path that is refused is warned about, and the others go on."""
    versions: list[DocumentVersion] = []
    for path in paths:
        try:
            versions += add_path(collection=collection, path=path)
        except Refusal as refusal:
            if len(paths) == 1:
                raise
            warn(str(refusal))
    return list(dict.fromkeys(versions))


@contextmanager
def read_paths(paths: Sequence[Path]) -> Iterator[list[DocumentVersion]]:
    """The documents that could be read, with their tenant in scope."""
    with tenant_scope(ensure_tenant(code=LOCAL_TENANT).pk):
        added = add_paths(create_collection(name="Files"), paths)
        ready = []
        for version in (read_version(version.pk) for version in added):
            if version.status == DocumentVersion.Status.READY:
                ready.append(version)
            elif len(paths) == len(added) == 1:
                raise Refusal(f"{version.document.name}: {version.problem}")
            warn_about(version)
        if not ready:
            raise Refusal("None of the files could be read.")
        yield ready


def warn_about(version: DocumentVersion) -> None:
    for message in filter(None, (version.problem, *version.warnings)):
        warn(f"{version.document.name}: {message}")


def read_text(name: str) -> str:
    """A text file in any common encoding, or standard input for "-"."""
    try:
        return decode(sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes())
    except Unreadable as problem:
        raise Refusal(f"{name}: {problem}") from problem
