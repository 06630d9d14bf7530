"""Plain text, whether wrapped at a margin or written one paragraph a line."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import chardet
import webencodings

from knowledge.content import Limits, Reading, Unreadable
from knowledge.readers.grids import assemble, table_rows
from knowledge.readers.paragraphs import (
    BULLET,
    NUMBERING,
    Paragraph,
    chinese_heading_level,
    could_be_heading,
    ends_sentence,
    runs_on,
    tidy,
    width,
)

_RULE = re.compile(r"([-=~*_^#])\1{2,}")
_HASHES = re.compile(r"(#{1,6}) ")
_LABEL = re.compile(r"[A-Z\u4e00-\u9fff][\w.'-]{0,15}(?: [\w.'-]{1,15}){0,2} ?(?:: |：)")
_ITEM_MARK = re.compile(r"\W|[(（]?\w{1,4}[.)）、]|\d+(?:\.\d+)+\.?|\d{1,2}|第\w{1,5}[条章节]|.*[:：]")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # in text copied from a terminal
_MARGINS = range(40, 133)


def read(path: Path, *, name: str, folder: Path, limits: Limits) -> Reading:
    return assemble(_with_tables(decode(path.read_bytes())), "line", folder=folder, limits=limits)


def decode(data: bytes, *, charset: str = "") -> str:
    """The text of a file, with "\\n" ending its lines. `charset` is the encoding that its sender named."""
    if encoding := webencodings.lookup(charset):
        return normalise(webencodings.decode(data, encoding)[0])
    # A file's only letters or signs outside ASCII may be anywhere in it, so all of it is looked at.
    guess = chardet.detect(
        data, max_bytes=len(data) or 1, prefer_superset=True, encoding_era=chardet.EncodingEra.MODERN_WEB
    )
    try:
        return normalise(data.decode(guess["encoding"] or "unknown"))
    except (LookupError, UnicodeDecodeError):
        raise Unreadable("The file is corrupt or is not text: no known encoding fits it.") from None


def normalise(text: str) -> str:
    return _COLOUR_CODE.sub("", text.replace("\r\n", "\n").replace("\r", "\n")).removeprefix("\ufeff")


def _with_tables(text: str) -> Iterator[Paragraph]:
    """Two or more lines in a row that tabs divide into cells are a table, as when one is pasted."""
    prose: list[str] = []
    first = number = 1
    for tabbed, run in groupby(text.split("\n"), _has_cells):
        lines = list(run)
        if tabbed and len(lines) > 1:
            yield from paragraphs("\n".join(prose), first=first)
            grid = [[tidy(cell) for cell in line.split("\t")] for line in lines]
            yield from table_rows(grid, range(number, number + len(lines)))
            prose, first = [], number + len(lines)
        else:
            prose += lines
        number += len(lines)
    yield from paragraphs("\n".join(prose), first=first)


def _has_cells(line: str) -> bool:
    """A tab may also indent a line, or follow its bullet, its clause's number or its speaker's name."""
    lead, tab, rest = line.strip().partition("\t")
    return bool(tab) and ("\t" in rest or not _ITEM_MARK.fullmatch(lead.strip()))


def paragraphs(text: str, *, first: int = 1) -> Iterator[Paragraph]:
    stanza: list[tuple[int, str]] = []
    for number, raw in enumerate([*text.split("\n"), ""], first):
        line = tidy(raw)
        underlined = _RULE.fullmatch(line) and len(stanza) == 1 and could_be_heading(stanza[0][1])
        if underlined:
            yield Paragraph(stanza[0][1], level=1 if line[0] == "=" else 2, places=[(0, stanza[0][0])])
            stanza = []
        elif not line or _RULE.fullmatch(line):
            yield from unwrap(stanza)
            stanza = []
        elif level := len(hashes[1]) if (hashes := _HASHES.match(line)) else chinese_heading_level(line):
            yield from unwrap(stanza)
            yield Paragraph(line.lstrip("# "), level=level, places=[(0, number)])
            stanza = []
        else:
            stanza.append((number, line))


def unwrap(lines: list[tuple[int, str]]) -> list[Paragraph]:
    """Join the numbered lines that were only wrapped, and leave items and speakers' turns apart."""
    margin = max((width(line) for _, line in lines), default=0)
    found: list[Paragraph] = []
    previous = ""
    for number, line in lines:
        bullet = BULLET.match(line)
        listed = bool(bullet or (NUMBERING.match(line) and not runs_on(previous, "")))
        if listed or not previous or not _is_wrapped(previous, line, margin):
            found.append(Paragraph("", listed=listed))
        found[-1].extend(line[bullet.end() :] if bullet else line, number)
        previous = line
    return found


def _is_wrapped(line: str, following: str, margin: int) -> bool:
    if _LABEL.match(following) and (_LABEL.match(line) or not runs_on(line, "")):
        return False
    if runs_on(line, following):
        return width(line) >= 25 or runs_on(line, "")
    first_word = following.partition(" ")[0][:15]
    full = margin in _MARGINS and width(line) + 1 + len(first_word) >= 0.9 * margin
    wordy = width(line) > len(line) or sum(word.islower() for word in line.split()) >= 3
    return full and wordy and not ends_sentence(line) and not line.endswith((":", "：", ";", "；"))
