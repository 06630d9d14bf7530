"""What one version of a report was made from, and who has had a word on it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from agents.protocol import CheckItem, Handoff, Message, Notes, Review
from agents.tools.files import HANDOFF_FILE, REVIEW_FILE
from agfs import spaces
from graphs.dag import reachable_from
from graphs.files.outputs import findings_in, stored_files
from graphs.history.given import GivenFile
from graphs.models import Appraisal, Attempt, Citation, Claim, Decision, Report, Source, TaskNode
from graphs.reports.comparison import VersionCause
from graphs.review.approvals import output_digest, report_digest


class SourceNode(Message):
    id: UUID
    key: str
    role: str
    title: str
    claims: int  # that the version rests on


class Knowledge(Message):
    document: str
    document_id: UUID
    version: UUID
    number: int
    digest: str  # SHA-256 of the file; empty once it is purged
    use: str
    cited: bool


class ReviewerWord(Notes):
    conflicts: tuple[str, ...] = ()  # the topic of each, or else what its sides say
    checklist: tuple[CheckItem, ...] = ()
    score: int | None = None


class PersonWord(Message):
    person: str
    subject: str  # a node's title, or a claim's id in the task
    outcome: str
    reason: str
    time: datetime


class Comment(Message):
    person: str
    rating: str
    comment: str
    sentence: str  # empty if it is on the whole report
    time: datetime


class Provenance(Message):
    version: int
    written: datetime
    causes: tuple[VersionCause, ...]
    nodes: tuple[SourceNode, ...]
    files: tuple[GivenFile, ...]  # that the writer was handed
    knowledge: tuple[Knowledge, ...]
    reviewer: ReviewerWord
    approvals: tuple[PersonWord, ...]
    feedback: tuple[Comment, ...]


def provenance_of(report: Report) -> Provenance:
    task, claims, writing = report.task, claims_behind(report), writing_of(report)
    inputs = writing.inputs if writing else []
    handed = {file["path"].split("/")[1] for file in inputs}
    made = [claim.node_id for claim in claims]
    nodes = [
        node
        for node in task.nodes.all()
        if node.key in handed or node.pk in made or (writing and node.pk == writing.node_id)
    ]
    feedback = report.feedback.select_related("author", "sentence")
    return Provenance(
        version=report.version,
        written=report.created_at,
        causes=report.causes,
        nodes=tuple(
            SourceNode(id=n.pk, key=n.key, role=n.role, title=n.title, claims=made.count(n.pk)) for n in nodes
        ),
        files=tuple(GivenFile(**file) for file in inputs),
        knowledge=_knowledge(report, claims),
        reviewer=_reviewer(report, nodes, inputs),
        approvals=_approvals(report, nodes, inputs, claims),
        feedback=tuple(
            Comment(
                person=each.author.email if each.author else "",
                rating=each.rating,
                comment=each.comment,
                sentence=each.sentence.text if each.sentence else "",
                time=each.created_at,
            )
            for each in feedback
        ),
    )


def claims_behind(report: Report) -> list[Claim]:
    """Those that its sentences name, and their premises at any remove."""
    named = set(Claim.objects.filter(sentences__section__report=report).values_list("pk", flat=True))
    links = Claim.premises.through.objects.filter(from_claim__task=report.task_id)
    behind = named | reachable_from(named, links.values_list("from_claim", "to_claim"))
    claims = Claim.objects.filter(task=report.task_id).order_by("node__position", "position")
    return [claim for claim in claims.prefetch_related("premises") if claim.pk in behind]


def writing_of(report: Report) -> Attempt | None:
    """The writer's attempt that made this version."""
    events = report.task.events()
    for written in events.filter(type="report_written"):
        if written.content["data"]["version"] == report.version:
            start = events.filter(type="worker_start", node_id=written.node_id, seq__lt=written.seq).last()
            return Attempt.objects.filter(pk=start.content["data"]["attempt"]).first() if start else None
    return None


def _knowledge(report: Report, claims: Sequence[Claim]) -> tuple[Knowledge, ...]:
    """A version that a refresh replaced is listed up to the report in which its successor came in."""
    sources = Source.objects.filter(task=report.task_id, since__lte=report.version)
    cited = set(Citation.objects.filter(claim__in=[c.pk for c in claims]).values_list("version", flat=True))
    rows = list(sources.select_related("version__document").order_by("version__document__name", "since"))
    newest = {source.version.document_id: source for source in rows}
    return tuple(
        Knowledge(
            document=source.version.document.name,
            document_id=source.version.document_id,
            version=source.version_id,
            number=source.version.number,
            digest=source.version.digest,
            use=source.use,
            cited=source.version_id in cited,
        )
        for source in rows
        if source.version_id in cited or source is newest[source.version.document_id]
    )


def _reviewer(report: Report, nodes: Sequence[TaskNode], inputs: Sequence[dict[str, Any]]) -> ReviewerWord:
    files = stored_files(report.task, inputs)
    word: dict[str, object] = {}
    for node in (node for node in nodes if node.role == TaskNode.Role.REVIEWER):
        if handoff := files.get(f"{node.folder}/{HANDOFF_FILE}"):
            word |= Handoff.model_validate_json(spaces.read(handoff)).model_dump(
                include=set(Notes.model_fields)
            )
        if review := files.get(f"{node.folder}/{REVIEW_FILE}"):
            conflicts = Review.model_validate_json(spaces.read(review)).conflicts
            says = {each.id: each.text for each in findings_in(report.task, inputs)}
            word["conflicts"] = [
                each.topic or " / ".join(says.get(side, side) for side in each.sides) for each in conflicts
            ]
    if appraisal := Appraisal.objects.filter(report=report).first():
        word |= {"checklist": appraisal.checklist, "score": appraisal.score}
    return ReviewerWord.model_validate(word)


def _approvals(
    report: Report, nodes: Sequence[TaskNode], inputs: Sequence[dict[str, Any]], claims: Sequence[Claim]
) -> tuple[PersonWord, ...]:
    """People's words on exactly the content that went into this version."""
    digests = {report_digest(report)}
    digests |= {output_digest(f for f in inputs if f["path"].startswith(f"{n.folder}/")) for n in nodes}
    words = [
        PersonWord(
            person=a.email, subject=a.node.title, outcome=a.outcome, reason=a.reason, time=a.created_at
        )
        for a in report.task.approvals.filter(digest__in=digests).select_related("node")
    ]
    decisions = Decision.objects.filter(claim__in=[claim.pk for claim in claims], model="")
    words += [
        PersonWord(
            person=each.person.email if each.person else "",
            subject=each.claim.ref,
            outcome=each.verdict,
            reason=each.reason,
            time=each.created_at,
        )
        for each in decisions.select_related("person", "claim")
    ]
    return tuple(sorted(words, key=lambda word: word.time))
