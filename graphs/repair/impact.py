"""What rejecting claims or nodes would affect, worked out from the stored lineage before anything changes."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from agents.tools.files import CLAIMS_FILE
from graphs.dag import reachable_from
from graphs.models import Claim, Section, Sentence, TaskEdge, TaskGraph, TaskNode
from graphs.repair.updates import needed_to_redo
from graphs.states import NODE_WAITING, NodeStatus

# Their outputs are committed, so they have something to keep or to lose.
DELIVERED = (NodeStatus.COMPLETED, NodeStatus.AWAITING_REVIEW)


@dataclass(frozen=True)
class Impact:
    nodes: list[TaskNode]  # that run again; each keeps those of its claims that are not listed here
    claims: list[Claim]
    files: list[str]
    sections: list[Section]  # of the newest report, to be written again
    sentences: list[Sentence]
    newer: list[str]  # the documents whose newer versions a redo would take in

    def ids(self) -> dict[str, object]:
        """For an event."""
        return {
            "nodes": [node.pk for node in self.nodes],
            "claims": [claim.pk for claim in self.claims],
            "sections": [section.pk for section in self.sections],
            "files": len(self.files),
        }


def impact_of(
    task: TaskGraph, *, nodes: Iterable[TaskNode] = (), claims: Iterable[Claim] = (), stale: bool = False
) -> Impact:
    """If the claims are `stale`, and not rejected, the nodes that made them run again too."""
    targets, rejected = {node.pk for node in nodes}, list(claims)
    current = list(Claim.objects.filter(task=task, current=True).order_by("node__position", "position"))
    # A rejection is of the statement, which parallel nodes may each have made.
    texts = set() if stale else {claim.text for claim in rejected}
    direct = {claim.pk for claim in current if claim.node_id in targets or claim.text in texts}
    direct |= {claim.pk for claim in rejected if stale}
    inferred = resting_on(task, direct)
    lost = [claim for claim in current if claim.pk in direct or claim.pk in inferred]
    graph = list(TaskNode.objects.filter(task=task))
    holders = targets | {claim.node_id for claim in lost if stale or claim.pk in inferred}
    again = to_redo(task, graph, holders=holders, after=lost)
    files = [file["path"] for node in again for file in node.output_manifest]
    files += [f"{node.folder}/{CLAIMS_FILE}" for node in graph if any(c.node_id == node.pk for c in lost)]
    report = task.latest_report()
    citing = Sentence.objects.filter(section__report=report, claims__in=lost).distinct()
    sections = Section.objects.filter(report=report)
    if not any(node.pk in targets and node.role == TaskNode.Role.SYNTHESIZER for node in graph):
        sections = sections.filter(pk__in=citing.values("section"))
    sentences = citing.order_by("section__position", "position")
    updates = needed_to_redo(task, [node for node in graph if node.pk in targets])
    newer = [update.version.document.name for update in updates]
    return Impact(again, lost, sorted(set(files)), list(sections), list(sentences), newer)


def resting_on(task: TaskGraph, claims: set[UUID]) -> set[UUID]:
    """The current claims that were inferred from these, at any remove."""
    links = Claim.premises.through.objects.filter(from_claim__task=task, from_claim__current=True)
    return reachable_from(claims, links.values_list("to_claim", "from_claim"))


def to_redo(
    task: TaskGraph, graph: list[TaskNode], *, holders: set[UUID], after: Iterable[Claim]
) -> list[TaskNode]:
    """The `holders`, the writer, whoever is still at work on the claims `after`, and all that follow those.

    A node that was only shown a claim, and rested nothing on it, is left alone.
    """
    edges = list(TaskEdge.objects.filter(task=task).values_list("source", "target"))
    shown = reachable_from({claim.node_id for claim in after}, edges)
    first = holders | {
        node.pk
        for node in graph
        if node.pk in shown
        and (node.role == TaskNode.Role.SYNTHESIZER or node.status not in (*DELIVERED, NodeStatus.SKIPPED))
    }
    again = first | reachable_from(first, edges)
    return [node for node in graph if node.pk in again and node.status not in NODE_WAITING]
