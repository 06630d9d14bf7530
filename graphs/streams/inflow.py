"""The Reasoner's end of a stream: one assignment for each batch, and a last one that merges them."""

from collections.abc import Iterator, Sequence
from uuid import UUID

from django.db.models import QuerySet

from agents.desk import FINDINGS
from agents.failures import Failure
from agents.protocol import Assignment, DraftClaim
from graphs.assignments import send_assignment
from graphs.changes import Change
from graphs.claims import ledger
from graphs.journal import FencedJournal
from graphs.leases import Lease, end_attempt
from graphs.localising.counts import counted
from graphs.models import Attempt, Batch, TaskNode
from graphs.scheduler import release
from graphs.states import NODE_DONE, NodeStatus
from graphs.streams.edges import may_stream, untaken
from tenants import sql


class Inflow:
    def __init__(self, lease: Lease) -> None:
        self._lease = lease
        self._streams = lease.node.role == TaskNode.Role.REASONER and may_stream(lease.task)
        self._taken: list[Batch] = []
        self._batch: Batch | None = None
        self._drafts: Sequence[DraftClaim] = ()
        self._problem = ""
        self.is_last = True  # whether this attempt gives the node's outcome
        if self._streams:
            self._taken, waiting = list(_taken(lease.node.pk)), list(_waiting(lease.node.pk))
            settled = all(source.status in NODE_DONE for source in lease.upstream)
            opened = self._taken or any(batch.early for batch in waiting)
            self._batch = waiting[0] if waiting and opened else None
            self.is_last = settled and not self._batch

    def take(self, assignment: Assignment, journal: FencedJournal) -> None:
        """The last assignment is handed every claim anyway, so a batch that fails costs the node nothing."""
        if not self._batch:
            return
        # Without what depends on the moment, so that the steps can be replayed.
        alone = {"batch": FINDINGS.validate_python(self._batch.findings), "inputs": (), "missing": ()}
        try:
            outcome = send_assignment(self._lease, assignment.model_copy(update=alone), journal)
            self._drafts = outcome.work.claims
        except Failure as failure:
            journal.check()
            self._problem = str(failure)

    def wait(self, change: Change, node: TaskNode) -> None:
        """End an attempt that was not the last. The node is ready again at once if it has more to take."""
        if batch := self._batch:
            drafts = [draft.model_dump(mode="json") for draft in self._drafts]
            Batch.objects.filter(pk=batch.pk).update(taken=True, drafts=drafts)
            change.record(
                "batch_taken",
                f"{counted(len(batch.findings), 'claim')} gave {counted(len(drafts), 'draft')}",
                node=node,
                agent=self._lease.profile.name,
                data={"batch": batch.pk, "attempt": self._lease.attempt.pk},
            )
        ending = Attempt.Ending.FAILED if self._problem else Attempt.Ending.COMMITTED
        end_attempt(change, node, ending if batch else Attempt.Ending.SUSPENDED, self._problem)
        change.move_node(node, NodeStatus.PENDING)
        release(change)

    def brief(self, assignment: Assignment) -> Assignment:
        """The last assignment gets the drafts whose premises stand, under the ledger's ids."""
        drafts = {draft.text: draft for draft in self._standing_drafts()} if self._taken else {}
        return assignment.model_copy(update={"drafts": tuple(drafts.values())})

    def close(self) -> None:
        if self._streams:
            Batch.objects.filter(edge__target=self._lease.node).delete()

    def _standing_drafts(self) -> Iterator[DraftClaim]:
        refs = ledger.refs_by_words(self._lease.upstream, task=self._lease.task)
        for batch in self._taken:
            now = {f.id: refs.get((f.node, f.text)) for f in FINDINGS.validate_python(batch.findings)}
            for draft in map(DraftClaim.model_validate, batch.drafts):
                premises = tuple(now.get(ref) for ref in draft.premises)
                if premises and all(premises):
                    yield draft.model_copy(update={"premises": premises})


@sql.prepared
def _taken(node_id: UUID) -> QuerySet[Batch]:
    return Batch.objects.filter(edge__target=node_id, taken=True).order_by("edge__source__position", "pk")


@sql.prepared
def _waiting(node_id: UUID) -> QuerySet[Batch]:
    return untaken().filter(edge__target=node_id).order_by("pk")
