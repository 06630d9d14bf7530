"""Deal a report out to slides: a summary, a few points on each, and a slide for each chart and table."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from graphs.exports.edition import Edition
from graphs.exports.office import ems, shares
from graphs.reports.blocks import Chapter, Line, Table, runs, shown
from graphs.reports.charts import Chart
from graphs.reports.composition import back_matter, body
from graphs.reports.phrases import Phrases

WIDTH, HEIGHT = 860, 385  # points, of the room under a slide's title
LARGE, SMALL, LEADING, GAP = 19, 13, 1.3, 0.7  # the last two in ems
MOST_POINTS = 5
LONGEST_POINT = 400  # characters; a longer sentence goes on in the next point
_SUMMARIES = ("summary", "摘要", "概要", "概述")


@dataclass(frozen=True)
class Slide:
    title: str
    points: tuple[Line, ...] = ()  # above a figure, its caption
    figure: Chart | Table | None = None
    size: int = LARGE


def deal(edition: Edition) -> Iterator[Slide]:
    main, phrases = body(edition.layout), edition.layout.phrases
    if len(main) > 1 and not any(word in main[0].title.lower() for word in _SUMMARIES):
        yield Slide(edition.words["summary"], next(_pages(_leads(main), phrases, LARGE), ()))
    for chapters, size in ((main, LARGE), (back_matter(edition.layout), SMALL)):
        for chapter in chapters:
            title = chapter.title or edition.layout.title
            for place, slide in enumerate(_slides(chapter, phrases, size)):
                later = place and not slide.figure
                yield replace(slide, title=edition.words["continued"].format(title) if later else title)


def height(line: Line, phrases: Phrases, size: int) -> float:
    room = (WIDTH - 28 * max(line.depth, 1)) / size * 0.95
    return (math.ceil(ems("".join(run.text for run in runs(line, phrases))) / room) * LEADING + GAP) * size


def _leads(chapters: Sequence[Chapter]) -> Iterator[Line]:
    """Each section's first cited sentence, with its markers and remarks. Nothing is worded anew."""
    for chapter in chapters:
        lines = (block for block in chapter.blocks if isinstance(block, Line) and block.depth < 2)
        cited = (each for line in lines for each in line.words if each.markers and not each.label)
        if lead := next((each for each in cited if len(each.text) <= LONGEST_POINT), None):
            yield Line((replace(lead, label=chapter.title),), 1)


def _slides(chapter: Chapter, phrases: Phrases, size: int) -> Iterator[Slide]:
    """A section's points come first, and its figures after them."""
    points: list[Line] = []
    figures: list[Slide] = []
    for block in chapter.blocks:
        if isinstance(block, Line):
            points += _points(block)
        elif isinstance(block, Table):
            figures += (Slide("", figure=part) for part in _parts(block))
        else:
            caption = [each for each in points if each.words[0].text == block.caption][-1:]
            points = [each for each in points if each not in caption]
            figures.append(Slide("", tuple(caption or points[-1:]), block))
    yield from (Slide("", page, size=size) for page in _pages(points, phrases, size, even=True))
    yield from figures


def _points(line: Line) -> Iterator[Line]:
    for words in line.words:
        *pieces, last = _pieces(words.text)
        for piece in pieces:
            yield replace(line, words=(replace(words, text=piece + "…", markers=(), asides=()),))
        asides = tuple(each if len(each) < 240 else each[:240] + "…" for each in words.asides)
        yield replace(line, words=(replace(words, text=last, asides=asides),))


def _pieces(text: str) -> Iterator[str]:
    while len(text) > LONGEST_POINT:
        end = text.rfind(" ", LONGEST_POINT - 40, LONGEST_POINT) + 1 or LONGEST_POINT
        yield text[:end]
        text = text[end:]
    yield text


def _pages(
    points: Iterable[Line], phrases: Phrases, size: int, *, even: bool = False
) -> Iterator[tuple[Line, ...]]:
    """A point stays with those under it where they fit on one slide."""
    groups: list[list[tuple[Line, float]]] = []
    for point in points:
        own = (point, height(point, phrases, size))
        if point.depth == 2 and groups and sum(tall for _, tall in (*groups[-1], own)) <= HEIGHT:
            groups[-1].append(own)
        else:
            groups.append([own])
    most = MOST_POINTS if size == LARGE else len(groups)
    pages = list(_filled(groups, most))
    # As few slides as it takes, and then as few points on each, so that the last is not left with one.
    while even and most > 1 and len(evener := list(_filled(groups, most - 1))) == len(pages):
        pages, most = evener, min(most - 1, max(map(len, evener)))
    return iter(pages)


def _filled(groups: Sequence[list[tuple[Line, float]]], most: int) -> Iterator[tuple[Line, ...]]:
    page: list[Line] = []
    used, count = 0.0, 0
    for group in groups:
        tall = sum(each for _, each in group)
        if page and (used + tall > HEIGHT or count == most):
            yield tuple(page)
            page, used, count = [], 0, 0
        page += (line for line, _ in group)
        used, count = used + tall, count + 1
    if page:
        yield tuple(page)


def _parts(table: Table) -> Iterator[Table]:
    rooms = [max(share * WIDTH - 16, SMALL) / SMALL for share in shares(table)]
    page, used = 0, 0.0

    def page_of(row: Sequence[object]) -> int:
        nonlocal page, used
        lines = max(math.ceil(ems(shown(str(cell))) / room) for cell, room in zip(row, rooms, strict=True))
        tall = max(lines, 1) * SMALL * LEADING + 8
        page, used = (page + 1, tall) if used + tall > HEIGHT - 80 else (page, used + tall)
        return page

    yield from (replace(table, rows=tuple(rows)) for _, rows in groupby(table.rows, page_of))
