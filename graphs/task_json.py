"""A task as outside programs see it, from the API and from `flownex run --format json`."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime
from typing import TypeVar
from uuid import UUID

from django.db.models import Count, Q
from pydantic import BaseModel, Field

from agents.protocol import Brief
from graphs.exports.edition import outgoing_layout
from graphs.models import Attempt, Citation, ClaimKind, Report, Sentence, TaskGraph, Verdict
from graphs.reports.markdown import to_markdown
from graphs.review.approvals import Standing, approval_of, standing_of
from graphs.states import NodeStatus, PauseReason, TaskStatus
from graphs.workers.roster import why_unserved
from knowledge.models import Audience, Document, DocumentVersion

Value = TypeVar("Value")


class NodeJson(BaseModel, frozen=True):
    id: UUID
    role: str
    title: str
    status: NodeStatus
    depends_on: list[UUID]
    attempts: int = Field(description="Those cut short by a pause or a shutdown do not count.")
    critical: bool
    problem: str = Field(description="Its last failure, or why it was skipped.")


class CitationJson(BaseModel, frozen=True):
    document: str
    document_id: UUID
    version: int
    date: date | None
    standing: Document.Standing | None
    purged: bool = Field(description="If so, its locator, quote and query are gone.")
    locator: str
    quote: str | None = Field(description="The source's exact words. Null for a computed claim.")
    query: str | None = Field(description="What a computed claim was computed with.")


class ClaimJson(BaseModel, frozen=True):
    id: UUID
    node: UUID
    text: str
    kind: ClaimKind
    verdict: Verdict
    reason: str = Field(description="Why it got its verdict.")
    method: str = Field(description="What gave the verdict. `person` is a reviewer's override.")
    in_report: bool
    citations: list[CitationJson]
    premises: list[UUID] = Field(description="The claims that an inferred claim rests on.")
    origin: UUID | None = Field(description="The claim of an earlier task that a follow-up reuses.")


class ReportJson(BaseModel, frozen=True):
    markdown: str
    version: int
    standing: Standing = Field(description="A draft needs a person's approval, and has none.")
    approved_by: str | None


class UnreadJson(BaseModel, frozen=True):
    document: str
    reason: str


class UsageJson(BaseModel, frozen=True):
    model_calls: int
    input_tokens: int
    output_tokens: int
    cost: float = Field(description="By the tenant's prices. A call to a model with no price costs 0.")
    seconds: float = Field(description="Inside model and tool calls, added up over parallel nodes.")


class LimitsJson(BaseModel, frozen=True):
    """Null is no cap."""

    max_tokens: int | None
    max_cost: float | None
    max_seconds: int | None


class EstimateJson(BaseModel, frozen=True):
    model_calls: int
    tokens: int
    verification_tokens: int = Field(description="Included in `tokens`.")
    cost: float | None = Field(description="Null if the model has no price.")
    seconds: int


class TaskSummaryJson(BaseModel, frozen=True):
    """What a task's own row holds."""

    id: UUID
    goal: str
    status: TaskStatus
    problem: str = Field(description="Why it is paused, or why it failed.")
    pause_reason: PauseReason | None
    sharing: Audience = Field(description="Who may see it. Whom it is written for is in `brief`.")
    review: TaskGraph.Review
    engine: TaskGraph.Engine
    language: str
    playbook: str
    brief: Brief = Field(description="Whom the report is for, its length, tone, date and assumptions.")
    conversation: UUID
    follows: UUID | None = Field(description="The task that this one is a follow-up to.")
    created_at: datetime
    finished_at: datetime | None
    usage: UsageJson
    limits: LimitsJson
    estimate: EstimateJson | None = Field(
        description="As made before the start. Null on the extractive engine."
    )


class TaskJson(TaskSummaryJson, frozen=True):
    unserved: str = Field(description="Why no running worker will take it. Empty if one will.")
    collections: list[UUID] = Field(description="The Library's collections that it draws on.")
    nodes: list[NodeJson]
    claims: list[ClaimJson]
    report: ReportJson | None = Field(description="Null until there is a draft.")
    unread: list[UnreadJson]


def summary_json(task: TaskGraph) -> TaskSummaryJson:
    return TaskSummaryJson(
        id=task.pk,
        goal=task.goal,
        status=TaskStatus(task.status),
        problem=task.problem,
        pause_reason=PauseReason(task.pause_reason) if task.pause_reason else None,
        sharing=Audience(task.audience),
        review=TaskGraph.Review(task.review),
        engine=TaskGraph.Engine(task.engine),
        language=task.language,
        playbook=task.playbook,
        brief=Brief.model_validate(task.brief),
        conversation=task.conversation_id,
        follows=task.follows_id,
        created_at=task.created_at,
        finished_at=task.finished_at,
        usage=UsageJson.model_validate(task, from_attributes=True),
        limits=LimitsJson.model_validate(task, from_attributes=True),
        estimate=task.estimate,
    )


def task_json(task: TaskGraph, *, report: Report | None = None) -> TaskJson:
    """The number of queries does not grow with the task."""
    # Read from the end of the chain backwards, so that nothing names a row that a running task added later.
    report = report or task.latest_report()
    claims = _claims(task, report)
    unread = task.sources.filter(version__status=DocumentVersion.Status.UNREAD).order_by("pk")
    return TaskJson(
        **dict(summary_json(task)),
        unserved=why_unserved(task),
        collections=sorted(task.collections.values_list("pk", flat=True)),
        nodes=_nodes(task),
        claims=claims,
        report=_report(report) if report else None,
        unread=[
            UnreadJson(document=name, reason=problem)
            for name, problem in unread.values_list("version__document__name", "version__problem")
        ],
    )


def _report(report: Report) -> ReportJson:
    approval = approval_of(report)
    return ReportJson(
        markdown=to_markdown(outgoing_layout(report)),
        version=report.version,
        standing="approved" if approval else standing_of(report),
        approved_by=approval.email if approval else None,
    )


def _nodes(task: TaskGraph) -> list[NodeJson]:
    counted = Count("attempts", filter=~Q(attempts__ending=Attempt.Ending.SUSPENDED))
    nodes = list(task.nodes.annotate(attempt_count=counted).order_by("position"))
    sources = _group(task.edges.order_by("source__position").values_list("target", "source"))
    return [
        NodeJson(
            id=node.pk,
            role=node.role,
            title=node.title,
            status=NodeStatus(node.status),
            depends_on=sources[node.pk],
            attempts=node.attempt_count,
            critical=node.critical,
            problem=node.problem,
        )
        for node in nodes
    ]


def _claims(task: TaskGraph, report: Report | None) -> list[ClaimJson]:
    """The claims that stand, and any older ones that the report or another claim still rests on."""
    sentences = Sentence.objects.filter(section__report=report) if report else Sentence.objects.none()
    in_report = set(sentences.values_list("claims", flat=True))
    claims = list(task.claims.order_by("node__position", "attempt__fence", "position"))
    premises = _group(task.claims.filter(premises__isnull=False).values_list("pk", "premises"))
    citations = _citations(task)
    shown = in_report | {claim.pk for claim in claims if claim.current}
    for claim in reversed(claims):
        if claim.pk in shown:
            shown.update(premises[claim.pk])
    return [
        ClaimJson(
            id=claim.pk,
            node=claim.node_id,
            text=claim.text,
            kind=ClaimKind(claim.kind),
            verdict=Verdict(claim.verdict),
            reason=claim.reason,
            method=claim.method,
            in_report=claim.pk in in_report,
            citations=citations[claim.pk],
            premises=sorted(premises[claim.pk]),
            origin=claim.origin_id,
        )
        for claim in claims
        if claim.pk in shown
    ]


def _citations(task: TaskGraph) -> dict[UUID, list[CitationJson]]:
    citations = Citation.objects.filter(claim__task=task).select_related("version__document").defer("result")
    return _group((citation.claim_id, _citation(citation)) for citation in citations)


def _citation(citation: Citation) -> CitationJson:
    document = citation.version.document
    return CitationJson(
        document=document.name,
        document_id=document.pk,
        version=citation.version.number,
        date=document.date,
        standing=Document.Standing(document.standing) if document.standing else None,
        purged=document.purged_at is not None,
        locator=citation.locator,
        quote=citation.quote or None,
        query=citation.query or None,
    )


def _group(pairs: Iterable[tuple[UUID, Value]]) -> dict[UUID, list[Value]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups
