"""The body of a report as a person edits it: sections of sentences, each naming its claims."""

from collections import defaultdict
from uuid import UUID

from pydantic import Field

from agents.protocol import Message
from graphs.models import Report, Section, Sentence


class WantedSentence(Message):
    text: str
    claims: tuple[UUID, ...] = ()
    bullet: bool = False
    starts_paragraph: bool = True


class WantedSection(Message):
    key: str = Field(default="", description="as it was given; empty for a new section")
    title: str
    sentences: tuple[WantedSentence, ...] = ()


class Wanted(Message):
    version: int = 1  # of this shape, which manuscripts are stored in
    sections: tuple[WantedSection, ...]


def body_of(report: Report) -> list[tuple[Section, list[Sentence]]]:
    """The sections that a writer wrote and a person may edit, with their sentences and those's claims."""
    sections = Section.objects.filter(report=report, kind=Section.Kind.BODY)
    sentences = defaultdict(list)
    for sentence in Sentence.objects.filter(section__in=sections).prefetch_related("claims"):
        sentences[sentence.section_id].append(sentence)
    return [(section, sentences[section.pk]) for section in sections]


def key_of(section: Section) -> str:
    return section.key or section.title


def as_wanted(report: Report) -> Wanted:
    """The report as it stands."""

    def line(sentence: Sentence, before: Sentence | None) -> WantedSentence:
        return WantedSentence(
            text=sentence.text,
            claims=tuple(claim.pk for claim in sorted(sentence.claims.all(), key=lambda claim: claim.ref)),
            bullet=sentence.bullet,
            starts_paragraph=not before or before.paragraph != sentence.paragraph,
        )

    return Wanted(
        sections=tuple(
            WantedSection(
                key=key_of(section), title=section.title, sentences=tuple(map(line, own, [None, *own]))
            )
            for section, own in body_of(report)
        )
    )
