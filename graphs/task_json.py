"""A task as outside programs see it, from the API and from `flownex run --format json`."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import TypeVar
from uuid import UUID

from django.db.models import Count
from pydantic import BaseModel, Field

from graphs.models import Citation, Claim, Report, Sentence, TaskGraph, Verdict
from graphs.reports.layout import lay_out
from graphs.reports.markdown import to_markdown
from graphs.states import NodeStatus, TaskStatus
from knowledge.models import DocumentVersion

Value = TypeVar("Value")


class NodeJson(BaseModel, frozen=True):
    id: UUID
    role: str
    title: str
    status: NodeStatus
    depends_on: list[UUID]
    attempts: int
    critical: bool
    problem: str = Field(description="Its last failure, or why it was skipped.")


class CitationJson(BaseModel, frozen=True):
    document: str
    locator: str
    quote: str | None = Field(description="The source's exact words. Null for a computed claim.")
    query: str | None = Field(description="What a computed claim was computed with.")


class ClaimJson(BaseModel, frozen=True):
    id: UUID
    node: UUID
    text: str
    kind: Claim.Kind
    verdict: Verdict
    reason: str = Field(description="Why it got its verdict.")
    in_report: bool
    citations: list[CitationJson]
    premises: list[UUID] = Field(description="The claims that an inferred claim rests on.")


class ReportJson(BaseModel, frozen=True):
    markdown: str
    version: int


class UnreadJson(BaseModel, frozen=True):
    document: str
    reason: str


class UsageJson(BaseModel, frozen=True):
    model_calls: int
    input_tokens: int
    output_tokens: int


class TaskSummaryJson(BaseModel, frozen=True):
    """What a task's own row holds."""

    id: UUID
    goal: str
    status: TaskStatus
    problem: str = Field(description="Why it is paused, or why it failed.")
    engine: TaskGraph.Engine
    language: str
    playbook: str
    created_at: datetime
    finished_at: datetime | None
    usage: UsageJson


class TaskJson(TaskSummaryJson, frozen=True):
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
        engine=TaskGraph.Engine(task.engine),
        language=task.language,
        playbook=task.playbook,
        created_at=task.created_at,
        finished_at=task.finished_at,
        usage=UsageJson.model_validate(task, from_attributes=True),
    )


def task_json(task: TaskGraph) -> TaskJson:
    """The number of queries does not grow with the task."""
    # Read from the end of the chain backwards, so that nothing names a row that a running task added later.
    report = latest_report(task)
    claims = _claims(task, report)
    unread = task.sources.filter(version__status=DocumentVersion.Status.UNREAD).order_by("pk")
    return TaskJson(
        **dict(summary_json(task)),
        nodes=_nodes(task),
        claims=claims,
        report=ReportJson(markdown=to_markdown(lay_out(report)), version=report.version) if report else None,
        unread=[
            UnreadJson(document=name, reason=problem)
            for name, problem in unread.values_list("version__document__name", "version__problem")
        ],
    )


def latest_report(task: TaskGraph) -> Report | None:
    return task.reports.order_by("-version").first()


def _nodes(task: TaskGraph) -> list[NodeJson]:
    nodes = list(task.nodes.annotate(attempt_count=Count("attempts")).order_by("position"))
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
            kind=Claim.Kind(claim.kind),
            verdict=Verdict(claim.verdict),
            reason=claim.reason,
            in_report=claim.pk in in_report,
            citations=citations[claim.pk],
            premises=sorted(premises[claim.pk]),
        )
        for claim in claims
        if claim.pk in shown
    ]


def _citations(task: TaskGraph) -> dict[UUID, list[CitationJson]]:
    rows = Citation.objects.filter(claim__task=task).values_list(
        "claim", "version__document__name", "locator", "quote", "query"
    )
    return _group(
        (claim, CitationJson(document=name, locator=locator, quote=quote or None, query=query or None))
        for claim, name, locator, quote, query in rows
    )


def _group(pairs: Iterable[tuple[UUID, Value]]) -> dict[UUID, list[Value]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups
