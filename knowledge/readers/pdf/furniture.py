"""Drop running headers, footers and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from knowledge.readers.pdf.lines import Line

_MARGIN = 0.18  # of the page's height
_PAGE_NUMBER = re.compile(
    r"[-–—\[ ]*(?:page |p\. ?|第 ?)?(?:\d{1,3}|[ivx]{1,5})(?: ?(?:of|/) ?\d{1,4})?"
    r"(?: ?页)?(?:[ ，/]*共 ?\d+ ?页)?[-–—\] ]*",
    re.IGNORECASE,
)
_Key = tuple[str, float, int | None]


def body_size(pages: list[list[Line]]) -> float:
    """The type size in which most of the text is set."""
    sizes: Counter[float] = Counter()
    for lines in pages:
        for line in lines:
            sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def drop_furniture(pages: list[list[Line]]) -> list[list[Line]]:
    largest = body_size(pages) * 1.25
    seen: defaultdict[_Key, list[Line]] = defaultdict(list)
    for lines in pages:
        for line in lines:
            if _in_margin(line):
                for key in _keys(line):
                    seen[key].append(line)
    repeated = set()
    for alike in seen.values():
        heights = Counter(height for _, height in {(line.page, _height(line)) for line in alike})
        for line in alike:
            count = sum(heights[_height(line) + step] for step in (-1, 0, 1))
            # Large type at the top may be a title that a few pages share; a logo is on most of them.
            title = line.size > largest and line.baseline < line.page_height / 2
            if count >= (max(3, len(pages) / 2) if title else 2 if len(pages) <= 4 else 3):
                repeated.add(line)
    return [_without_edges(lines, repeated) for lines in pages]


def _in_margin(line: Line) -> bool:
    return line.sideways or not _MARGIN < line.baseline / line.page_height < 1 - _MARGIN


def _height(line: Line) -> int:
    return round(min(line.baseline, line.page_height - line.baseline) / 4)


def _keys(line: Line) -> Iterator[_Key]:
    """Furniture repeats exactly, or but for a number that keeps step with the pages."""
    yield line.text, line.size, None
    for number in re.finditer(r"\d{1,6}", line.text):
        rest = line.text[: number.start()] + line.text[number.end() :]
        yield rest.strip(), line.size, int(number[0]) - line.page
    # The words beside a page number may change with every chapter.
    for cell in (line.cells[0], line.cells[-1]) if 1 < len(line.cells) <= 3 else ():
        if re.fullmatch(r"\d{1,6}", cell.text):
            yield "", line.size, int(cell.text) - line.page


def _touch(one: Line, other: Line) -> bool:
    return one.size == other.size and 1 < abs(one.baseline - other.baseline) < 1.5 * one.size


def _without_edges(lines: list[Line], repeated: set[Line]) -> list[Line]:
    """Peel furniture from the top and the bottom, as far as the first line of content."""
    dropped = {line for line in lines if line.sideways and line in repeated}
    upright = sorted((line for line in lines if not line.sideways), key=lambda line: line.baseline)
    for edge in (upright, upright[::-1]):
        peeled: list[Line] = []
        for line in edge:
            numbered = _in_margin(line) and _PAGE_NUMBER.fullmatch(line.text)
            if line in repeated or numbered:
                peeled.append(line)
                continue
            # What sits as close to the content as its own lines do, such as a table's header, is content.
            touching = line
            while peeled and _touch(peeled[-1], touching):
                touching = peeled.pop()
            if peeled and len(peeled[-1].cells) == len(line.cells) > 2:
                peeled.pop()
            break
        dropped.update(peeled)
    return [line for line in lines if line not in dropped]
