"""Pack paragraphs into passages that cut no sentence and cross no heading."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count, groupby
from typing import Literal

from knowledge.content import Block
from knowledge.readers.paragraphs import Kind, Paragraph, reads_as_prose, width
from knowledge.sentences import split_sentences

# What locators count. "section" is for formats without fixed places: a heading, or else "paragraph 3".
Unit = Literal["page", "slide", "line", "section"]

_TARGET = 800
LONGEST = 1_200
_LONGEST_SENTENCE = 4_000  # beyond this it is data, and is cut
_LIST_OF_LABELS = 4


@dataclass(frozen=True)
class _Piece:
    """A whole paragraph, or one sentence of a paragraph that has to be divided."""

    text: str
    first: int
    last: int
    separator: str = "\n"
    title: bool = False


def pack(
    paragraphs: Iterable[Paragraph], unit: Unit, *, named: Callable[[int], str] | None = None
) -> tuple[Block, ...]:
    """With `named`, a passage's locator is that function's name for the place where it starts."""
    blocks = []
    for heading, titles, body in sections(paragraphs):
        opening = [replace(piece, title=True) for title in titles for piece in _pieces(title, unit)]
        if not body:
            blocks.append(_block(opening, unit, heading, "other", named))
        for kind, run in groupby(_settle_kinds(body), lambda paragraph: paragraph.kind):
            pieces = opening + [piece for paragraph in run for piece in _pieces(paragraph, unit)]
            for group in _groups(pieces, unit):
                blocks.append(_block(group, unit, heading, kind, named))
            opening = []
    return tuple(blocks)


def sections(paragraphs: Iterable[Paragraph]) -> Iterator[tuple[str, list[Paragraph], list[Paragraph]]]:
    """Each section's heading path, the heading lines that open it, and its body.

    A heading without text only ends the section before it, as a slide without a title does.
    """
    path: list[Paragraph] = []
    titles: list[Paragraph] = []
    body: list[Paragraph] = []
    numbers = count(1)
    for paragraph in paragraphs:
        if paragraph.level:
            if body or (titles and titles[-1].level >= paragraph.level):
                yield _joined(path), titles, body
                titles, body = [], []
            path = [*(above for above in path if above.level < paragraph.level), paragraph]
        if paragraph.text.strip():
            paragraph.places = paragraph.places or [(0, next(numbers))]
            (titles if paragraph.level else body).append(paragraph)
    if titles or body:
        yield _joined(path), titles, body


def locate(unit: Unit, first: int, last: int, heading: str) -> str:
    if unit == "section" and heading:
        return heading.rpartition(" > ")[2]
    noun = "paragraph" if unit == "section" else unit
    return f"{noun} {first}" if first == last else f"{noun}s {first}-{last}"


def _joined(path: list[Paragraph]) -> str:
    return " > ".join(title.text[:120].rstrip(":： ") for title in path if title.text)


def _settle_kinds(body: list[Paragraph]) -> Iterator[Paragraph]:
    """A few labels or list items belong with the sentences around them; a run of names does not."""
    runs = [(loose, list(run)) for loose, run in groupby(body, _is_label)]
    has_sentences = any(item.kind == "prose" and reads_as_prose(item.text) for item in body)
    for loose, run in runs:
        apart = not has_sentences or (loose and len(run) >= _LIST_OF_LABELS)
        for paragraph in run:
            yield replace(paragraph, kind="other") if apart and paragraph.kind == "prose" else paragraph


def _is_label(paragraph: Paragraph) -> bool:
    return paragraph.kind == "prose" and not paragraph.listed and not reads_as_prose(paragraph.text)


def _pieces(paragraph: Paragraph, unit: Unit) -> Iterator[_Piece]:
    text, places = paragraph.text, paragraph.places
    if width(text) <= LONGEST and (len(places) == 1 or unit != "page"):
        yield _Piece(text, places[0][1], places[-1][1])
        return
    offsets = [offset for offset, _ in places]
    end = 0
    for sentence in split_sentences(text) if paragraph.kind in ("prose", "other") else [text]:
        for part in cut(sentence):
            start = text.index(part, end)
            separator = text[end:start] if end else "\n"
            end = start + len(part)
            first, last = (places[bisect_right(offsets, offset) - 1][1] for offset in (start, end - 1))
            yield _Piece(part, first, last, separator)


def cut(text: str) -> Iterator[str]:
    """The text itself, unless it is too long to be a sentence or a line at all."""
    start = 0
    while len(text) - start > _LONGEST_SENTENCE:
        end = text.rfind(" ", start + _TARGET, start + LONGEST) + 1 or start + LONGEST
        yield text[start:end]
        start = end
    yield text[start:]


def _groups(pieces: list[_Piece], unit: Unit) -> Iterator[list[_Piece]]:
    """Every sentence of a group starts on the same page or slide, so that a citation opens the right one."""
    group: list[_Piece] = []
    size = 0
    left = sum(width(piece.text) + 1 for piece in pieces)
    for piece in pieces:
        length = width(piece.text) + 1
        turned = unit in ("page", "slide") and group and piece.first != group[-1].first
        full = size + length > LONGEST or (size >= _TARGET and size + left > LONGEST)
        if group and not group[-1].title and (turned or full):
            yield group
            group, size = [], 0
        group.append(piece)
        size += length
        left -= length
    yield group


def _block(
    group: list[_Piece], unit: Unit, heading: str, kind: Kind, named: Callable[[int], str] | None
) -> Block:
    first, last = min(piece.first for piece in group), max(piece.last for piece in group)
    return Block(
        text=group[0].text + "".join(piece.separator + piece.text for piece in group[1:]),
        locator=named(first) if named else locate(unit, first, last, heading),
        heading=heading,
        page=group[-1].first if unit == "page" else None,
        kind=kind,
    )
