"""Check my draft: make each sentence of a report written elsewhere a claim, with the closest evidence."""

from itertools import groupby

from agents.desk import Desk
from agents.protocol import Draft, DraftClaim, DraftParagraph, DraftSection, DraftSentence, Plan, Work
from agents.skills.evidence import closest
from agents.tools.passages import READ_DRAFT, SEARCH_EACH, PassageView, ReadDraft, SearchEach
from knowledge.search.words import terms
from knowledge.sentences import split_sentences

PASSAGES_A_NODE = 8
QUOTES_A_SENTENCE = 3


def plan_check(desk: Desk) -> Work:
    """There is nothing to decide: the scheduler divides the draft among its nodes."""
    [playbook], [first] = desk.assignment.playbooks, desk.use(READ_DRAFT, ReadDraft(count=1)).passages
    title = f"{playbook.title[desk.assignment.language]}: {first.document}"
    return Work(plan=Plan(playbook=playbook.name, title=title, subtasks=(), outline=(), acceptance=()))


def find_evidence(desk: Desk) -> Work:
    """The node's key ends with the position of its first passage. The verifier gives the verdicts."""
    start = int(desk.assignment.node_key.rpartition("+")[2])
    passages = desk.use(READ_DRAFT, ReadDraft(start=start, count=PASSAGES_A_NODE)).passages
    lines = [(passage.heading, sentence) for passage in passages for sentence in _sentences(passage)]
    if not lines:
        return Work()
    found = desk.use(SEARCH_EACH, SearchEach(queries=tuple(sentence for _, sentence in lines), top=4)).each
    claims = [
        DraftClaim(
            key=str(number), text=text, quotes=tuple(closest(text, hits.passages, most=QUOTES_A_SENTENCE))
        )
        for number, ((_, text), hits) in enumerate(zip(lines, found, strict=True))
    ]
    sections = (
        DraftSection(
            title=heading.rpartition(" > ")[2],
            paragraphs=tuple(
                DraftParagraph(sentences=(DraftSentence(text=claim.text, claims=(claim.key,)),))
                for claim in own
            ),
        )
        for heading, own in groupby(claims, key=lambda claim: lines[int(claim.key)][0])
    )
    return Work(claims=tuple(claims), annotated=Draft(sections=tuple(sections)))


def _sentences(passage: PassageView) -> list[str]:
    headings = passage.heading.split(" > ")
    return [
        sentence for sentence in split_sentences(passage.text) if sentence not in headings and terms(sentence)
    ]
