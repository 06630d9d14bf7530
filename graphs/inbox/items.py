"""One list of all that waits for a member: outputs, reports, claims in arbitration and calls for help."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from django.db import models
from django.db.models import Count, Max, OuterRef, Subquery
from django.utils.translation import gettext_lazy as _

from graphs.dag import reachable
from graphs.inbox.help import open_requests
from graphs.models import (
    Approval,
    Assignee,
    Citation,
    Claim,
    HelpRequest,
    TaskEdge,
    TaskGraph,
    TaskNode,
    Verdict,
)
from graphs.models.claims import CONTESTED, Method
from graphs.outside_calls import APPROVAL, UNKNOWN
from graphs.review.arbitration import waiting_claims, waiting_nodes
from graphs.review.choices import can_decide
from graphs.states import NODE_DONE, NodeStatus, PauseReason
from tenants.models import Member


class Kind(models.TextChoices):
    REPORT = "report", _("Reports")
    NODE = "node", _("Outputs")
    CLAIM = "claim", _("Claims")
    HELP = "help", _("Calls for help")


class Cause(models.TextChoices):
    """Why an item is in the Inbox."""

    REPORT = "report", _("The report needs approval")
    EACH = "each", _("Each node of the task is reviewed")
    CHOSEN = "chosen", _("The node was chosen for review")
    REDONE = "redone", _("Redone after a rejection")
    LAPSED = "lapsed", _("Changed since it was approved")
    CONTRADICTED = "contradicted", _("The judge found it contradicted")
    EXACT = "exact", _("It failed an exact check")
    UNJUDGED = "unjudged", _("The verifier could not judge it")
    FAILURE = "failure", _("A node has failed")
    BUDGET = "budget", _("A budget is used up")
    MODEL = "model", _("The model needs attention")
    CALL = "call", _("A tool call needs a decision")


_HELP_CAUSES: dict[str, Cause] = {
    PauseReason.BUDGET: Cause.BUDGET,
    PauseReason.MONTH_BUDGET: Cause.BUDGET,
    PauseReason.MODEL: Cause.MODEL,
    APPROVAL: Cause.CALL,
    UNKNOWN: Cause.CALL,
}


@dataclass(frozen=True, kw_only=True)
class Item:
    subject: TaskNode | Claim | HelpRequest
    kind: Kind
    cause: Cause
    task: TaskGraph
    title: str
    since: datetime
    effect: float  # the share of the report that it bears on, from 0 to 1
    blocked: tuple[TaskNode, ...] = ()
    source: str = ""  # the document that it cites most
    alert: bool = False
    assignee: Member | None = None

    @property
    def id(self) -> UUID:
        return self.subject.pk

    @property
    def blocks_report(self) -> bool:
        return self.kind != Kind.CLAIM


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """A filter. An empty value lets everything through."""

    kind: str = ""
    cause: str = ""
    source: str = ""
    task: UUID | None = None
    assigned: str = ""  # "me" or "nobody"
    q: str = ""

    def admits(self, item: Item, member: Member) -> bool:
        holder = "nobody" if item.assignee is None else "me" if item.assignee.pk == member.pk else "other"
        words = f"{item.title} {item.task.title} {item.source}".casefold()
        return (
            self.kind in ("", item.kind)
            and self.cause in ("", item.cause)
            and self.source in ("", item.source)
            and self.task in (None, item.task.pk)
            and self.assigned in ("", holder)
            and all(word in words for word in self.q.casefold().split())
        )


def count_items(member: Member) -> int:
    """Usually nothing waits, and that is much quicker to learn than which tasks the member may see."""
    count = open_requests(member).count() if HelpRequest.objects.filter(closed_at=None).exists() else 0
    if can_decide(member) and TaskNode.objects.filter(status=NodeStatus.AWAITING_REVIEW).exists():
        count += waiting_nodes(member).count()
    if can_decide(member) and Claim.objects.filter(CONTESTED).exists():
        count += waiting_claims(member).count()
    return count


def items_for(member: Member) -> list[Item]:
    """Alerts, then what blocks a report, then claims; each by its effect, then by its age."""
    requests = list(open_requests(member).select_related("node"))
    nodes = list(waiting_nodes(member).annotate(since=Max("attempts__finished_at")))
    cited = Citation.objects.filter(claim=OuterRef("pk")).values("version__document__name")[:1]
    claims = list(waiting_claims(member).annotate(since=Max("attempt__finished_at"), source=Subquery(cited)))
    subjects: list[HelpRequest | TaskNode | Claim] = [*requests, *nodes, *claims]
    graphs = _Graphs({subject.task_id for subject in subjects})
    held = Assignee.objects.filter(task__in=graphs.tasks, member__user__is_active=True)
    assignees = {row.item: row.member for row in held.select_related("member__user")}
    items = [*_help(requests, graphs), *_outputs(nodes, graphs), *_claims(claims, graphs)]
    items.sort(key=lambda item: (not item.alert, not item.blocks_report, -item.effect, item.since))
    return [replace(item, assignee=assignees.get(item.id)) for item in items]


def why_held(task: TaskGraph, node: TaskNode, last_outcome: str | None) -> Cause:
    if last_outcome:
        return Cause.REDONE if last_outcome == Approval.Outcome.REJECTED else Cause.LAPSED
    if node.role == TaskNode.Role.SYNTHESIZER:
        return Cause.REPORT
    return Cause.EACH if task.review == TaskGraph.Review.EACH else Cause.CHOSEN


class _Graphs:
    """The tasks' graphs, in three queries however many there are."""

    def __init__(self, task_ids: set[UUID]) -> None:
        self.tasks = TaskGraph.objects.select_related("creator").in_bulk(task_ids)
        self._nodes: dict[UUID, dict[UUID, TaskNode]] = defaultdict(dict)
        self._arrows: dict[UUID, list[tuple[UUID, UUID]]] = defaultdict(list)
        self._shares: dict[UUID, float] = {}
        for node in TaskNode.objects.filter(task__in=task_ids).only("task", "key", "role", "title", "status"):
            self._nodes[node.task_id][node.pk] = node
        edges = TaskEdge.objects.filter(task__in=task_ids)
        for task_id, source, target in edges.values_list("task", "source", "target"):
            self._arrows[task_id].append((source, target))

    def blocked(self, task_id: UUID, node_id: UUID | None) -> tuple[TaskNode, ...]:
        """The unfinished nodes after this one; with none, in the whole task."""
        nodes = self._after(task_id, node_id) if node_id else self._nodes[task_id].values()
        return tuple(node for node in nodes if node.status not in NODE_DONE)

    def share(self, task_id: UUID, node_id: UUID | None) -> float:
        """Of the outline's sections, those that draw on this node or on one after it."""
        if node_id and node_id not in self._shares:
            keys = {node.key for node in (self._nodes[task_id][node_id], *self._after(task_id, node_id))}
            drawn = [set(part["subtasks"]) for part in self.tasks[task_id].outline if part.get("subtasks")]
            # A node that no section names, such as the Reviewer, bears on them all.
            fed = sum(not keys.isdisjoint(subtasks) for subtasks in drawn)
            self._shares[node_id] = fed / len(drawn) if fed else 1
        return self._shares[node_id] if node_id else 1

    def _after(self, task_id: UUID, node_id: UUID) -> list[TaskNode]:
        after = reachable(node_id, self._arrows[task_id])
        return [node for node in self._nodes[task_id].values() if node.pk in after]


def _help(requests: Iterable[HelpRequest], graphs: _Graphs) -> Iterator[Item]:
    for request in requests:
        request.task = graphs.tasks[request.task_id]
        yield Item(
            subject=request,
            kind=Kind.HELP,
            cause=_HELP_CAUSES.get(request.kind, Cause.FAILURE),
            task=request.task,
            title=request.node.title if request.node else request.problem,
            since=request.created_at,
            effect=graphs.share(request.task_id, request.node_id),
            blocked=graphs.blocked(request.task_id, request.node_id),
            alert=request.alerted_at is not None,
        )


def _outputs(nodes: Sequence[TaskNode], graphs: _Graphs) -> Iterator[Item]:
    last = dict(Approval.objects.filter(node__in=nodes).values_list("node", "outcome"))
    citations = Citation.objects.filter(claim__node__in=nodes, claim__current=True)
    counted = citations.values_list("claim__node", "version__document__name").annotate(n=Count("*"))
    sources = {node: name for node, name, _n in counted.order_by("n", "version__document__name")}
    written = TaskGraph.objects.filter(nodes__in=nodes).annotate(at=Max("reports__created_at"))
    written_at = dict(written.values_list("pk", "at"))
    for node in nodes:
        task, report = graphs.tasks[node.task_id], node.role == TaskNode.Role.SYNTHESIZER
        yield Item(
            subject=node,
            kind=Kind.REPORT if report else Kind.NODE,
            cause=why_held(task, node, last.get(node.pk)),
            task=task,
            title=task.title if report else node.title,
            since=(written_at[task.pk] if report else vars(node)["since"]) or task.created_at,
            effect=graphs.share(task.pk, node.pk),
            blocked=graphs.blocked(task.pk, node.pk),
            source=sources.get(node.pk, ""),
        )


def _claims(claims: Sequence[Claim], graphs: _Graphs) -> Iterator[Item]:
    """A claim matters more the less else its node has verified. With no true citation it changes nothing."""
    verified = Claim.objects.filter(task__in=graphs.tasks, current=True, verdict=Verdict.VERIFIED)
    beside = dict(verified.values_list("node").annotate(n=Count("*")) if claims else ())
    for claim in claims:
        task, source = graphs.tasks[claim.task_id], vars(claim)["source"] or ""
        rejection = Cause.EXACT if claim.method == Method.EXACT else Cause.CONTRADICTED
        yield Item(
            subject=claim,
            kind=Kind.CLAIM,
            cause=Cause.UNJUDGED if claim.verdict == Verdict.PENDING else rejection,
            task=task,
            title=claim.text,
            since=vars(claim)["since"] or task.created_at,
            effect=graphs.share(task.pk, claim.node_id) / (1 + beside.get(claim.node_id, 0)) if source else 0,
            source=source,
        )
