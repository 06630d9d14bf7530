"""Group a page's lines into frames, and put the frames in reading order."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from knowledge.readers.paragraphs import ends_sentence, runs_on, width
from knowledge.readers.pdf.lines import Line

_WIDEST_PITCH = 2.7  # double spacing, in type sizes
_OPEN_FRAMES = 4


@dataclass(eq=False)
class Frame:
    """Lines in one type size, stacked at their usual spacing."""

    lines: list[Line]
    drawn: int
    left: float
    right: float

    @property
    def top(self) -> float:
        return self.lines[0].baseline - 0.7 * self.lines[0].size

    @property
    def bottom(self) -> float:
        return self.lines[-1].baseline


def usual_pitches(pages: list[list[Line]]) -> dict[float, float]:
    """For each type size, the usual step from one line of a paragraph to the next."""
    steps: defaultdict[float, Counter[int]] = defaultdict(Counter)
    for lines in pages:
        for above, below in pairwise(lines):
            step = below.baseline - above.baseline
            close = above.size == below.size and 0.8 < step / above.size < _WIDEST_PITCH
            if close and not above.in_table and not ends_sentence(above.text) and width(above.text) > 30:
                steps[above.size][round(step)] += 1
    return {size: counts.most_common(1)[0][0] for size, counts in steps.items()}


def frames_in_order(lines: list[Line], pitches: dict[float, float]) -> list[Frame]:
    frames: list[Frame] = []
    for line in lines:
        recent = reversed(frames[-1 if line.in_table else -_OPEN_FRAMES :])
        if frame := next((frame for frame in recent if _follows(frame.lines[-1], line, pitches)), None):
            frame.lines.append(line)
            frame.left, frame.right = min(frame.left, line.left), max(frame.right, line.right)
        else:
            frames.append(Frame([line], len(frames), line.left, line.right))
    upright = [frame for frame in frames if not frame.lines[0].sideways]
    return _ordered(upright) + [frame for frame in frames if frame.lines[0].sideways]


def _follows(above: Line, line: Line, pitches: dict[float, float]) -> bool:
    if above.in_table != line.in_table or above.sideways != line.sideways:
        return False
    if abs(above.size - line.size) > 0.07 * line.size or line.left >= above.right or line.right <= above.left:
        return False
    step = line.baseline - above.baseline
    if line.in_table or runs_on(above.text, line.text):
        return 0 < step < _WIDEST_PITCH * line.size
    return 0 < step <= 1.15 * pitches.get(line.size, 1.3 * line.size) + 0.5


def _ordered(frames: list[Frame]) -> list[Frame]:
    """Top to bottom, and column by column where there are columns of text.

    Anything else that stands side by side (cells, labels, captions) is read as it was drawn, if that
    is an order at all.
    """
    ordered = []
    for region in _regions(frames):
        columns = _columns(region)
        drawn = sorted(region, key=lambda frame: frame.drawn)
        shuffled = _is_shuffled(drawn)
        if len(columns) > 1 and (shuffled or sum(map(_is_running_text, columns)) > len(columns) / 2):
            ordered += [frame for column in columns for frame in _ordered(column)]
        else:
            ordered += sorted(region, key=lambda frame: frame.top) if shuffled else drawn
    return ordered


def _is_shuffled(drawn: list[Frame]) -> bool:
    """Design programs draw boxes in the order they were made. No reader goes up without going right."""
    if any(frame.lines[0].in_table for frame in drawn):
        return False
    return any(after.bottom < before.top and after.left < before.right for before, after in pairwise(drawn))


def _regions(frames: list[Frame]) -> list[list[Frame]]:
    """Horizontal bands, with those that one gutter runs through taken together."""
    regions: list[list[Frame]] = []
    for band in _separate(frames, lambda frame: (frame.top, frame.bottom)):
        if regions and len(_columns(regions[-1])) > 1 and len(_columns(regions[-1] + band)) > 1:
            regions[-1] += band
        else:
            regions.append(band)
    return regions


def _columns(frames: list[Frame]) -> list[list[Frame]]:
    return _separate(frames, lambda frame: (frame.left, frame.right))


def _separate(frames: list[Frame], extent: Callable[[Frame], tuple[float, float]]) -> list[list[Frame]]:
    """Divide frames wherever a clear line can be drawn between them."""
    groups: list[list[Frame]] = []
    reach = float("-inf")
    for frame in sorted(frames, key=extent):
        start, end = extent(frame)
        if start > reach:
            groups.append([])
        groups[-1].append(frame)
        reach = max(reach, end)
    return groups


def _is_running_text(column: list[Frame]) -> bool:
    return any(
        len(frame.lines) >= 3 and sum(width(line.text) for line in frame.lines) > 70 for frame in column
    )
