"""A report as Markdown. Text from sources and models is escaped only where it would come alive."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from graphs.reports.blocks import Chapter, Line, Marker, Table, Words, shown
from graphs.reports.charts import Chart, figure
from graphs.reports.composition import back_matter, body, notices
from graphs.reports.layout import Layout
from graphs.reports.phrases import Phrases

BAR_LENGTH = 12
Cite = Callable[[Marker], str]
Draw = Callable[[Chart], str]

# An underscore between two letters or digits is never emphasis, which keeps file names readable.
_INLINE = re.compile(r"[\\`*\[\]]|(?<![^\W_])_|_(?![^\W_])")
_ENTITY = re.compile(r"&(?=#?\w+;|#\w)")
_TAG = re.compile(r"<(?=[A-Za-z/!?]|[^\s<>]*@)")
_STRIKE = re.compile(r"~(?=~)|(?<=~)~")
_BLOCK = re.compile(r"^(?:[#>]|[-+](?=[-\s]|$))")
_NUMBERED = re.compile(r"^(\d+)([.)])(?=\s|$)")


def to_markdown(layout: Layout) -> str:
    top = [_heading(1, layout.title), *(f"*{escape(notice)}*" for notice in notices(layout))]
    chapters = [*body(layout), *back_matter(layout)]
    rest = _chapters(chapters, layout.phrases, lambda marker: f"[{marker.number}]", _bars)
    return "\n\n".join(top) + "".join(rest) + "\n"


def sections(layout: Layout, cite: Cite, draw: Draw) -> str:
    """The body alone, with each marker written by `cite` and each chart by `draw`."""
    return "".join(_chapters(body(layout), layout.phrases, cite, draw)).lstrip("\n")


def escape(text: str) -> str:
    """One line that shows as `text` wherever in a block it stands."""
    line = _INLINE.sub(r"\\\g<0>", " ".join(text.split()))
    line = _STRIKE.sub("&#126;", _TAG.sub("&lt;", _ENTITY.sub("&amp;", line)))
    return _NUMBERED.sub(r"\1\\\2", _BLOCK.sub(r"\\\g<0>", line))


def _chapters(chapters: Iterable[Chapter], phrases: Phrases, cite: Cite, draw: Draw) -> Iterator[str]:
    for chapter in chapters:
        if chapter.title:
            yield "\n\n" + _heading(2, chapter.title)
        in_list = False
        for block in chapter.blocks:
            bullet = isinstance(block, Line) and block.depth > 0
            yield "\n" if in_list and bullet else "\n\n"
            if isinstance(block, Line):
                yield _line(block, phrases, cite)
            else:
                yield _table(block) if isinstance(block, Table) else draw(block)
            in_list = bullet


def _line(line: Line, phrases: Phrases, cite: Cite) -> str:
    lead = ("", "- ", "    - ")[line.depth] + (f"[{line.number}] " if line.number else "")
    return lead + " ".join(_words(words, phrases, cite) for words in line.words)


def _words(words: Words, phrases: Phrases, cite: Cite) -> str:
    text = f"**{escape(words.text)}**" if words.strong else escape(words.text)
    if words.label:
        # Behind a label the text cannot open a list, so its own numbering needs no escape.
        text = f"**{escape(words.label)}**{phrases.colon}" + escape(f"x {words.text}")[2:]
    if words.link:
        text = f"<{words.link}>{text}"
    parts = [text, "".join(map(cite, words.markers)), *(f"*{escape(aside)}*" for aside in words.asides)]
    # Spaces even in Chinese: a marker that touched a following "(" would become a link.
    return " ".join(filter(None, parts))


def _bars(chart: Chart) -> str:
    """A table with a bar in each cell, which every viewer of Markdown can show."""
    largest = max(map(abs, chart.values), default=0) or 1

    def cell(value: float | None) -> str:
        if value is None:
            return ""
        return ("█" if value >= 0 else "░") * round(abs(value) / largest * BAR_LENGTH) + " " + figure(value)

    rows = [
        [escape(label), *(cell(s.values[n]) for s in chart.series)] for n, label in enumerate(chart.labels)
    ]
    return _grid([chart.axis, *(series.name for series in chart.series)], rows)


def _table(table: Table) -> str:
    grid = _grid(table.columns, [[escape(shown(cell)) for cell in row] for row in table.rows])
    return f"{escape(table.caption)}\n\n{grid}" if table.caption else grid


def _grid(head: Sequence[str], rows: list[list[str]]) -> str:
    lines = [[escape(name) for name in head], ["---"] * len(head), *rows]
    return "\n".join("|" + "|".join(text.replace("|", "\\|") for text in line) + "|" for line in lines)


def _heading(level: int, title: str) -> str:
    # A heading loses the hashes at its end, as in "C#".
    return "#" * level + " " + re.sub(r"(?<!^\\)#$", r"\\#", escape(title))
