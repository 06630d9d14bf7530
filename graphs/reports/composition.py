"""What a report says, as blocks. Whatever is added here reaches every format, and the page."""

import re
from collections.abc import Iterator

from graphs.models import Section, Sentence
from graphs.reports.blocks import Block, Chapter, Line, Words, plain
from graphs.reports.layout import Gap, Layout, Part, Reference, Statement
from graphs.reports.phrases import Phrases

# In these, a paragraph's first statement is a heading for the others.
NESTED = (Section.Kind.CONFLICTS, Section.Kind.OBLIGATIONS)
# These flags follow their sentence; the others are verdicts, and lead it.
REMARKS = (Sentence.Flag.UNCONFIRMED, Sentence.Flag.DISPUTED, Sentence.Flag.OVERTAKEN, Sentence.Flag.NOTICE)

_WEB_ADDRESS = re.compile(r'https?://[^\s<>"\\]+')


def notices(layout: Layout) -> list[str]:
    """What a reader must know first. They stand under the title."""
    return [*layout.notices, *([layout.phrases.extractive] if layout.extractive else [])]


def body(layout: Layout) -> list[Chapter]:
    return [Chapter(part.title, tuple(_section(part, layout))) for part in layout.sections]


def back_matter(layout: Layout) -> list[Chapter]:
    phrases = layout.phrases
    chapters = (
        Chapter(phrases.checklist, _checklist(layout)),
        Chapter(phrases.missing, tuple(_gap(gap, phrases) for gap in layout.missing)),
        Chapter(phrases.unread, tuple(_gap(gap, phrases) for gap in layout.unread)),
        Chapter(phrases.references, tuple(reference_line(each, phrases) for each in layout.references)),
    )
    return [chapter for chapter in chapters if chapter.blocks]


def reference_line(reference: Reference, phrases: Phrases) -> Line:
    link = reference.document if _WEB_ADDRESS.fullmatch(reference.document) else ""
    details = (reference.dateline, reference.locator, phrases.computed if reference.computed else "")
    text = phrases.comma.join(["" if link else reference.document, *filter(None, details)])
    return Line((Words(text, link=link),), 1, reference.number)


def _section(part: Part, layout: Layout) -> Iterator[Block]:
    phrases = layout.phrases
    if not part.paragraphs:
        yield Line((Words(asides=(phrases.unfinished if layout.missing else phrases.silent,)),))
    for paragraph in part.paragraphs:
        words = tuple(_words(statement, phrases) for statement in paragraph.statements)
        if part.kind in NESTED:
            yield from (Line((each,), 2 if place else 1) for place, each in enumerate(words))
        else:
            yield Line(words, int(paragraph.bullet))
        if paragraph.chart:
            yield paragraph.chart


def _words(statement: Statement, phrases: Phrases) -> Words:
    flag = statement.flag
    if flag == Sentence.Flag.TOPIC:
        return Words(statement.text, strong=True)
    label = phrases.labels.get(flag, "")
    remarks = [label] if flag in REMARKS else []
    remarks += [statement.note.rstrip(".。")] if statement.note else []
    asides = [phrases.judgement] if statement.judgement else []
    asides += [phrases.brackets.format(phrases.colon.join(remarks))] if remarks else []
    return Words(
        statement.text, "" if flag in REMARKS else label, markers=statement.markers, asides=tuple(asides)
    )


def _checklist(layout: Layout) -> tuple[Line, ...]:
    phrases, appraisal = layout.phrases, layout.appraisal
    if not (appraisal and layout.governed):
        return ()
    lines = []
    for item in appraisal.checklist:
        asides = (phrases.brackets.format(item["note"].strip()),) if item["note"].strip() else ()
        lines.append(Line((Words(item["item"], phrases.labels[item["result"]], asides=asides),), 1))
    parts = phrases.comma.join(f"{p['good']}/{p['of']} {phrases.labels[p['name']]}" for p in appraisal.parts)
    score = f"{phrases.score}{phrases.colon}{appraisal.score}/100 {phrases.brackets.format(parts)}"
    return (*lines, plain(score))


def _gap(gap: Gap, phrases: Phrases) -> Line:
    return plain(phrases.colon.join(filter(None, (gap.name, gap.reason))), depth=1)
