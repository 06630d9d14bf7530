"""Tell a header from data, and name the columns after it."""

import re
from collections import Counter
from collections.abc import Sequence

from knowledge.tables.cells import Kind, Row, filled, kind, show
from knowledge.tables.numbers import UNIT

FIGURES = ("year", "date", "number")
_BRACKETED = re.compile(r"[(（\[]([^()（）\[\]]+)[)）\]]$")


def usual_kind(rows: Sequence[Row], column: int) -> Kind:
    kinds = Counter(kind(row[column]) for row in rows)
    del kinds["missing"]
    if kinds["number"]:  # an amount may happen to look like a year
        kinds["number"] += kinds.pop("year", 0)
    return kinds.most_common(1)[0][0] if kinds else "missing"


def heads_figures(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row has words or periods where the rows below it have figures."""
    score = 0.0
    for column in filled(row):
        own, usual = kind(row[column]), usual_kind(below, column)
        if usual not in FIGURES or own == "missing":
            continue
        if own == "label":
            score += 1
        elif own != "number" and usual == "number":
            score += 0.5
        else:
            score -= 1
    return score >= 1


def could_be_header(row: Row, below: Sequence[Row]) -> bool:
    figures = [column for column in filled(row) if kind(row[column]) in FIGURES]
    periods = all(kind(row[c]) != "number" and kind(row[c]) != usual_kind(below, c) for c in figures)
    counted = [show(row[column]) for column in figures] == [str(n + 1) for n in range(max(3, len(figures)))]
    return periods or counted or heads_figures(row, below)


def is_units_row(row: Row, below: Sequence[Row]) -> bool:
    texts = {column: show(row[column]) for column in filled(row) if kind(row[column]) != "missing"}
    if not texts:
        return "-" in row and row[0] == ""
    if any(kind(text) != "label" for text in texts.values()):
        return False
    over_figures = [text for column, text in texts.items() if usual_kind(below, column) in FIGURES]
    known = sum(bool(UNIT.fullmatch(text) or _BRACKETED.fullmatch(text)) for text in over_figures)
    return known > 0 and len(texts) - len(over_figures) <= 1


def name_columns(header: Sequence[Row], columns: Sequence[int]) -> list[str]:
    """The lowest header row gives the names. Rows above it are put in front where names would repeat."""
    paths = _paths(header, columns)
    for depth in range(1, max(1, len(header)) + 1):
        names = [" ".join(path[-depth:]) for path in paths]
        given = [name.casefold() for name in names if name]
        if len(set(given)) == len(given):
            break
    return distinct_names([name or f"column_{number}" for number, name in enumerate(names, 1)])


def _paths(header: Sequence[Row], columns: Sequence[int]) -> list[list[str]]:
    """Each column's headings from the top. A group's name reaches right until the next one."""
    paths: list[list[str]] = [[] for _ in columns]
    for level, row in enumerate(header, 1):
        group = ""
        for path, column in zip(paths, columns, strict=True):
            text = show(row[column])
            named_below = any(lower[column] != "" for lower in header[level:])
            group = (text or group) if named_below else ""
            if (heading := text or group) and heading not in path:
                path.append(heading)
    return paths


def distinct_names(names: Sequence[str]) -> list[str]:
    """SQL ignores letter case, so names that differ only in it get a suffix too."""
    taken = {name.lower() for name in names}
    seen: set[str] = set()
    distinct = []
    for name in names:
        if name.lower() in seen:
            name = next(f"{name}_{n}" for n in range(2, len(names) + 2) if f"{name}_{n}".lower() not in taken)
        seen.add(name.lower())
        taken.add(name.lower())
        distinct.append(name)
    return distinct


def unit_in(heading: str) -> str:
    """The unit of a heading such as "Amount (USD)" or "Margin %"."""
    if (match := _BRACKETED.search(heading)) and UNIT.fullmatch(match[1]):
        return match[1]
    return "%" if heading.endswith("%") else ""
