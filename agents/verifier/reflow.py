"""Set a table's row or a short list on one line, by fixed rules, so that it can be checked exactly."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from knowledge.sentences import split_sentences

MOST_COLUMNS = 8
_CELLS = re.compile(r"\t| \| ")
_FIGURE = re.compile(r"(?!(?:19|20)\d\d$)[\W\d]+")
_HAN = re.compile(r"[\u4e00-\u9fff]")


@dataclass(frozen=True)
class Reflowed:
    text: str
    quote: str  # as it stands in the passage


def rows_in(passage: str) -> Iterator[Reflowed]:
    """Such as "Hotel (Limit: £180; Approver: Manager)". A table with no plain header gives none."""
    lines = [line for line in passage.splitlines() if _CELLS.search(line)]
    header = [cell.strip() for cell in _CELLS.split(lines[0])][1:] if lines else []
    named = all(header) and not any(map(_FIGURE.fullmatch, header)) and len(set(header)) == len(header)
    for line in lines[1:] if named and len(header) < MOST_COLUMNS else ():
        first, *cells = (cell.strip() for cell in _CELLS.split(line))
        if first and any(cells) and len(cells) == len(header):
            colon, joint, whole = ("：", "；", "{}（{}）") if _HAN.search(line) else (": ", "; ", "{} ({})")
            pairs = (name + colon + cell for name, cell in zip(header, cells, strict=True) if cell)
            yield Reflowed(whole.format(first, joint.join(pairs)), line.strip())


def lists_in(passage: str) -> Iterator[Reflowed]:
    """Such as "Staff cannot claim: Alcohol; Parking fines". Alone, an item could say the opposite."""
    lines = passage.split("\n")
    for at, line in enumerate(lines):
        items: list[str] = []
        for item in lines[at + 1 :] if line.endswith((":", "：")) else ():
            goes_on = bool(items) and items[-1].endswith((";", "；", ",", " and", " or"))
            if not item.strip() or item.endswith((":", "：")) or (item.endswith((".", "。")) and not goes_on):
                break
            items.append(item)
        if len(items) > 1:
            lead, joint = split_sentences(line)[-1], "；" if _HAN.search(line) else "; "
            listed = joint.join(item.strip(" ;；,") for item in items)
            yield Reflowed(lead + " " * (lead[-1] == ":") + listed, "\n".join([lead, *items]))
