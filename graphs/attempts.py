"""One attempt, from a claimed node to its commit, or to the handling of its failure."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from django.db import InterfaceError, OperationalError

from agents.failures import Conflict, Failure, Interrupted, Suspended
from agents.protocol import Assignment, Outcome
from agfs import spaces
from agfs.disk import NO_ROOM, DiskFull
from graphs import recovery
from graphs.assignments import fingerprint, send_assignment, write_assignment
from graphs.changes import Change
from graphs.claims import ledger
from graphs.claims.inspection import Inspection, inspect
from graphs.delivery import deliver
from graphs.files.outputs import manifest_of, stage_outputs
from graphs.intake import read_sources
from graphs.journal import FencedJournal
from graphs.leases import Lease, end_attempt
from graphs.localising.counts import counted
from graphs.models import Attempt, TaskNode
from graphs.outside_calls import hold_if_unknown
from graphs.pauses import suspend
from graphs.repair.carry_over import carry_over
from graphs.reports.standing import standing_report
from graphs.review.approvals import approval_for, must_wait, output_digest
from graphs.scheduler import release
from graphs.states import NodeStatus
from graphs.streams.inflow import Inflow
from graphs.streams.outflow import Outflow

logger = logging.getLogger(__name__)

Onward = Callable[[Change], Lease | None]


def run_attempt(lease: Lease, *, then: Onward = lambda change: None) -> Lease | None:
    """`then` may claim the worker's next node in the transaction that commits this one; that is returned.

    If the database fails, this raises and the lease runs out; the sweeper then hands the node on.
    """
    try:
        try:
            return _attempt(lease, then)
        except Failure as failure:
            recovery.fail(lease, failure)
        except (Suspended, DiskFull) as cause:
            suspend(lease, cause)
        except (Interrupted, OperationalError, InterfaceError):
            raise
        except Exception as error:
            if isinstance(error, OSError) and error.errno in NO_ROOM:
                suspend(lease, DiskFull())
                return None
            logger.exception("An attempt failed unexpectedly.")
            recovery.fail(
                lease, Failure(f"An internal error occurred ({type(error).__name__}); the log has it.")
            )
    except Interrupted:
        recovery.hand_back(lease)
    return None


def _attempt(lease: Lease, then: Onward) -> Lease | None:
    """Write the assignment; send it and inspect the outcome, outside any transaction; deliver and commit."""
    hold_if_unknown(lease)
    journal, inflow = FencedJournal(lease), Inflow(lease)
    if not inflow.is_last:
        return _take_batch(lease, inflow, journal, then)
    template = read_sources(lease, journal) if lease.node.role == TaskNode.Role.PLANNER else []
    carried, standing = carry_over(lease), standing_report(lease)
    assignment = standing.brief(carried.brief(write_assignment(lease, template=template)))
    assignment = inflow.brief(assignment)
    outflow = Outflow(lease, assignment, journal)
    with _deadline(lease, assignment):
        if carried.enough:
            outcome = carried.outcome(assignment)
        else:
            outcome = send_assignment(lease, assignment, journal, outflow.hand_over)
        if outcome.work.claims or outcome.work.draft:
            with lease.fenced() as (change, node):
                _receive(change, node, lease, outcome, to_verify=True)
        inspection = inspect(
            lease, assignment, outcome, journal, carried=carried, standing=standing, judged=outflow.judged
        )
    findings = ledger.as_findings(lease.task, lease.node, inspection.claims, inspection.handed, carried.start)
    outcome = outcome.model_copy(update={"work": inspection.work})
    files = stage_outputs(lease, outcome, [*carried.findings, *findings], kept=carried.files)
    with lease.fenced() as (change, node):
        # With nothing to verify, the outcome is received and committed in one transaction.
        if node.status == NodeStatus.RUNNING:
            _receive(change, node, lease, outcome, to_verify=False)
        if (added := deliver(change, node, lease, inspection)) is not None:
            inflow.close()
            outflow.close(change, findings)
            _commit(change, node, lease, inspection, [*files, *added])
        return then(change)


def _take_batch(lease: Lease, inflow: Inflow, journal: FencedJournal, then: Onward) -> Lease | None:
    assignment = write_assignment(lease)
    with _deadline(lease, assignment):
        inflow.take(assignment, journal)
    with lease.fenced() as (change, node):
        inflow.wait(change, node)
        return then(change)


def _deadline(lease: Lease, assignment: Assignment) -> AbstractContextManager[None]:
    return lease.within(assignment.profile.timeout, f"The profile {assignment.profile.name}")


def _receive(change: Change, node: TaskNode, lease: Lease, outcome: Outcome, *, to_verify: bool) -> None:
    if (outcome.assignment_id, outcome.fingerprint) != (
        lease.attempt.pk,
        fingerprint(change.task, node, lease.sources),
    ):
        raise Conflict("The node's inputs changed while it was at work.")
    summary = f"{counted(len(outcome.work.claims), 'claim')}, {counted(len(outcome.files), 'file')}"
    agent = lease.profile.name
    if to_verify:
        change.move_node(node, NodeStatus.VERIFYING, event="worker_output", summary=summary, agent=agent)
    else:
        change.record("worker_output", summary, node=node, agent=agent)


def _commit(
    change: Change, node: TaskNode, lease: Lease, inspection: Inspection, files: Sequence[spaces.Staged]
) -> None:
    assert lease.node.checkpoint
    try:
        revision = spaces.commit(base=lease.node.checkpoint, author=node.key, files=files)
    except spaces.FileConflict as conflict:
        raise Conflict(str(conflict)) from None
    except spaces.OverQuota as refusal:
        raise Failure(str(refusal)) from None
    verdicts = Counter(checked.ruling.verdict for checked in inspection.claims)
    end_attempt(change, node, Attempt.Ending.COMMITTED)
    if not inspection.work.annotated:  # the faults of someone else's draft are not the profile's
        recovery.score(change, node, lease.profile, passed=2 * verdicts["verified"] >= verdicts.total())
    change.move_node(
        node,
        _next_status(change, node, manifest_of(files)),
        event="verification_pass",
        summary=", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()),
        agent="verifier",
        data={"attempt": lease.attempt.pk, "revision": revision},
        output_manifest=manifest_of(files),
        problem="",
    )
    if node.status == NodeStatus.AWAITING_REVIEW:
        change.record("review_requested", node.title, node=node)
    else:
        release(change, after=node)


def _next_status(change: Change, node: TaskNode, manifest: list[dict[str, str]]) -> NodeStatus:
    """A redo that gives what a person has already approved does not wait again."""
    if not must_wait(change.task, node):
        return NodeStatus.COMPLETED
    if approval := approval_for(node, output_digest(manifest)):
        change.record("approval_stands", node.title, node=node, data={"approval": approval.pk})
        return NodeStatus.COMPLETED
    return NodeStatus.AWAITING_REVIEW
