"""Join ordered lines into paragraphs, over columns and pages, and find the headings among them."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from knowledge.readers.grids import FIGURE, Row
from knowledge.readers.hyphens import Spelling
from knowledge.readers.paragraphs import (
    BULLET,
    NUMBERING,
    Paragraph,
    chinese_heading_level,
    could_be_heading,
    ends_sentence,
    reads_as_prose,
    runs_on,
    width,
)
from knowledge.readers.pdf.furniture import body_size
from knowledge.readers.pdf.layout import Frame, frames_in_order, usual_pitches
from knowledge.readers.pdf.lines import Line
from knowledge.readers.pdf.rows import settle_rows

_LARGE = 1.15  # times the body's type size
_TITLE = 2.0  # pages' titles beyond this rank alike, so that the largest does not head all the rest
_LOOK_BACK = 20
_LEADERS = re.compile(r"(?: ?[.…·]){5,}")
_SECTION_NUMBER = re.compile(r"\d{1,2}((?:\.\d{1,2})*)\.? ")


@dataclass
class _Run:
    """The lines of one paragraph."""

    lines: list[Line]
    full: bool = False  # whether the last line reaches the margin

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


def paragraphs(pages: list[list[Line]]) -> list[Paragraph]:
    pages = [settle_rows(lines) for lines in pages]
    pitches, body = usual_pitches(pages), body_size(pages)
    spelling = Spelling("\n".join(line.text for lines in pages for line in lines))
    runs: list[_Run] = []
    for lines in pages:
        for frame in frames_in_order(lines, pitches):
            first, *rest = _divide(frame, lines)
            if unfinished := _continued_by(first, runs):
                unfinished.lines += first.lines
                unfinished.full = first.full
            else:
                runs.append(first)
            runs += rest
    found = [_paragraph(run, spelling) for run in runs]
    _rank_headings(runs, found, body)
    _attach_grids(runs, found)
    return found


def _divide(frame: Frame, page: list[Line]) -> Iterator[_Run]:
    margin = _margin(frame, page)
    run = _Run([frame.lines[0]])
    for above, line in pairwise(frame.lines):
        # Beside a picture, a paragraph has a nearer margin, which its last few lines show.
        nearest = min(margin, max(seen.right for seen in run.lines[-3:])) if run.lines[2:] else margin
        if _starts_paragraph(run, line, full=_is_full(above, line.text, nearest)):
            yield run
            run = _Run([])
        run.lines.append(line)
    run.full = _is_full(run.lines[-1], "average", margin)
    yield run


def _margin(frame: Frame, page: list[Line]) -> float:
    """Running text shows its own right margin. The longest line of a list does not, so look around it."""
    wrapped = sum(
        runs_on(above.text, line.text) or (abs(above.right - frame.right) < 1 and "，" in above.text)
        for above, line in pairwise(frame.lines)
    )
    if wrapped > 0.6 * (len(frame.lines) - 1) and not any(map(_is_item, frame.lines)):
        return frame.right - 0.25 * (frame.right - frame.left)  # it may be ragged, or flow round a picture
    if wrapped and 4 * wrapped >= len(frame.lines) - 1:
        return frame.right
    first = frame.lines[0]
    near = (line.right for line in page if abs(line.left - frame.left) < 4 * first.size)
    return max(frame.right, frame.left + 12 * first.size, *near)


def _is_full(line: Line, following: str, margin: float) -> bool:
    """Whether the next word would not have fitted."""
    word = following.partition(" ")[0]
    letters = len(word) if width(word) == len(word) else 3
    return line.right + (letters + 2) * 0.55 * line.size > margin


def _starts_paragraph(run: _Run, line: Line, full: bool) -> bool:
    above = run.lines[-1]
    if line.in_table or _LEADERS.search(above.text):
        return True
    if BULLET.match(line.text):
        return not (
            line.text[0] in "-–" and full and not _is_item(run.lines[0]) and line.left <= above.left + 1
        )
    if NUMBERING.match(line.text) and (not full or ends_sentence(above.text) or above.text[-1] in ":;：；"):
        return True
    if runs_on(above.text, line.text):
        return False
    if above.bold != line.bold and (
        not full or (len(run.lines) == 1 and above.bold and width(above.text) < 50)
    ):
        return True
    display = above.size > 13 or (above.text.isupper() and line.text.isupper())
    if above.bold and line.bold and display and not ends_sentence(above.text):
        return False  # a title is broken where it looks best
    hanging = _is_item(run.lines[0])
    if hanging and len(run.lines) > 1 and line.left < above.left - line.size / 2:
        return True
    indented = line.left > above.left + line.size / 2 and not (hanging and len(run.lines) == 1)
    return not full or (indented and ends_sentence(above.text))


def _is_item(line: Line) -> bool:
    return bool(BULLET.match(line.text) or NUMBERING.match(line.text))


def _continued_by(run: _Run, earlier: list[_Run]) -> _Run | None:
    """The paragraph that a column or page broke off, looking back past footnotes, captions and labels."""
    line = run.lines[0]
    if line.in_table or line.sideways or _is_item(line):
        return None
    mid_sentence = line.text[0].islower() and reads_as_prose(run.text)
    label = None
    for candidate in reversed(earlier[-_LOOK_BACK:]):
        last = candidate.lines[-1]
        same_type = abs(last.size - line.size) <= 0.5 and not last.in_table and not last.sideways
        if line.page > last.page + 1:
            break
        if same_type and _goes_on(candidate, line):
            if not mid_sentence or reads_as_prose(candidate.text) or last.baseline < line.baseline:
                return candidate
            label = label or candidate  # perhaps a caption below the real start
        aside = last.sideways or last.size < line.size - 0.5
        if not aside and not (mid_sentence and not (same_type and reads_as_prose(candidate.text))):
            break
    return label


def _goes_on(run: _Run, line: Line) -> bool:
    last = run.lines[-1]
    if ends_sentence(last.text) or (last.text.endswith((":", "：", ";", "；")) and not run.full):
        return False
    adjoining = line.page > last.page or line.baseline < last.baseline + 1.8 * line.size
    if runs_on(last.text, line.text) and (adjoining or line.text[0].islower()):
        return run.full or width(run.text) > 25
    wordy = reads_as_prose(run.text) and not last.text.endswith((":", "：", ";", "；"))
    return adjoining and wordy and run.full and last.bold == line.bold


def _cells(line: Line) -> list[str]:
    return [_LEADERS.sub("", cell.text) for cell in line.cells]


def _paragraph(run: _Run, spelling: Spelling) -> Paragraph:
    first = run.lines[0]
    if first.in_table and not first.garbled:
        return Row("\t".join(_cells(first)), "table", places=[(0, first.page)])
    bullet = BULLET.match(first.text)
    paragraph = Paragraph("", listed=_is_item(first))
    for line in run.lines:
        text = line.text[bullet.end() :] if bullet and line is first else line.text
        text = _LEADERS.sub(" … ", text).replace("  ", " ").strip()
        if spelling.is_soft_hyphen(paragraph.text, text):
            paragraph.text = paragraph.text[:-1]
            paragraph.extend(text, line.page, glued=True)
        else:
            paragraph.extend(text, line.page)
    if first.sideways or any(line.garbled or _LEADERS.search(line.text) for line in run.lines):
        paragraph.kind = "other"
    return paragraph


def _rank_headings(runs: list[_Run], found: list[Paragraph], body: float) -> None:
    """Larger type ranks higher, and at one size, numbering decides."""
    styles: dict[int, tuple[float, int]] = {}
    for index in reversed(range(len(runs))):
        lines, paragraph = runs[index].lines, found[index]
        if paragraph.kind != "prose" or len(lines) > 3 or BULLET.match(lines[0].text):
            continue
        size, chinese = lines[0].size, chinese_heading_level(paragraph.text)
        marked = size >= _LARGE * body or chinese or (size >= body - 1 and all(line.bold for line in lines))
        lead_in = paragraph.text.endswith((":", "：")) and width(paragraph.text) > 50
        if not marked or lead_in or not could_be_heading(paragraph.text):
            continue
        number = _SECTION_NUMBER.match(paragraph.text)
        opens_page = all(
            run.lines[0].size <= size
            for run in runs[max(0, index - 3) : index]
            if run.lines[-1].page == lines[0].page
        )
        style = (
            -math.inf if opens_page and size >= _TITLE * body else -size,
            chinese or (number[1].count(".") + 1 if number else 9),
        )
        # A name or a label in bold looks the same, but no text follows it.
        leads = any(_is_content(other) for other in found[index + 1 : index + 3] if index + 1 not in styles)
        if leads or number or chinese or size >= 1.5 * body or styles.get(index + 1, style) > style:
            styles[index] = style
    levels = {style: level for level, style in enumerate(sorted(set(styles.values())), 1)}
    for index, style in styles.items():
        found[index].level = levels[style]


def _is_content(paragraph: Paragraph) -> bool:
    return paragraph.kind == "table" or paragraph.listed or reads_as_prose(paragraph.text)


def _lacks_header(grid: list[list[str]]) -> bool:
    """A first row with a figure other than a year is data, and so is a contents list."""
    return any(FIGURE.fullmatch(cell) and not re.fullmatch(r"(?:19|20)\d\d", cell) for cell in grid[0])


def _attach_grids(runs: list[_Run], found: list[Paragraph]) -> None:
    """Only a table whose rows, header included, all have the same cells is safe to query."""
    start = 0
    for end in range(len(found) + 1):
        if end < len(found) and isinstance(found[end], Row):
            continue
        grid = [_cells(run.lines[0]) for run in runs[start:end]]
        regular = len({len(cells) for cells in grid}) == 1 and not _lacks_header(grid)
        if regular and isinstance(first := found[start], Row):
            first.grid = grid
        start = end + 1
