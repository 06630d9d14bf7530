"""Keep a draft within the template's lengths and the policy's rules."""

from collections.abc import Sequence

from agents.policies import keeps, length_limit, word_count
from agents.protocol import Draft, DraftParagraph, DraftSection, DraftSentence, Finding, Heading, Rule


def allowed(findings: Sequence[Finding], rules: Sequence[Rule]) -> list[Finding]:
    forbidden = [rule for rule in rules if rule.kind == "forbidden"]
    return [finding for finding in findings if all(keeps(rule, finding.text) for rule in forbidden)]


def within_length(heading: Heading, findings: Sequence[Finding]) -> list[Finding]:
    """Findings come best first, so the last ones go."""
    kept, limit = list(findings), length_limit(heading.intent)
    while limit and sum(word_count(finding.text) for finding in kept) > limit:
        kept.pop()
    return kept


def with_notices(sections: Sequence[DraftSection], rules: Sequence[Rule]) -> Draft:
    """The required statements close the last section."""
    notices = tuple(
        DraftParagraph(sentences=(DraftSentence(text=rule.text),))
        for rule in rules
        if rule.kind == "required"
    )
    closing = [last.model_copy(update={"paragraphs": last.paragraphs + notices}) for last in sections[-1:]]
    return Draft(sections=(*sections[:-1], *closing))
