"""The Researcher's end of a stream: verify each batch as it comes, and hand it over."""

from collections.abc import Sequence
from functools import cached_property

from agents.desk import FINDINGS
from agents.protocol import Assignment, DraftClaim, Finding
from agents.verifier import Checked
from graphs.changes import Change
from graphs.claims import ledger
from graphs.claims.gate import Gate
from graphs.claims.screening import screen
from graphs.digests import digest_of
from graphs.journal import FencedJournal
from graphs.leases import Lease
from graphs.localising.counts import counted
from graphs.models import Batch, TaskEdge, TaskNode
from graphs.review.overrides import with_peoples_decisions
from graphs.states import NODE_LEASED, NODE_WAITING, NodeStatus
from graphs.streams.edges import flowing, may_stream, wake_for_batches


class Outflow:
    def __init__(self, lease: Lease, assignment: Assignment, journal: FencedJournal) -> None:
        self._lease, self._assignment, self._journal = lease, assignment, journal
        self._digests: list[str] = []
        self._handed_over: set[str] = set()
        self.judged: dict[DraftClaim, Checked] = {}  # the gate need not ask about these again

    def hand_over(self, claims: Sequence[DraftClaim]) -> None:
        lease = self._lease
        if not (claims and self._edges):
            return
        gate, start = self._gate, len(self.judged)
        fresh = [claim for claim in screen(claims, gate.handed).claims if claim not in self.judged]
        checked = gate.check(fresh)
        self.judged.update(zip(fresh, checked, strict=True))
        decided = with_peoples_decisions(lease.task, checked)
        findings = ledger.as_findings(lease.task, lease.node, decided, gate.handed, start)
        with lease.fenced() as (change, _node):
            self._store(change, findings, early=True)
            wake_for_batches(change)

    def close(self, change: Change, findings: Sequence[Finding]) -> None:
        """In the commit: the rest is the last batch, and what only an earlier attempt found is void."""
        if edges := self._edges:
            self._store(change, findings, early=False)
            Batch.objects.filter(edge__in=edges).exclude(digest__in=self._digests).delete()

    def _store(self, change: Change, findings: Sequence[Finding], *, early: bool) -> None:
        new = tuple(f for f in findings if f.verdict == "verified" and f.text not in self._handed_over)
        if not new:
            return
        content = FINDINGS.dump_python(new, mode="json")
        self._digests.append(digest := digest_of(content))
        self._handed_over.update(finding.text for finding in new)
        for edge in self._edges:
            batch, created = edge.batches.get_or_create(
                digest=digest, defaults={"early": early, "findings": content}
            )
            if created and (early or len(self._digests) > 1):
                change.record(
                    "batch_handed_over",
                    f"{counted(len(new), 'verified claim')} to {edge.target.key}",
                    node=self._lease.node,
                    agent=self._lease.profile.name,
                    data={"batch": batch.pk, "to": edge.target_id},
                )

    @cached_property
    def _edges(self) -> list[TaskEdge]:
        """A node under repair keeps its earlier work, for which it needs to see all its inputs at once."""
        node = self._lease.node
        if node.role != TaskNode.Role.RESEARCHER or node.earlier or not may_stream(self._lease.task):
            return []
        unfinished = (*NODE_WAITING, NodeStatus.READY, *NODE_LEASED)
        edges = TaskEdge.objects.filter(flowing(), source=node, target__status__in=unfinished)
        return [edge for edge in edges.select_related("target").order_by("pk") if not edge.target.earlier]

    @cached_property
    def _gate(self) -> Gate:
        return Gate(self._lease, self._assignment, self._journal)
