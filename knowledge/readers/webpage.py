"""A saved web page."""

from pathlib import Path

from knowledge.content import Limits, Reading
from knowledge.readers import markup
from knowledge.readers.grids import assemble
from knowledge.readers.text import decode


def read(path: Path, *, name: str, folder: Path, limits: Limits) -> Reading:
    paragraphs = markup.paragraphs(decode(path.read_bytes()))
    return assemble(paragraphs, "section", folder=folder, limits=limits)
