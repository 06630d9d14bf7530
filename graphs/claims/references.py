"""Turn the keys by which an author named its claims into claim ids, keeping only what holds."""

from collections.abc import Mapping, Sequence

from agents.protocol import Assessment, Conflict, Draft, Finding, Work
from agents.verifier import Checked
from agents.verifier.numbers import numbers_in
from graphs.claims.ledger import claim_ref
from graphs.claims.screening import Screened
from graphs.models import TaskNode
from knowledge.search.words import terms

TOPIC_LENGTH = 80


def resolve_references(
    work: Work,
    node: TaskNode,
    screened: Screened,
    claims: Sequence[Checked],
    handed: Mapping[str, Finding],
    start: int = 0,
) -> Work:
    every = {key: [claim_ref(node, start + n) for n in places] for key, places in screened.places.items()}
    verified = {ref: [ref] for ref, finding in handed.items() if finding.verdict == "verified"}
    verified |= {key: [ref] for key, ref in screened.repeats.items() if ref in verified}
    verified |= {
        key: every[key] for key, at in screened.places.items() if all(claims[n].verified for n in at)
    }
    verified.pop("", None)
    named = verified | every
    texts = {ref: finding.text for ref, finding in handed.items()}
    texts |= {claim_ref(node, place): checked.claim.text for place, checked in enumerate(claims, start)}
    changes: dict[str, object] = {
        "assessments": tuple(_assessment(each, named) for each in work.assessments),
        "annotated": work.annotated and _annotated(work.annotated, every),
    }
    if work.review:
        conflicts = filter(None, (_conflict(each, verified, texts) for each in work.review.conflicts))
        changes["review"] = work.review.model_copy(update={"conflicts": tuple(conflicts)})
    return work.model_copy(update=changes)


def _assessment(assessment: Assessment, refs: Mapping[str, list[str]]) -> Assessment:
    """The report takes its status only while its evidence stands verified, which a person may change."""
    evidence = tuple(ref for key in assessment.evidence for ref in refs.get(key, ()))
    return assessment.model_copy(update={"obligation": refs[assessment.obligation][0], "evidence": evidence})


def _conflict(
    conflict: Conflict, verified: Mapping[str, list[str]], texts: Mapping[str, str]
) -> Conflict | None:
    sides = tuple(dict.fromkeys(verified[key][0] for key in conflict.sides if key in verified))
    if len(sides) < 2 or (conflict.kind == "overtaken" and conflict.sides[-1] not in verified):
        return None
    # No verifier has seen the topic, so it may only be a label, at least half in its sides' own words.
    words = set(terms(conflict.topic))
    new = words.difference(terms(" ".join(texts[ref] for ref in sides)))
    figures = any(number.is_figure for number in numbers_in(conflict.topic))
    label = len(conflict.topic) <= TOPIC_LENGTH and len(new) <= max(1, len(words) // 2) and not figures
    return conflict.model_copy(update={"sides": sides, "topic": conflict.topic.strip() if label else ""})


def _annotated(draft: Draft, refs: Mapping[str, list[str]]) -> Draft:
    shape = draft.model_dump()
    for line in (
        line for part in shape["sections"] for each in part["paragraphs"] for line in each["sentences"]
    ):
        line["claims"] = refs[line["claims"][0]]
    return Draft.model_validate(shape)
