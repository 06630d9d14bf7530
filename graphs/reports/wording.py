"""Check a draft's wording: a sentence may say no more than the claims that it names."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from agents.failures import FailedMerge
from agents.protocol import Draft, DraftClaim, DraftSection, Finding
from agents.verifier import Checked, Ruling
from agents.verifier.numbers import numbers_in

Verify = Callable[[Sequence[DraftClaim]], list[Checked]]


@dataclass(frozen=True)
class CheckedSentence:
    paragraph: int
    bullet: bool
    text: str
    claims: tuple[str, ...]  # none for the writer's judgement
    ruling: Ruling | None = None


@dataclass(frozen=True)
class CheckedSection:
    title: str
    sentences: Sequence[CheckedSentence]


def check_draft(draft: Draft, findings: Mapping[str, Finding], verify: Verify) -> list[CheckedSection]:
    sections = []
    for section in draft.sections:
        distinct: dict[str, CheckedSentence] = {}
        for sentence in _sentences(section, findings, verify):
            distinct.setdefault(sentence.text, sentence)
        # Judgement with no grounds beside it would hide that the sources say nothing.
        grounded = any(sentence.claims for sentence in distinct.values())
        sections.append(CheckedSection(section.title, list(distinct.values()) if grounded else []))
    wrote = any(paragraph.sentences for section in draft.sections for paragraph in section.paragraphs)
    if wrote and not any(section.sentences for section in sections):
        raise FailedMerge("No sentence of the draft names a claim that it was given.")
    return sections


def _sentences(
    section: DraftSection, findings: Mapping[str, Finding], verify: Verify
) -> Iterator[CheckedSentence]:
    drafted = [
        CheckedSentence(
            number, paragraph.bullet, sentence.text.strip(), tuple(dict.fromkeys(sentence.claims))
        )
        for number, paragraph in enumerate(section.paragraphs)
        for sentence in paragraph.sentences
        if sentence.text.strip()
    ]
    checked = iter(
        verify([DraftClaim(text=line.text, premises=line.claims) for line in drafted if line.claims])
    )
    for line in drafted:
        if not line.claims:
            if not any(number.is_figure for number in numbers_in(line.text)):
                yield line
        elif (result := next(checked)).verified:
            yield CheckedSentence(line.paragraph, line.bullet, line.text, line.claims, result.ruling)
        else:
            # The wording failed, not the claims: they stand in its place, as they were verified.
            for ref in filter(findings.__contains__, line.claims):
                yield CheckedSentence(line.paragraph, line.bullet, findings[ref].text, (ref,))
