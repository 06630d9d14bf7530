"""Why a sentence is in the report: back through its claims, their nodes and calls, to the passages."""

import json
from collections.abc import Iterator
from uuid import UUID

from agents.protocol import Handoff, Message
from agents.tools.files import HANDOFF_FILE
from agfs import spaces
from graphs.claims.ledger import own_citations
from graphs.models import Citation, Claim, Sentence, Step

SOUGHT = 60  # characters of a quote or query, by which the call that returned it is found
MOST_CLAIMS = 100


class Call(Message):
    step: int
    attempt: UUID
    tool: str
    summary: str


class Ground(Message):
    citation: UUID
    document: str
    locator: str
    quote: str
    passage: str
    query: str
    call: Call | None  # None for a formula, a claim from an earlier task, or after a purge


class Link(Message):
    claim: UUID
    ref: str
    premise_of: str  # the `ref` of the claim that rests on it; empty if the sentence names it
    text: str
    verdict: str
    method: str
    reason: str
    node: UUID
    node_key: str
    node_title: str
    attempt: UUID
    handoff: Handoff | None
    grounds: tuple[Ground, ...]  # its own; an inference has none


class Trail(Message):
    sentence: UUID
    text: str
    version: int
    section: str
    method: str  # what accepted its wording
    reason: str
    edit: str
    editor: str
    links: tuple[Link, ...]


def trail_of(sentence: Sentence) -> Trail:
    return Trail(
        sentence=sentence.pk,
        version=sentence.section.report.version,
        section=sentence.section.title,
        links=tuple(_links(sentence)),
        **{name: getattr(sentence, name) for name in ("text", "method", "reason", "edit", "editor")},
    )


def _links(sentence: Sentence) -> Iterator[Link]:
    """Each claim is followed by its premises."""
    pending = [(claim, "") for claim in sentence.claims.order_by("-ref")]
    seen: set[UUID] = set()
    while pending and len(seen) < MOST_CLAIMS:
        claim, premise_of = pending.pop()
        if claim.pk in seen:
            continue
        seen.add(claim.pk)
        pending += [(premise, claim.ref) for premise in claim.premises.order_by("-ref")]
        yield Link(
            claim=claim.pk,
            premise_of=premise_of,
            node=claim.node_id,
            node_key=claim.node.key,
            node_title=claim.node.title,
            attempt=claim.attempt_id,
            handoff=_handoff(claim),
            grounds=tuple(_ground(claim, citation) for citation in own_citations(claim)),
            **{name: getattr(claim, name) for name in ("ref", "text", "verdict", "method", "reason")},
        )


def _handoff(claim: Claim) -> Handoff | None:
    """As the claim's own attempt left it."""
    commits = claim.task.events().filter(node_id=claim.node_id, type="verification_pass")
    for data in (event.content["data"] for event in commits):
        files = spaces.files(claim.task.space_id, revision=data["revision"])
        if data["attempt"] == str(claim.attempt_id) and (
            file := files.filter(path=f"{claim.node.folder}/{HANDOFF_FILE}").first()
        ):
            return Handoff.model_validate_json(spaces.read(file))
    return None


def _ground(claim: Claim, citation: Citation) -> Ground:
    """A repair may have kept the claim from an earlier attempt, so any call of the node may have shown it."""
    words = json.dumps((citation.quote or citation.query)[:SOUGHT], ensure_ascii=False)[1:-1]
    steps = Step.objects.filter(node=claim.node_id, kind="tool", result__contains=words).exclude(
        name="read_file"
    )
    step = (steps.filter(attempt=claim.attempt_id).first() or steps.last()) if words else None
    return Ground(
        citation=citation.pk,
        document=citation.version.document.name,
        locator=citation.locator,
        quote=citation.quote,
        passage=citation.passage.text if citation.passage else "",
        query=citation.query,
        call=step and Call(step=step.pk, attempt=step.attempt_id, tool=step.name, summary=step.summary),
    )
