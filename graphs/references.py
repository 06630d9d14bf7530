"""Turn the keys by which an author named its claims into claim ids, keeping only what holds."""

from collections.abc import Mapping, Sequence

from agents.protocol import Assessment, Conflict, Draft, Finding, Work
from agents.verifier import Checked
from agents.verifier.numbers import numbers_in
from graphs.ledger import claim_ref
from graphs.models import TaskNode
from graphs.screening import Screened

TOPIC_LENGTH = 80


def resolve_references(
    work: Work, node: TaskNode, screened: Screened, claims: Sequence[Checked], handed: Mapping[str, Finding]
) -> Work:
    every = {key: [claim_ref(node, place) for place in places] for key, places in screened.places.items()}
    verified = {ref: [ref] for ref, finding in handed.items() if finding.verdict == "verified"}
    verified |= {key: [ref] for key, ref in screened.repeats.items() if ref in verified}
    verified |= {
        key: every[key] for key, at in screened.places.items() if all(claims[n].verified for n in at)
    }
    verified.pop("", None)
    changes: dict[str, object] = {
        "assessments": tuple(
            _assessment(each, verified) for each in work.assessments if each.obligation in verified
        ),
        "annotated": work.annotated and _annotated(work.annotated, every),
    }
    if work.review:
        conflicts = filter(None, (_conflict(each, verified) for each in work.review.conflicts))
        changes["review"] = work.review.model_copy(update={"conflicts": tuple(conflicts)})
    return work.model_copy(update=changes)


def _assessment(assessment: Assessment, verified: Mapping[str, list[str]]) -> Assessment:
    evidence = tuple(ref for key in assessment.evidence for ref in verified.get(key, ()))
    # A finding that did not pass the verifier is neither a pass nor a breach.
    status = assessment.status if evidence else "no_evidence"
    obligation = verified[assessment.obligation][0]
    return assessment.model_copy(update={"obligation": obligation, "status": status, "evidence": evidence})


def _conflict(conflict: Conflict, verified: Mapping[str, list[str]]) -> Conflict | None:
    sides = tuple(dict.fromkeys(verified[key][0] for key in conflict.sides if key in verified))
    if len(sides) < 2 or (conflict.kind == "overtaken" and conflict.sides[-1] not in verified):
        return None
    # The topic is the one part that no verifier has seen, so it may only be a label.
    label = len(conflict.topic) <= TOPIC_LENGTH and not any(n.is_figure for n in numbers_in(conflict.topic))
    return conflict.model_copy(update={"sides": sides, "topic": conflict.topic.strip() if label else ""})


def _annotated(draft: Draft, refs: Mapping[str, list[str]]) -> Draft:
    shape = draft.model_dump()
    for line in (
        line for part in shape["sections"] for each in part["paragraphs"] for line in each["sentences"]
    ):
        line["claims"] = refs[line["claims"][0]]
    return Draft.model_validate(shape)
