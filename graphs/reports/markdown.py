"""A report as Markdown. Text from sources and models is escaped only where it would come alive."""

import re
from collections.abc import Callable, Iterator

from graphs.models import Section, Sentence
from graphs.reports.charts import Chart, figure
from graphs.reports.layout import Gap, Layout, Marker, Paragraph, Part, Reference, Statement
from graphs.reports.phrases import Phrases

BAR_LENGTH = 12
# In these, a paragraph's first statement is a heading for the others.
NESTED = (Section.Kind.CONFLICTS, Section.Kind.OBLIGATIONS)
# These flags follow their sentence; the others are verdicts, and lead it.
REMARKS = (Sentence.Flag.UNCONFIRMED, Sentence.Flag.DISPUTED, Sentence.Flag.OVERTAKEN, Sentence.Flag.NOTICE)

# An underscore between two letters or digits is never emphasis, which keeps file names readable.
_INLINE = re.compile(r"[\\`*\[\]]|(?<![^\W_])_|_(?![^\W_])")
_ENTITY = re.compile(r"&(?=#?\w+;|#\w)")
_TAG = re.compile(r"<(?=[A-Za-z/!?]|[^\s<>]*@)")
_STRIKE = re.compile(r"~(?=~)|(?<=~)~")
_BLOCK = re.compile(r"^(?:[#>]|[-+](?=[-\s]|$))")
_NUMBERED = re.compile(r"^(\d+)([.)])(?=\s|$)")


def to_markdown(layout: Layout) -> str:
    phrases = layout.phrases
    blocks = [_heading(1, layout.title)]
    if layout.extractive:
        blocks.append(f"*{phrases.extractive}*")
    blocks.append(sections(layout, lambda marker: f"[{marker.number}]", _bars))
    for title, lines in (
        (phrases.checklist, _checklist(layout)),
        (phrases.missing, [_gap(gap, phrases) for gap in layout.missing]),
        (phrases.unread, [_gap(gap, phrases) for gap in layout.unread]),
        (phrases.references, [_reference(reference, phrases) for reference in layout.references]),
    ):
        if lines:
            blocks += [f"## {title}", "\n".join(lines)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def sections(layout: Layout, cite: Callable[[Marker], str], draw: Callable[[Chart], str]) -> str:
    """The body alone, with each marker written by `cite` and each chart by `draw`."""
    return "".join(_blocks(layout, cite, draw)).lstrip("\n")


def escape(text: str) -> str:
    """One line that shows as `text` wherever in a block it stands."""
    line = _INLINE.sub(r"\\\g<0>", " ".join(text.split()))
    line = _STRIKE.sub("&#126;", _TAG.sub("&lt;", _ENTITY.sub("&amp;", line)))
    return _NUMBERED.sub(r"\1\\\2", _BLOCK.sub(r"\\\g<0>", line))


def _blocks(layout: Layout, cite: Callable[[Marker], str], draw: Callable[[Chart], str]) -> Iterator[str]:
    for section in layout.sections:
        yield "\n\n" + _heading(2, section.title)
        if not section.paragraphs:
            yield f"\n\n*{layout.phrases.unfinished if layout.missing else layout.phrases.silent}*"
        in_list = False
        for paragraph in section.paragraphs:
            yield "\n" if in_list and paragraph.bullet else "\n\n"
            yield _paragraph(paragraph, section, layout.phrases, cite)
            if paragraph.chart:
                yield "\n\n" + draw(paragraph.chart)
            in_list = paragraph.bullet


def _bars(chart: Chart) -> str:
    """A table with a bar in each cell, which every viewer of Markdown can show."""
    largest = max(map(abs, chart.values), default=0) or 1

    def cell(value: float | None) -> str:
        if value is None:
            return ""
        return ("█" if value >= 0 else "░") * round(abs(value) / largest * BAR_LENGTH) + " " + figure(value)

    head = [chart.axis, *(series.name for series in chart.series)]
    rows = [
        [escape(label), *(cell(s.values[n]) for s in chart.series)] for n, label in enumerate(chart.labels)
    ]
    lines = [[escape(name) for name in head], ["---"] * len(head), *rows]
    return "\n".join("|" + "|".join(text.replace("|", "\\|") for text in line) + "|" for line in lines)


def _paragraph(paragraph: Paragraph, part: Part, phrases: Phrases, cite: Callable[[Marker], str]) -> str:
    lines = [_statement(statement, phrases, cite) for statement in paragraph.statements]
    if part.kind in NESTED:
        return "- " + "\n    - ".join(lines)
    return " ".join(["-", *lines] if paragraph.bullet else lines)


def _statement(statement: Statement, phrases: Phrases, cite: Callable[[Marker], str]) -> str:
    text, flag = escape(statement.text), statement.flag
    if flag == Sentence.Flag.TOPIC:
        return f"**{text}**"
    label = phrases.labels.get(flag, "")
    remarks = [label] if flag in REMARKS else []
    remarks += [escape(statement.note.rstrip(".。"))] if statement.note else []
    if label and flag not in REMARKS:
        # Behind a label the text cannot open a list, so its own numbering needs no escape.
        text = f"**{label}**{phrases.colon}" + escape(f"x {statement.text}")[2:]
    words = [
        text,
        f"*{phrases.judgement}*" if statement.judgement else "".join(map(cite, statement.markers)),
        f"*{phrases.brackets.format(phrases.colon.join(remarks))}*" if remarks else "",
    ]
    # Spaces even in Chinese: a marker that touched a following "(" would become a link.
    return " ".join(filter(None, words))


def _checklist(layout: Layout) -> list[str]:
    phrases, appraisal = layout.phrases, layout.appraisal
    if not (appraisal and layout.governed):
        return []
    lines = [
        f"- **{phrases.labels[item['result']]}**{phrases.colon}{escape(item['item'])}"
        + (f" *{phrases.brackets.format(escape(item['note']))}*" if item["note"].strip() else "")
        for item in appraisal.checklist
    ]
    parts = phrases.comma.join(f"{p['good']}/{p['of']} {phrases.labels[p['name']]}" for p in appraisal.parts)
    return [*lines, f"\n{phrases.score}{phrases.colon}{appraisal.score}/100 {phrases.brackets.format(parts)}"]


def _heading(level: int, title: str) -> str:
    # A heading loses the hashes at its end, as in "C#".
    return "#" * level + " " + re.sub(r"(?<!^\\)#$", r"\\#", escape(title))


def _gap(gap: Gap, phrases: Phrases) -> str:
    return "- " + escape(phrases.colon.join(filter(None, (gap.name, gap.reason))))


def _reference(reference: Reference, phrases: Phrases) -> str:
    parts = (
        reference.document,
        reference.dateline,
        reference.locator,
        phrases.computed if reference.computed else "",
    )
    return f"- [{reference.number}] " + escape(phrases.comma.join(filter(None, parts)))
