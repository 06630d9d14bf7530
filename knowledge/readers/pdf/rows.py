"""Tell a table's rows from columns of text that merely stand side by side."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from knowledge.readers.grids import FIGURE
from knowledge.readers.paragraphs import BULLET, width
from knowledge.readers.pdf.lines import Cell, Line

_ORNAMENTS = frozenset('“”"|')


def settle_rows(lines: list[Line]) -> list[Line]:
    """Mark table rows, and divide any other line that runs across a gutter."""
    lines = _gather_rows(_attach_bullets([line for line in lines if line.text not in _ORNAMENTS]))
    gapped = [line for line in lines if len(line.cells) > 1]
    for line in gapped:
        cells = len(line.cells)
        line.in_table = (cells > 2 and 2 * _figures(line) >= cells) or (cells > 4 and not _is_justified(line))
    columns = set()
    for above, below in pairwise(gapped):
        if abs(below.baseline - above.baseline) < 4 * below.size and _aligned(above, below):
            if all(width(cell.text) >= 25 for line in (above, below) for cell in line.cells):
                columns |= {above, below}
            elif not (_is_justified(above) and _is_justified(below)):
                above.in_table = below.in_table = True
    settled = []
    for line in lines:
        apart = line in columns or (not line.in_table and _is_spread(line))
        settled += [replace(line, cells=[cell], in_table=False) for cell in line.cells] if apart else [line]
    return settled


def _attach_bullets(lines: list[Line]) -> list[Line]:
    """A bullet may be drawn long before or after its item."""
    bullets = [line for line in lines if BULLET.fullmatch(line.text)]
    rest = [line for line in lines if not BULLET.fullmatch(line.text)]
    for bullet in bullets:
        for index, line in enumerate(rest):
            if (
                abs(line.baseline - bullet.baseline) < line.size / 2
                and 0 < line.left - bullet.left < 4 * line.size
            ):
                first = Cell(f"• {line.cells[0].text}", bullet.left, line.cells[0].right)
                rest[index] = replace(line, cells=[first, *line.cells[1:]])
                break
    return rest


def _gather_rows(lines: list[Line]) -> list[Line]:
    """Some programs draw a table column by column. Put its figures back beside their labels."""
    levels: defaultdict[int, list[Line]] = defaultdict(list)
    for line in lines:
        if not line.sideways and all(len(cell.text.split()) <= 6 for cell in line.cells):
            levels[round(line.baseline)].append(line)
    rows = [row for row in levels.values() if len(row) > 1]
    with_figures = [row for row in rows if any(_figures(line) == len(line.cells) for line in row)]
    if len(with_figures) < 3:
        return lines
    top, bottom = (edge(row[0].baseline for row in with_figures) for edge in (min, max))
    merged: dict[Line, list[Line]] = {}
    for row in rows:
        if top - 2.5 * row[0].size <= row[0].baseline <= bottom:
            cells = sorted((cell for line in row for cell in line.cells), key=lambda cell: cell.left)
            merged |= {line: [] for line in row}
            merged[row[0]] = [replace(row[0], cells=cells, garbled=any(line.garbled for line in row))]
    return [kept for line in lines for kept in merged.get(line, [line])]


def _figures(line: Line) -> int:
    return sum(bool(FIGURE.fullmatch(cell.text)) for cell in line.cells)


def _aligned(above: Line, below: Line) -> bool:
    """Whether most cells after the first share their left edge, right edge or middle with one above."""
    shared = sum(
        any(
            min(abs(a.left - b.left), abs(a.right - b.right), abs(a.left + a.right - b.left - b.right) / 2)
            < 2
            for a in above.cells[1:]
        )
        for b in below.cells[1:]
    )
    return 2 * shared >= min(len(above.cells), len(below.cells))


def _gaps(line: Line) -> list[float]:
    return [(after.left - before.right) / line.size for before, after in pairwise(line.cells)]


def _is_justified(line: Line) -> bool:
    """A narrow justified column stretches every space alike, so that each word looks like a cell."""
    gaps = _gaps(line)
    single_words = all(" " not in cell.text.removeprefix("• ") for cell in line.cells)
    return single_words and not _figures(line) and max(gaps) - min(gaps) < 0.2 and max(gaps) < 5


def _is_spread(line: Line) -> bool:
    return (
        1 < len(line.cells) <= 3
        and min(_gaps(line)) > 4
        and not _figures(line)
        and ":" not in line.cells[0].text
    )
