"""The Synthesizer: write the report from approved claims, one section a step."""

from agents.desk import Desk
from agents.protocol import Draft, DraftParagraph, DraftSection, Finding, Heading, Message, Work
from agents.roles.briefs import brief, show_finding

REPORT_WORDS = 1_500


class Written(Message):
    paragraphs: tuple[DraftParagraph, ...]


def synthesize(desk: Desk) -> Work:
    outline = desk.assignment.outline
    planned = {key for heading in outline for key in heading.subtasks}
    # What the Reviewer added belongs to no section: each is offered it until one takes it.
    spare = {finding.id for finding in desk.findings if finding.node not in planned}
    used: set[str] = set()
    sections: dict[int, DraftSection] = {}
    # Summaries are written last, from what the other sections came to say.
    for place, heading in sorted(enumerate(outline), key=lambda item: not item[1].subtasks):
        if heading.subtasks:
            offered = [f for f in desk.findings if f.node in heading.subtasks or f.id in spare - used]
        else:
            offered = [finding for finding in desk.findings if finding.id in used]
        sections[place] = _write(desk, heading, offered, used=used if heading.subtasks else set())
        used.update(
            ref for part in sections[place].paragraphs for line in part.sentences for ref in line.claims
        )
    return Work(draft=Draft(sections=tuple(sections[place] for place in range(len(outline)))))


def _write(desk: Desk, heading: Heading, findings: list[Finding], *, used: set[str]) -> DraftSection:
    if not findings:
        return DraftSection(title=heading.title)
    outline = desk.assignment.outline
    asked = brief(
        desk,
        all_sections=[other.title for other in outline],
        section={"title": heading.title, "intent": heading.intent, "is_summary": not heading.subtasks},
        most_words=min(400, REPORT_WORDS // len(outline)),
        already_used=[finding.id for finding in findings if finding.id in used],
    )
    reply, _shown = desk.ask("synthesizer", Written, asked, [show_finding(finding) for finding in findings])
    return DraftSection(title=heading.title, paragraphs=reply.paragraphs)
