"""Decisions on nodes and claims, one at a time or in a batch, and what a reviewer needs to know first."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema

from flownex.api.auth import ApiRequest
from flownex.api.errors import refusals_as_conflicts
from flownex.api.paging import Page
from flownex.api.tasks import load_node, task_after_action
from graphs.access import among, visible_tasks
from graphs.models import Claim, TaskNode
from graphs.repair.impact import impact_of
from graphs.review.approvals import content_digest
from graphs.review.arbitration import decide, decide_all
from graphs.review.choices import MOST_CHOICES, REASON_LENGTH, Choice, Verb, can_decide, subjects_of
from graphs.review.claim_decisions import claim_stamp, history_of
from graphs.review.claim_edits import TEXT_LENGTH
from graphs.review.node_decisions import node_stamp
from graphs.task_json import TaskJson
from knowledge.access import NotAllowed

router = Router(tags=["review"])


class Decision(Schema):
    decision: Verb
    reason: str = Field("", max_length=REASON_LENGTH, description="Needed to reject a node.")
    text: str = Field("", max_length=TEXT_LENGTH, description="For `edit`: the claim's new wording.")
    seen: str = Field("", max_length=100, description="The stamp of what you looked at. If it is old: 409.")
    overrule: bool = Field(False, description="Reverse a person's decision, or keep an edit that is doubted.")


class BatchEntry(Decision):
    id: UUID = Field(description="Of a node or a claim.")


class Batch(Schema):
    decisions: list[BatchEntry] = Field(min_length=1, max_length=MOST_CHOICES)


class Outcome(Schema):
    id: UUID
    done: bool
    detail: str = Field(description="Why it was refused.")


class Earlier(Schema):
    decision: Literal["approved", "rejected", "amended", "edited"]
    by: str = Field(description="A person's address, or a model's name.")
    reason: str
    lapsed: bool = Field(description="It was about other content than the node has now.")
    time: datetime


class Affected(Schema):
    nodes: list[UUID]
    claims: list[UUID]
    files: list[str]
    sections: list[str]
    newer: list[str] = Field(description="The documents whose newer versions a redo would also take in.")


class Briefing(Schema):
    seen: str = Field(description="Send it with the decision.")
    decisions: list[Earlier]
    impact: Affected = Field(description="What a rejection would withdraw and redo.")


@router.get("/nodes/{uuid:node_id}/review", response=Briefing)
def review_node(request: ApiRequest, node_id: UUID) -> Briefing:
    """Who has decided on the node, and what rejecting it would affect. It changes nothing."""
    node = load_node(request, node_id)
    digest = content_digest(node)
    earlier = [
        {"decision": word.outcome, "by": word.email, "reason": word.reason, "time": word.created_at}
        | {"lapsed": word.digest != digest}
        for word in node.approvals.all()
    ]
    return Briefing.model_validate(
        {"seen": node_stamp(node), "decisions": earlier, "impact": _affected(node)}
    )


@router.get("/claims/{uuid:claim_id}/review", response=Briefing)
def review_claim(request: ApiRequest, claim_id: UUID) -> Briefing:
    """Who has decided on the claim, and what rejecting it would affect. It changes nothing."""
    claim = _load_claim(request, claim_id)
    earlier = [
        {
            "decision": "edited" if one.replaces else "approved" if one.verdict == "verified" else "rejected",
            "by": one.model or (one.person.email if one.person else ""),
            "reason": one.reason,
            "time": one.created_at,
            "lapsed": False,
        }
        for one in history_of(claim)
    ]
    stamp = claim_stamp(claim)
    return Briefing.model_validate({"seen": stamp, "decisions": earlier, "impact": _affected(claim)})


@router.post("/nodes/{uuid:node_id}/decision", response=TaskJson)
def decide_node(request: ApiRequest, node_id: UUID, body: Decision) -> TaskJson:
    """Approve a waiting node, or have a finished one redone. The Synthesizer stands for the report."""
    node = load_node(request, node_id)
    return _decide(request, node, body)


@router.post("/claims/{uuid:claim_id}/decision", response=TaskJson)
def decide_claim(request: ApiRequest, claim_id: UUID, body: Decision) -> TaskJson:
    """Uphold or overturn a verdict, or reword the claim. A change gives a new version of the report."""
    claim = _load_claim(request, claim_id)
    return _decide(request, claim, body)


@router.post("/decisions", response=Page[Outcome])
def decide_batch(request: ApiRequest, body: Batch) -> Page[Outcome]:
    """The decisions on one task start one repair. One that is refused does not hold up the others."""
    if not can_decide(request.auth):
        raise NotAllowed("Only a reviewer or an admin can decide this.")
    ids = [entry.id for entry in body.decisions]
    subjects = subjects_of(request.auth, ids)
    choices = [_choice(subjects[entry.id], entry) for entry in body.decisions if entry.id in subjects]
    refusals = zip(choices, decide_all(member=request.auth, choices=choices), strict=True)
    details = {choice.subject.pk: str(refusal or "") for choice, refusal in refusals}
    told = [(pk, details.get(pk, "There is no such node or claim.")) for pk in ids]
    return Page(items=[Outcome(id=pk, done=not why, detail=why) for pk, why in told], count=len(ids))


def _load_claim(request: ApiRequest, claim_id: UUID) -> Claim:
    return get_object_or_404(Claim.objects, among(visible_tasks(request.auth)), pk=claim_id)


def _decide(request: ApiRequest, subject: TaskNode | Claim, body: Decision) -> TaskJson:
    with refusals_as_conflicts():
        decide(member=request.auth, choice=_choice(subject, body))
    return task_after_action(subject.task_id)


def _choice(subject: TaskNode | Claim, body: Decision) -> Choice:
    return Choice(subject=subject, **body.model_dump(exclude={"id"}))


def _affected(subject: TaskNode | Claim) -> Affected:
    task = subject.task
    impact = (
        impact_of(task, claims=[subject]) if isinstance(subject, Claim) else impact_of(task, nodes=[subject])
    )
    return Affected(
        nodes=[node.pk for node in impact.nodes],
        claims=[claim.pk for claim in impact.claims],
        files=impact.files,
        newer=impact.newer,
        sections=[section.title for section in impact.sections],
    )
