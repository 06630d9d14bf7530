"""Check a draft's wording: a sentence may say no more than the claims that it names."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from agents.protocol import Draft, DraftClaim, DraftParagraph, DraftSection, DraftSentence, Finding, Rule
from agents.verifier import Checked, Judge, Ruling, check_opinions
from graphs.models import Section, Sentence

Verify = Callable[[Sequence[DraftClaim]], list[Checked]]
Wording = tuple[str, frozenset[str]]  # a sentence's text, and the claims that it names


@dataclass(frozen=True)
class CheckedSentence:
    paragraph: int
    bullet: bool
    text: str
    claims: tuple[str, ...]
    ruling: Ruling | None = None
    flag: str = ""
    note: str = ""
    edit: str = ""
    editor: str = ""

    @property
    def wording(self) -> Wording:
        return self.text, frozenset(self.claims)


@dataclass(frozen=True)
class CheckedSection:
    title: str
    sentences: Sequence[CheckedSentence]
    kind: str = Section.Kind.BODY
    key: str = ""
    kept: bool = False


def check_draft(
    draft: Draft,
    findings: Mapping[str, Finding],
    verify: Verify,
    *,
    judge: Judge | None,
    goal: str,
    rules: Sequence[Rule],
    ruled: Mapping[Wording, Ruling],
) -> list[CheckedSection]:
    """`ruled` are the sentences of the version before that still stand. They are not judged again."""
    notices = {rule.text for rule in rules if rule.kind == "required"}
    written = [_lines(section, notices) for section in draft.sections]
    new = {line.wording: line for own in written for line in own if line.claims and line.wording not in ruled}
    checked = verify([DraftClaim(text=line.text, premises=line.claims) for line in new.values()])
    rulings = {**ruled, **{wording: each.ruling for wording, each in zip(new, checked, strict=True)}}
    sections = []
    for section, lines in zip(draft.sections, written, strict=True):
        distinct: dict[str, CheckedSentence] = {}
        for line in _cited(lines, findings, rulings):
            distinct.setdefault(line.text, line)
        sections.append(CheckedSection(section.title, list(distinct.values())))
    return _without_false_opinions(sections, findings, judge, goal)


def as_draft(sections: Sequence[CheckedSection]) -> Draft:
    """The writer's own sections as they passed the gate, for the Reviewer's last look."""

    def paragraph(line: CheckedSentence) -> DraftParagraph:
        return DraftParagraph(
            sentences=(DraftSentence(text=line.text, claims=line.claims),), bullet=line.bullet
        )

    body = (section for section in sections if section.kind == Section.Kind.BODY)
    return Draft(
        sections=tuple(
            DraftSection(title=s.key or s.title, paragraphs=tuple(map(paragraph, s.sentences))) for s in body
        )
    )


def _lines(section: DraftSection, notices: set[str]) -> list[CheckedSentence]:
    lines = [
        CheckedSentence(
            number, paragraph.bullet, sentence.text.strip(), tuple(dict.fromkeys(sentence.claims))
        )
        for number, paragraph in enumerate(section.paragraphs)
        for sentence in paragraph.sentences
        if sentence.text.strip()
    ]
    return [
        replace(line, claims=(), flag=Sentence.Flag.NOTICE) if line.text in notices else line
        for line in lines
    ]


def _cited(
    lines: list[CheckedSentence], findings: Mapping[str, Finding], rulings: Mapping[Wording, Ruling]
) -> Iterator[CheckedSentence]:
    for line in lines:
        if not line.claims:
            yield line
        elif (ruling := rulings[line.wording]).verdict == "verified":
            yield replace(line, ruling=ruling)
        else:
            # The wording failed, or a claim is weak. Each claim stands in its place, as it is.
            for ref in filter(findings.__contains__, line.claims):
                flag = Sentence.Flag.UNCONFIRMED if findings[ref].verdict == "weak" else ""
                yield replace(line, text=findings[ref].text, claims=(ref,), flag=flag)


def _without_false_opinions(
    sections: Sequence[CheckedSection], findings: Mapping[str, Finding], judge: Judge | None, goal: str
) -> list[CheckedSection]:
    opinions = {}
    for place, section in enumerate(sections):
        cited = dict.fromkeys(ref for line in section.sentences for ref in line.claims)
        # Judgement with no grounds beside it would hide that the sources say nothing.
        for line in section.sentences if cited else ():
            if not (line.claims or line.flag):
                opinions[place, line] = line.text, [findings[ref] for ref in cited]
    sound = dict(zip(opinions, check_opinions(list(opinions.values()), judge=judge, goal=goal), strict=True))
    return [
        replace(part, sentences=[s for s in part.sentences if s.claims or s.flag or sound.get((place, s))])
        for place, part in enumerate(sections)
    ]
