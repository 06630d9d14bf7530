"""The recovery ladder: for each kind of failure, the remedies to try in turn."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from enum import StrEnum
from typing import Any

from django.conf import settings

from agents import breakers
from agents.failures import Failure, FailureKind, Interrupted, Rejected, TimedOut
from agents.models import Profile
from agents.profiles import choose_profile
from agents.protocol import Rework
from graphs.changes import Change
from graphs.claims.ledger import withdraw_claims
from graphs.inbox.help import ask_for_help
from graphs.intake import NothingToRead
from graphs.leases import Lease, end_attempt
from graphs.models import Attempt, Section, Step, TaskNode
from graphs.repair.invalidation import announce, invalidate, keeping_all_but, reject_steps
from graphs.scheduler import release
from graphs.states import NodeStatus


class Remedy(StrEnum):
    RETRY = "retry"
    SWITCH = "switch_profile"
    SHRINK = "less_context"
    ROLL_BACK = "roll_back"
    SKIP = "skip"
    ASK = "ask"


R = Remedy
LAST_RESORTS = (R.SKIP, R.ASK)
DEFAULT_POLICY: dict[FailureKind, tuple[Remedy, ...]] = {
    FailureKind.TIMEOUT: (R.RETRY, R.SHRINK, R.SWITCH, *LAST_RESORTS),
    FailureKind.TOOL: (R.RETRY, R.SWITCH, *LAST_RESORTS),
    FailureKind.EVIDENCE: (R.RETRY, R.SWITCH, *LAST_RESORTS),
    FailureKind.CONFLICT: (R.ROLL_BACK, R.RETRY, *LAST_RESORTS),
    FailureKind.REJECTION: (R.ROLL_BACK, R.SWITCH, R.ROLL_BACK, R.ROLL_BACK, *LAST_RESORTS),
    FailureKind.MERGE: (R.RETRY, R.SHRINK, R.SWITCH, *LAST_RESORTS),
    FailureKind.LOOP: (R.ASK,),
}
# These are faults of the answer, so the agent is told of them.
TOLD = (FailureKind.EVIDENCE, FailureKind.REJECTION, FailureKind.MERGE)
CRASH = "crash"
MOST_CRASHES = 5
LONGEST_BACKOFF = 60


def fail(lease: Lease, failure: Failure) -> None:
    with lease.fenced() as (change, node):
        recover(change, node, failure)


def recover(change: Change, node: TaskNode, failure: Failure) -> None:
    """End the node's attempt, and apply the next remedy of its ladder that can apply."""
    _climb(change, node, failure)
    release(change)


def _climb(change: Change, node: TaskNode, failure: Failure) -> None:
    kind, problem = failure.kind, str(failure)
    end_attempt(change, node, Attempt.Ending.FAILED, problem)
    change.record("node_failure", kind if kind in TOLD else problem, node=node, data={"kind": kind})
    withdraw_claims(change, node)
    if not isinstance(failure, TimedOut) and kind != FailureKind.CONFLICT:
        reject_steps(node)
    profile = _last_profile(change, node)
    if kind != FailureKind.CONFLICT and not isinstance(failure, NothingToRead):
        score(change, node, profile, passed=False)
    ladder = [] if isinstance(failure, NothingToRead) else node.failure_policy.get(kind, DEFAULT_POLICY[kind])
    rungs = list(enumerate(map(Remedy, ladder), start=1))[node.failures.get(kind, 0) :]
    rung, remedy = next((pair for pair in rungs if _applies(pair[1], node, profile, kind)), (0, None))
    fields: dict[str, Any] = {"problem": problem, "failures": node.failures | {kind: rung or len(ladder)}}
    if kind in TOLD:
        fields["feedback"] = [*node.feedback, problem]
    if kind == FailureKind.REJECTION:
        fields["rework_rounds"] = node.rework_rounds + 1
    _apply(change, node, remedy, kind=kind, profile=profile, fields=fields)


def send_back(change: Change, requests: Sequence[Rework], *, among: Sequence[TaskNode]) -> bool:
    """Act on the Reviewer's requests, as far as each node's rework rounds allow. True if any was."""
    reasons = {request.subtask: request.reason for request in requests}
    sections = {request.subtask: request.sections for request in requests}
    reviewed = TaskNode.objects.filter(pk__in=[node.pk for node in among], key__in=reasons)
    chosen = [
        node
        for node in reviewed.filter(status=NodeStatus.COMPLETED).exclude(role=TaskNode.Role.PLANNER)
        if node.rework_rounds < _last_profile(change, node).max_rework and not _only_kept(change, node)
    ]
    for node in chosen:
        node.refresh_from_db()  # it may depend on one that was just sent back
        if (named := sections[node.key]) and node.role == TaskNode.Role.SYNTHESIZER and not node.earlier:
            node.earlier = keeping_all_but(change, node, named)
        change.record("rework", node.title, node=node, agent="reviewer")
        announce(change, node, kind="reviewer", reason=reasons[node.key], agent="reviewer")
        invalidate(change, node)
    for node in chosen:
        if node.role != TaskNode.Role.SYNTHESIZER:
            TaskNode.objects.filter(pk=node.pk).update(earlier=None)
        _climb(change, node, Rejected(f"The Reviewer sent it back: {reasons[node.key]}"))
    release(change)
    return bool(chosen)


def recover_lost_lease(change: Change, node: TaskNode) -> None:
    """Its worker died or froze. That spends no rung, but a node that keeps killing workers is stopped.

    An attempt that stored a new step got further than those before it, so the count starts again.
    """
    advanced = Step.objects.filter(node=node, attempt__fence=node.fence, reusable=True).exists()
    crashes = 1 if advanced else node.failures.get(CRASH, 0) + 1
    end_attempt(change, node, Attempt.Ending.INTERRUPTED, "Its worker stopped answering.")
    change.record("lease_expired", node.title, node=node, data={"fence": node.fence})
    fields: dict[str, Any] = {"failures": node.failures | {CRASH: crashes}}
    if crashes < MOST_CRASHES:
        change.move_node(node, NodeStatus.READY, **fields)
        return
    fields["problem"] = f"Its worker stopped {crashes} times while running it."
    _apply(change, node, R.ASK if node.critical else R.SKIP, kind=CRASH, profile=None, fields=fields)
    release(change)


def hand_back(lease: Lease) -> None:
    """Give up a node at shutdown, so that another worker need not wait for the lease."""
    with suppress(Interrupted), lease.fenced() as (change, node):
        end_attempt(change, node, Attempt.Ending.SUSPENDED, "Its worker shut down.")
        change.move_node(node, NodeStatus.READY)


def score(change: Change, node: TaskNode, profile: Profile, *, passed: bool) -> None:
    """Tell the profile's circuit breaker how an attempt went."""
    if passed:
        if profile.strikes and breakers.clear(profile.pk):
            change.record("breaker_closed", profile.name, node=node, data={"profile": profile.pk})
    elif until := breakers.strike(profile.pk, now=change.now):
        change.record("breaker_opened", profile.name, node=node, data={"profile": profile.pk, "until": until})


def _only_kept(change: Change, node: TaskNode) -> bool:
    """A writer that was asked for no section, as after a person's edit, could change nothing."""
    newest = Section.objects.filter(report=change.task.reports.order_by("version").last())
    written = newest.filter(kind=Section.Kind.BODY, kept=False)
    return node.role == TaskNode.Role.SYNTHESIZER and bool(node.earlier) and not written.exists()


def _last_profile(change: Change, node: TaskNode) -> Profile:
    name = Attempt.objects.values_list("profile", flat=True).get(node=node, fence=node.fence)
    return Profile.objects.filter(name=name).first() or choose_profile(node.role, now=change.now)


def _applies(remedy: Remedy, node: TaskNode, profile: Profile, kind: FailureKind) -> bool:
    if remedy in LAST_RESORTS:
        return remedy == R.ASK or not node.critical
    if kind == FailureKind.REJECTION and node.rework_rounds >= profile.max_rework:
        return False
    return remedy != R.SWITCH or profile.backup_id is not None


def _apply(
    change: Change,
    node: TaskNode,
    remedy: Remedy | None,
    *,
    kind: str,
    profile: Profile | None,
    fields: dict[str, Any],
) -> None:
    if remedy:
        change.record("remedy", f"{remedy} after {kind}", node=node, data={"remedy": remedy, "kind": kind})
    if remedy == R.SKIP:
        change.move_node(node, NodeStatus.SKIPPED, **fields)
        return
    if remedy in (R.ASK, None):
        change.move_node(node, NodeStatus.FAILED, **fields)
        if remedy:
            ask_for_help(change, node=node, kind=kind, problem=node.problem)
        return
    if remedy == R.RETRY:
        seconds = settings.FLOWNEX_BACKOFF_SECONDS * 2 ** (sum(fields["failures"].values()) - 1)
        fields["ready_at"] = change.now + timedelta(seconds=min(seconds, LONGEST_BACKOFF))
    elif remedy == R.SWITCH and profile and profile.backup:
        fields["profile"] = profile.backup.name
    elif remedy == R.SHRINK:
        fields["context_share"] = node.context_share / 2
    elif remedy == R.ROLL_BACK:
        invalidate(change, node)
    if node.status == NodeStatus.STALE:
        # It may rest on a node that is being redone too, so it starts only when its inputs are done.
        TaskNode.objects.filter(pk=node.pk).update(**fields)
    else:
        change.move_node(node, NodeStatus.READY, **fields)
