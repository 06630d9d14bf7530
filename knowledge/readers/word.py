"""DOCX, as it reads with its tracked changes accepted, and with its notes, comments and text boxes."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.parsers.expat import ExpatError

import mammoth

from knowledge.content import Block, Limits, Reading, Unreadable
from knowledge.readers import drawings, markup
from knowledge.readers.grids import assemble
from knowledge.readers.paragraphs import Paragraph
from knowledge.readers.passages import pack

_STYLES = "\n".join(
    [
        "comment-reference => sup",
        "p[style-name='Title'] => h1:fresh",
        *(f"p[style-name='Heading {level}'] => h{level + 1}:fresh" for level in range(1, 6)),
        "p[style-name^='toc '] => aside:fresh",
        "p[style-name='Caption'] => figcaption:fresh",
        "p[style-name^='List Bullet'] => ul > li:fresh",
        "p[style-name^='List Number'] => ol > li:fresh",
    ]
)
# mammoth puts notes and comments after the body, each with an id and a link back.
_NOTE = re.compile(
    r'<(?:li|dt) id="(footnote|endnote|comment)-[^"]*">(?:Comment \[[^<]*</dt>)?(.*?)'
    r'<a href="#\1-ref-[^"]*">↑</a>',
    re.DOTALL,
)
_SIDE_PARTS = re.compile(r"word/(?:(header|footer)|(diagram)s/data|charts/(chart))(\d*)\.xml")


def read(path: Path, *, name: str, folder: Path, limits: Limits) -> Reading:
    try:
        with path.open("rb") as file:
            page: str = mammoth.convert_to_html(
                file, style_map=_STYLES, include_embedded_style_map=False, convert_image=lambda image: []
            ).value
    except (OSError, KeyError, ValueError, zipfile.BadZipFile, ExpatError) as error:
        raise Unreadable("The file is corrupt, or is not a Word document.") from error
    body = assemble(markup.paragraphs(_NOTE.sub("", page)), "section", folder=folder, limits=limits)
    return body.model_copy(update={"blocks": (*body.blocks, *_notes(page), *_side_parts(path))})


def _notes(page: str) -> Iterator[Block]:
    counts = {"footnote": 0, "endnote": 0, "comment": 0}
    for kind, note in _NOTE.findall(page):
        counts[kind] += 1
        # A comment is somebody's remark on the document, and must not be quoted as what the document says.
        paragraphs = [
            Paragraph(paragraph.text, "other" if kind == "comment" else "prose")
            for paragraph in markup.paragraphs(note)
        ]
        yield from _located(paragraphs, f"{kind} {counts[kind]}")


def _side_parts(path: Path) -> Iterator[Block]:
    """Page headers, footers, SmartArt and charts, which mammoth leaves out. Each line is kept once."""
    seen: set[str] = set()
    with zipfile.ZipFile(path) as package:
        for part in filter(None, map(_SIDE_PARTS.fullmatch, sorted(package.namelist()))):
            root = drawings.parse(package.read(part[0]))
            if part[3]:
                yield from _located(list(drawings.chart(root)), f"chart {part[4]}")
                continue
            lines = [line for line in dict.fromkeys(drawings.lines(root)) if line not in seen]
            seen.update(lines)
            paragraphs = [Paragraph(line, "other") for line in lines if not line.isdigit()]
            yield from _located(paragraphs, part[1] or part[2])


def _located(paragraphs: list[Paragraph], locator: str) -> tuple[Block, ...]:
    return pack(paragraphs, "section", named=lambda _: locator)
