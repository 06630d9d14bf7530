"""The Synthesizer: write the report from approved claims, one section a step."""

from collections import Counter
from collections.abc import Iterable

from agents.desk import Desk
from agents.failures import FailedMerge
from agents.llm.fitting import tokens_in
from agents.policies import length_limit
from agents.protocol import (
    Assessments,
    Draft,
    DraftParagraph,
    DraftSection,
    DraftSentence,
    Finding,
    Heading,
    Message,
    Work,
)
from agents.roles.briefs import brief, show_finding
from agents.roles.languages import is_foreign_sentence
from agents.tools.files import ASSESSMENTS_FILE

REPORT_WORDS = {"en": 1_500, "zh": 2_400}  # a Chinese character counts as a word, and says less
LARGEST_SHARE = 0.27  # of that length, for one section
BARE_CLAIMS = 5
WRONG_LANGUAGE = "You wrote this section in another language. Write all of it in `language`."


class Written(Message):
    paragraphs: tuple[DraftParagraph, ...]


def synthesize(desk: Desk) -> Work:
    outline = desk.assignment.outline
    planned = {key for heading in outline for key in heading.subtasks}
    # Code lists a policy's obligations in a section of their own, so only a summary needs the breaches.
    assessments = [
        a for text in desk.inputs(ASSESSMENTS_FILE) for a in Assessments.model_validate_json(text).assessments
    ]
    assessed = {ref for each in assessments for ref in (each.obligation, *each.evidence)}
    breaches = {
        ref for each in assessments if each.status == "breached" for ref in (each.obligation, *each.evidence)
    }
    # What the Reviewer added belongs to no section, so each section is offered it until one takes it.
    spare = {finding.id for finding in desk.findings if finding.node not in planned} - assessed
    settled = {
        heading.title: _earlier(desk, heading)
        for heading in outline
        if heading.title in desk.assignment.settled
    }
    used = {ref for section in settled.values() for ref in _cited(section)}
    sections: dict[int, DraftSection] = {}
    # Summaries are written last, from what the other sections came to say.
    for place, heading in sorted(enumerate(outline), key=lambda item: not item[1].subtasks):
        if heading.title in settled:
            sections[place] = settled[heading.title]
            continue
        if heading.subtasks:
            offered = [f for f in desk.findings if f.node in heading.subtasks or f.id in spare - used]
        else:
            offered = [finding for finding in desk.findings if finding.id in used | breaches]
        sections[place] = _write(
            desk,
            heading,
            offered,
            used=used if heading.subtasks else set(),
            others=(settled | {s.title: s for s in sections.values()}).values(),
        )
        used |= _cited(sections[place])
    known = {finding.id for finding in desk.findings}
    if not settled and planned.intersection(finding.node for finding in desk.findings) and not known & used:
        raise FailedMerge("No sentence of the draft names a claim that it was given.")
    filled = (
        _never_falsely_silent(sections[place], heading, desk.findings)
        for place, heading in enumerate(outline)
    )
    return Work(draft=Draft(sections=tuple(filled)))


def _never_falsely_silent(section: DraftSection, heading: Heading, findings: list[Finding]) -> DraftSection:
    """A section that cites nothing would read "the sources do not say", so its claims stand as they are."""
    if _cited(section).intersection(finding.id for finding in findings):
        return section
    own = [finding for finding in findings if finding.node in heading.subtasks or not heading.subtasks]
    lines = (DraftSentence(text=finding.text, claims=(finding.id,)) for finding in own[:BARE_CLAIMS])
    return DraftSection(
        title=heading.title,
        paragraphs=tuple(DraftParagraph(sentences=(line,), bullet=True) for line in lines),
    )


def _cited(section: DraftSection) -> set[str]:
    lines = (line for part in section.paragraphs for line in part.sentences if line.text.strip())
    return {ref for line in lines for ref in line.claims}


def _earlier(desk: Desk, heading: Heading) -> DraftSection:
    written = (section for section in desk.assignment.written if section.title == heading.title)
    return next(written, DraftSection(title=heading.title))


def _write(
    desk: Desk, heading: Heading, findings: list[Finding], *, used: set[str], others: Iterable[DraftSection]
) -> DraftSection:
    if not findings:
        return DraftSection(title=heading.title)
    outline, rules = desk.assignment.outline, desk.assignment.rules
    conflicts = [conflict.sides for conflict in desk.conflicts]
    # A side of a conflict comes with the other sides, from whichever sub-task.
    ids = {finding.id for finding in findings}
    rivals = {ref for sides in conflicts if ids.intersection(sides) for ref in sides} - ids
    findings = findings + [finding for finding in desk.findings if finding.id in rivals]
    fed = {finding.node for finding in desk.findings}
    last = next((other for other in reversed(outline) if fed.intersection(other.subtasks)), heading)
    asked = brief(
        desk,
        all_sections=[other.title for other in outline],
        section={"title": heading.title, "intent": heading.intent, "is_summary": not heading.subtasks},
        most_words=length_limit(heading.intent) or _share_of_words(desk, heading),
        conflicts=[sides for sides in conflicts if any(finding.id in sides for finding in findings)],
        forbidden=[rule.text for rule in rules if rule.kind == "forbidden"],
        required=[rule.text for rule in rules if rule.kind == "required" and heading is last],
        already_used=[finding.id for finding in findings if finding.id in used],
        already_written=_prose(desk, others),
        earlier_wording=[paragraph.model_dump() for paragraph in _earlier(desk, heading).paragraphs],
    )
    reply, _shown = desk.ask("synthesizer", Written, asked, _material(desk, findings))
    if _is_foreign(desk, reply) and desk.steps_left > len(outline):
        asked["feedback"] = (*desk.assignment.feedback, WRONG_LANGUAGE)
        reply, _shown = desk.ask("synthesizer", Written, asked, _material(desk, findings))
    return DraftSection(title=heading.title, paragraphs=reply.paragraphs)


def _prose(desk: Desk, sections: Iterable[DraftSection]) -> dict[str, str]:
    """Parallel nodes find the same facts under other ids. A small window is better spent on claims."""
    prose = {
        section.title: " ".join(line.text for part in section.paragraphs for line in part.sentences)
        for section in sections
        if _cited(section)
    }
    return prose if tokens_in(prose) <= desk.assignment.profile.context_tokens // 6 else {}


def _is_foreign(desk: Desk, written: Written) -> bool:
    """Whether a whole sentence of the writer's own is in the other language."""
    copied = {finding.text for finding in desk.findings}
    lines = (line.text for part in written.paragraphs for line in part.sentences if line.text not in copied)
    return any(is_foreign_sentence(line, desk.assignment.language) for line in lines)


def _material(desk: Desk, findings: list[Finding]) -> list[dict[str, object]]:
    """If not all may fit: the sides of conflicts, then each sub-task's first claim, and so on."""
    profile, shown = desk.assignment.profile, [show_finding(finding) for finding in findings]
    if tokens_in(shown) <= (profile.chunk_tokens or profile.context_tokens // 3):
        return shown
    sides, counts = {ref for conflict in desk.conflicts for ref in conflict.sides}, Counter[str]()
    ranks = {}
    for finding in findings:
        counts[finding.node] += 1
        ranks[finding.id] = 0 if finding.id in sides else counts[finding.node]
    return sorted(shown, key=lambda item: ranks[item["claim"]])


def _share_of_words(desk: Desk, heading: Heading) -> int:
    job = desk.assignment
    share = _weight(heading) / sum(map(_weight, job.outline))
    return int(
        job.brief.words * share if job.brief.words else REPORT_WORDS[job.language] * min(share, LARGEST_SHARE)
    )


def _weight(heading: Heading) -> int:
    """A section that more sub-tasks feed has more to say. A summary counts as fed by one."""
    return 1 + max(1, len(heading.subtasks))
