"""Find the tables on a grid: where each starts and ends, and which rows are titles, headers and notes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from operator import itemgetter

from knowledge.tables.cells import Row, filled, kind, show
from knowledge.tables.headers import FIGURES, could_be_header, heads_figures, is_units_row, usual_kind
from knowledge.tables.totals import total_labels

_LOOK = 12  # how many rows are enough to judge by
_NOTE = re.compile(r"[*#`(（†]|(?:notes?|sources?)\b|备?注|说明|.*(?::(?!\d|//)|：)", re.IGNORECASE)
_PHRASE = re.compile(r"(?:\S+ ){3,}\S+|.*。|(?:end|exported|generated|printed) .*", re.IGNORECASE)


@dataclass
class Frame:
    """Indexes of a grid's rows, by their part. Without `columns` the rows are only text."""

    above: list[int] = field(default_factory=list)
    header: list[int] = field(default_factory=list)
    units: list[int] = field(default_factory=list)
    body: list[int] = field(default_factory=list)
    below: list[int] = field(default_factory=list)
    columns: list[int] = field(default_factory=list)


def side_by_side(rows: list[Row]) -> Iterator[tuple[int, list[Row]]]:
    """The grid cut at empty columns that part two tables, each piece with its first column's index."""
    width = len(rows[0])
    used = _used(rows, width)
    cuts = [0]
    for before, after in pairwise(used):
        if after > before + 1 and _are_apart(rows, slice(cuts[-1], after), slice(after, width)):
            cuts.append(after)
    for start, stop in pairwise([*cuts, width]):
        yield start, [row[start:stop] for row in rows] if len(cuts) > 1 else rows


def _are_apart(rows: list[Row], *sides: slice) -> bool:
    """A spacer inside one table has the same rows on both sides, or only figures to its right."""
    left, right = ([i for i, row in enumerate(rows) if _count(row[side]) > 1] for side in sides)
    if len(left) < 2 or len(right) < 2:
        return False
    head, *body = (rows[i][sides[1]] for i in right[:_LOOK])
    if usual_kind(body, 0) == "number":
        return False
    repeats = head[0] != "" and head[0] in rows[left[0]][sides[0]]
    last_left, last_right = (
        [i for i in side[-2:] if not total_labels(rows[i])][-1:] for side in (left, right)
    )
    return repeats or (heads_figures(head, body) and (left[0], last_left) != (right[0], last_right))


def find_frames(rows: list[Row]) -> list[Frame]:
    """The grid from top to bottom. All its rows are of one length."""
    counts = list(map(_count, rows))
    lines = [index for index, count in enumerate(counts) if count]
    if not lines:
        return []
    if max(counts) == 1:
        return [_list_frame(rows, lines)]
    parts = list(_stacked(rows, lines, counts))
    frames = [_frame(rows, part) for part in parts]
    widest = max((len(frame.columns) for frame in frames if frame.body), default=0)
    merged: list[Frame] = []
    loose: list[int] = []
    for part, frame in zip(parts, frames, strict=True):
        if widest and (not frame.body or (not merged and _is_details(rows, frame, widest))):
            loose += part
        else:
            frame.above[:0], loose = loose, []
            merged.append(frame)
    merged[-1].below += loose
    return merged


def _list_frame(rows: list[Row], lines: list[int]) -> Frame:
    """One column is a table from its last title on; scattered cells are not."""
    start = next((n for n, (a, b) in enumerate(pairwise(lines[:_LOOK])) if b == a + 1), 0)
    columns = _used([rows[index] for index in lines[start:]], len(rows[0]))
    if len(columns) > 1 or len(lines) - start < 2:
        return Frame(above=lines)
    first = start + (kind(rows[lines[start]][columns[0]]) == "label")
    return Frame(above=lines[:start], header=lines[start:first], body=lines[first:], columns=columns)


def _is_details(rows: list[Row], frame: Frame, widest: int) -> bool:
    """Pairs such as "Exported by | Ann" before a wider table."""
    body = [rows[index] for index in frame.body[:_LOOK]]
    figures = len(body) > 1 and all(kind(row[frame.columns[-1]]) == "number" for row in body)
    return len(frame.columns) <= 2 < widest and len(frame.body) < _LOOK and not (frame.header and figures)


def _stacked(rows: list[Row], lines: list[int], counts: list[int]) -> Iterator[list[int]]:
    """The lines, cut where a new header follows an empty row or a title."""
    wide = [position for position, index in enumerate(lines) if counts[index] > 1]
    start = opened = 0
    for number, (previous, position) in enumerate(pairwise(wide), 1):
        if lines[position] == lines[previous] + 1:
            continue
        row = rows[lines[position]]
        if any(kind(cell) == "number" for cell in row):
            continue
        earlier = [rows[lines[p]] for p in wide[opened : min(number, opened + _LOOK)]]
        below = [rows[lines[p]] for p in wide[number + 1 : number + _LOOK]]
        titled = position > previous + 1
        if row in earlier[:2] and not titled and not total_labels(rows[lines[previous]]):
            continue  # the header again, as on a new printed page
        wider = len(set(filled(row)) - set(_used(earlier, len(row)))) > 0
        if wider or heads_figures(row, below[:3]):
            # Lines that touch the table above, and not this one, are its notes.
            cut = next(
                (p for p in range(previous + 1, position + 1) if lines[p] > lines[p - 1] + 1), previous + 1
            )
            yield lines[start:cut]
            start, opened = cut, number
    yield lines[start:]


def _frame(rows: list[Row], lines: list[int]) -> Frame:
    def after(position: int) -> list[Row]:
        return [rows[index] for index in lines[position + 1 : position + _LOOK]]

    counts = [_count(rows[index]) for index in lines[: 4 * _LOOK]]
    width = max(counts)
    top = next(p for p, count in enumerate(counts) if count * 2 > width or _opens(rows, lines, p, width))
    # "Printed | 2024-01-05" may stand right above a header that is only a little wider.
    for position in range(top, min(top + _LOOK, len(counts) - 1)):
        if counts[position] > 2:
            if counts[top] <= 2 and heads_figures(rows[lines[position]], after(position)):
                top = position
            break
    first = top
    if could_be_header(rows[lines[top]], after(top)):
        first += 1
        while first < min(top + 3, len(lines) - 1) and _continues_header(
            rows, lines[first - 1], after(first - 1)
        ):
            first += 1
        while top and _names_groups(rows, lines[top - 1], lines[top]):
            top -= 1
    frame = Frame(above=lines[:top], header=lines[top:first])
    if frame.header and first < len(lines) - 1 and is_units_row(rows[lines[first]], after(first)):
        frame.units = [lines[first]]
        first += 1
    end, sample = len(lines), after(first - 1)
    last = next((p for p in reversed(range(first, end)) if _count(rows[lines[p]]) > 1), first)
    closed = last < end and bool(total_labels(rows[lines[last]]))
    while end > first:
        set_apart = end - 1 > last and (closed or lines[end - 1] - lines[last] > end - 1 - last)
        if not _is_note(rows[lines[end - 1]], sample, width, set_apart):
            break
        end -= 1
    repeated = [rows[index] for index in frame.header + frame.units] if width > 1 else []
    frame.body = [index for index in lines[first:end] if rows[index] not in repeated]
    frame.below = lines[end:]
    frame.columns = _used([rows[index] for index in frame.header + frame.body], len(rows[0]))
    return frame


def _opens(rows: list[Row], lines: list[int], position: int, width: int) -> bool:
    """In a narrow table, a header whose corner is empty has few cells."""
    row = rows[lines[position]]
    following = rows[lines[position + 1]] if position + 1 < len(lines) else row
    return width == 2 and filled(row) == filled(following)[1:] and kind(following[filled(row)[0]]) == "number"


def _continues_header(rows: list[Row], upper: int, following: Sequence[Row]) -> bool:
    """Whether the next row names the columns under merged or repeated headings."""
    row, *below = following
    headings = [rows[upper][column] for column in filled(row)]
    grouped = "" in headings or len(set(headings)) < len(headings)
    return grouped and heads_figures(row, below) and not is_units_row(row, below)


def _names_groups(rows: list[Row], upper: int, lower: int) -> bool:
    places, under = filled(rows[upper]), filled(rows[lower])
    names = [rows[lower][column] for column in under]
    needed = len(set(names)) < len(names) or not set(places) <= set(under)
    is_title = len(places) == 1 and places[0] <= under[0]
    return upper + 1 == lower and needed and not is_title and not _NOTE.match(show(rows[upper][places[0]]))


def _is_note(row: Row, sample: Sequence[Row], width: int, set_apart: bool) -> bool:
    places = filled(row)
    first = row[places[0]]
    if all(_NOTE.match(show(row[column])) and kind(row[column]) == "label" for column in places):
        return len(places) < width or usual_kind(sample, places[-1]) in FIGURES
    if len(places) > max(1, width // 2) or kind(first) in FIGURES or (len(places) > 1 and total_labels(row)):
        return False
    misplaced = usual_kind(sample, places[0]) in FIGURES
    if len(places) == 1:
        return misplaced or set_apart or (width > 2 and bool(_PHRASE.fullmatch(show(first))))
    amounts = any(kind(row[c]) == "number" == usual_kind(sample, c) for c in places)
    return not amounts and (misplaced or bool(_NOTE.match(show(first))))


def sections(rows: list[Row], frame: Frame) -> dict[int, str]:
    """The lone labels that divide a body, by row, if it opens with one."""
    if len(frame.columns) < 2 or not frame.body or _count(rows[frame.body[0]]) > 1:
        return {}
    headings: dict[int, str] = {}
    for lone, run in groupby(frame.body, key=lambda index: _count(rows[index]) == 1):
        if lone:
            headings |= {index: show(rows[index][filled(rows[index])[0]]) for index in run}
    labelled = all(kind(text) in ("label", "year") for text in headings.values())
    return headings if labelled and len(headings) > 1 else {}


def _count(row: Row) -> int:
    return len(row) - row.count("")


def _used(rows: Sequence[Row], width: int) -> list[int]:
    return [column for column in range(width) if any(cell != "" for cell in map(itemgetter(column), rows))]
