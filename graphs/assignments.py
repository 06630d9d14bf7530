"""Write a claimed node's assignment, with the token that bounds it, and send it to its agent."""

import time
from collections.abc import Collection, Iterable, Sequence
from typing import cast
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from agents.desk import HandOver
from agents.policies import rules_in
from agents.profiles import terms_of
from agents.protocol import Assignment, Engine, Heading, Outcome
from agents.runner import run_assignment
from agents.sandbox.bounds import UNBOUNDED
from agents.sandbox.layers import intersect
from agents.sandbox.tokens import Grant, sign
from agents.skills.library import skill_terms, skills_offered
from agents.versions import decode, encode
from graphs.dag import reachable
from graphs.digests import digest_of
from graphs.journal import FencedJournal
from graphs.leases import Lease
from graphs.limits.permits import closed_to_creator, layers_of
from graphs.models import Source, TaskEdge, TaskGraph, TaskNode
from graphs.outside_calls import answers_given
from graphs.plans.context import context_of
from graphs.plans.procedures import passages_of
from graphs.playbooks import playbooks
from graphs.research import pages_read
from graphs.states import NodeStatus
from tenants import sql

# These two look at all that came before them; any other node sees only what it depends on.
CLOSING_ROLES = (TaskNode.Role.REVIEWER, TaskNode.Role.SYNTHESIZER)


def upstream_of(node: TaskNode) -> Iterable[TaskNode]:
    if node.role not in CLOSING_ROLES:
        return _inputs(node.pk)
    ancestors = reachable(node.pk, _arrows_back(node.task_id))
    return [other for other in _nodes(node.task_id) if other.pk in ancestors]


def sources_of(node: TaskNode) -> dict[UUID, str]:
    sources = _sources(node.task_id)
    allowed = node.knowledge_access
    return {version: use for version, use in sources if allowed is None or str(version) in allowed}


def input_manifest(upstream: Sequence[TaskNode]) -> list[dict[str, str]]:
    return [file for node in upstream if node.status == NodeStatus.COMPLETED for file in node.output_manifest]


def fingerprint(task: TaskGraph, node: TaskNode, sources: Collection[UUID]) -> str:
    inputs = [
        task.goal,
        node.title,
        node.intent,
        node.queries,
        node.feedback,
        node.input_manifest,
        list(sources),
    ]
    return digest_of(inputs)


def readable_sources(lease: Lease) -> list[UUID]:
    """All that the node's claims may cite."""
    return [*_documents(lease), *pages_read(lease.task), *answers_given(lease.task)]


def _documents(lease: Lease) -> list[UUID]:
    return [
        version for version, use in lease.sources.items() if use in (Source.Use.SOURCE, Source.Use.POLICY)
    ]


def write_assignment(lease: Lease, *, template: Sequence[Heading] = ()) -> Assignment:
    task, node = lease.task, lease.node
    terms = terms_of(
        lease.profile, engine=cast(Engine, task.engine), choice=task.model, context_share=node.context_share
    )
    uses, closing = set(lease.sources.values()), node.role in CLOSING_ROLES
    uses |= {Source.Use.WEB} if task.web else set()
    offered = [
        book
        for name, book in playbooks().items()
        if task.playbook in ("", name) and book.needs in {None, *uses}
    ]
    policies = passages_of(_used_as(lease, Source.Use.POLICY)) if closing else []
    return Assignment.model_validate(
        {
            "id": lease.attempt.pk,
            "receiver": node.role,
            "sent_at": timezone.now(),
            "node_id": node.pk,
            "node_key": node.key,
            "engine": task.engine,
            "profile": terms,
            "token": sign(grant_for(lease, seconds=terms.timeout)),
            "goal": task.goal,
            "language": task.language,
            "title": node.title,
            "intent": node.intent,
            "queries": node.queries,
            "acceptance": task.acceptance_criteria,
            "feedback": node.feedback,
            "inputs": node.input_manifest,
            "missing": [other.title for other in lease.upstream if other.status == NodeStatus.SKIPPED],
            "fingerprint": lease.attempt.fingerprint,
            "playbooks": offered if node.role == TaskNode.Role.PLANNER else (),
            "skills": node.skills,
            "skill": skill_terms(node.skill) if node.skill else None,
            "skills_offered": skills_offered() if node.role == TaskNode.Role.PLANNER else (),
            "rules": rules_in(passage.text for passage in policies),
            "playbook": task.playbook,
            "web": task.web,
            "templated": Source.Use.TEMPLATE in uses,
            "outline": task.outline if closing else template,
            **context_of(lease),
        }
    )


def send_assignment(
    lease: Lease, assignment: Assignment, journal: FencedJournal, hand_over: HandOver | None = None
) -> Outcome:
    """Both messages travel in the attempt's version of the protocol."""
    message = encode(assignment, lease.attempt.protocol_version)
    return decode(run_assignment(message, journal, hand_over), Outcome)


def _used_as(lease: Lease, wanted: Source.Use) -> tuple[UUID, ...]:
    return tuple(version for version, use in lease.sources.items() if use == wanted)


def grant_for(lease: Lease, *, seconds: float) -> Grant:
    node = lease.node
    assert node.checkpoint
    granted = intersect(layers_of(lease.task, node, lease.profile))
    return Grant(
        tenant_id=node.tenant_id,
        task_id=node.task_id,
        node_id=node.pk,
        attempt_id=lease.attempt.pk,
        fence=lease.attempt.fence,
        expires=time.time() + seconds,
        role=node.role,
        tools=tuple(granted),
        bounds={tool: bounds for tool, bounds in granted.items() if bounds != UNBOUNDED},
        closed=closed_to_creator(lease.task),
        # Researchers add pages side by side. In each other's tokens, those would keep a step from replaying.
        sources=tuple(readable_sources(lease) if node.role in CLOSING_ROLES else _documents(lease)),
        pages=lease.task.pages_id,
        policies=_used_as(lease, Source.Use.POLICY),
        drafts=_used_as(lease, Source.Use.DRAFT),
        space_id=lease.task.space_id,
        revision=node.checkpoint.revision,
        readable=tuple(other.folder for other in lease.upstream if other.status == NodeStatus.COMPLETED),
        approved={file["path"]: file["digest"] for file in node.input_manifest}
        if node.role == TaskNode.Role.SYNTHESIZER
        else None,
        folder=node.folder,
    )


@sql.prepared
def _inputs(node_id: UUID) -> QuerySet[TaskNode]:
    return TaskNode.objects.filter(outgoing__target=node_id)


@sql.prepared
def _nodes(task_id: UUID) -> QuerySet[TaskNode]:
    return TaskNode.objects.filter(task_id=task_id)


@sql.prepared
def _arrows_back(task_id: UUID) -> QuerySet[TaskEdge, tuple[UUID, UUID]]:
    return TaskEdge.objects.filter(task_id=task_id).values_list("target_id", "source_id")


@sql.prepared
def _sources(task_id: UUID) -> QuerySet[Source, tuple[UUID, str]]:
    given = Source.objects.filter(task_id=task_id).exclude(use__in=[Source.Use.WEB, Source.Use.TOOL])
    return given.order_by("pk").values_list("version_id", "use")
