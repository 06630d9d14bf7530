"""Source code and configuration, cut at definitions. A passage is exactly the lines that it names."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from knowledge.content import Block, Limits, Reading
from knowledge.readers.passages import LONGEST, cut, locate
from knowledge.readers.text import decode

_DEFINITION = re.compile(
    r"(?:(?:export|default|public|private|protected|internal|static|final|abstract|async|pub(?:\(\w+\))?) )*"
    r"(?:(?:def|class|function\*?|fn|fun|func(?: \([^)]*\))?|interface|struct|enum|trait|impl|module) (\w+)"
    r"(?= ?[(:{<\[]| (?:extends|implements|for) |$)"
    r"|const (\w+) = (?:async )?\([^)]*\) =>)"
    r"|(?:public|private|protected) [\w<>\[\], ]+ (\w+)\("
)
_PREAMBLE = ("@", "#", "//", "/*", "*")  # decorators and comments belong to the definition below them
_CLOSERS = (")", "]", "}", "{", "end")
_DEEPEST = 2  # a class and its method; anything inside stays with the method

_Numbered = tuple[int, str]


def read(path: Path, *, name: str, folder: Path, limits: Limits) -> Reading:
    lines = [line.rstrip() for line in decode(path.read_bytes()).split("\n")]
    headings = _headings(lines)
    blocks = [
        Block(text=text, locator=locate("line", part[0][0], part[-1][0], ""), heading=heading, kind="code")
        for heading, run in groupby(enumerate(lines, 1), lambda line: headings[line[0] - 1])
        for part in _parts(list(run))
        for text in cut("\n".join(line for _, line in part))
    ]
    return Reading(blocks=tuple(blocks))


def _headings(lines: list[str]) -> list[str]:
    """Each line's enclosing definitions, judged by indentation, which serves for most languages."""
    enclosing: list[tuple[int, str]] = []
    headings: list[str] = []
    for index, line in enumerate(lines):
        code = line.lstrip()
        indent = len(line) - len(code)
        if code and not (code.startswith(_CLOSERS) and enclosing and indent == enclosing[-1][0]):
            enclosing = [outer for outer in enclosing if outer[0] < indent]
        definition = len(enclosing) < _DEEPEST and _DEFINITION.match(code[:200])
        if definition:
            enclosing.append((indent, definition[definition.lastindex or 0]))
        headings.append(" > ".join(name for _, name in enclosing))
        while definition and index and lines[index - 1].lstrip().startswith(_PREAMBLE):
            index -= 1
            headings[index] = headings[-1]
    return headings


def _parts(lines: list[_Numbered]) -> Iterator[list[_Numbered]]:
    """Divide a long definition, at a blank line if one comes in time."""
    parts: list[list[_Numbered]] = [[]]
    size = 0
    for number, line in lines:
        if size + len(line) > LONGEST or (not line and size > LONGEST * 0.7):
            parts.append([])
            size = 0
        parts[-1].append((number, line))
        size += len(line) + 1
    for part in parts:
        if filled := [index for index, (_, line) in enumerate(part) if line]:
            yield part[filled[0] : filled[-1] + 1]
