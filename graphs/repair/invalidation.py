"""Invalidate what rests on a node or on a claim, so that only that is redone.

A node that is itself sent back starts afresh. One that only follows from it remembers its work in `earlier`,
and `graphs.repair.carry_over` keeps as much of that as still stands.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from agents.desk import FINDINGS
from agents.protocol import Finding
from agents.tools.files import CLAIMS_FILE
from agfs import spaces
from graphs.changes import Change
from graphs.claims.ledger import findings_of, withdraw_claims
from graphs.dag import reachable
from graphs.files.outputs import manifest_of
from graphs.inbox.help import close_requests
from graphs.leases import end_attempt
from graphs.localising.counts import counted
from graphs.models import Attempt, Claim, Step, TaskEdge, TaskNode
from graphs.repair.impact import DELIVERED, impact_of, resting_on, to_redo
from graphs.repair.updates import Update, change_over, needed_to_redo
from graphs.scheduler import release
from graphs.states import NODE_WAITING, NodeStatus
from graphs.streams.edges import forget_batches

LEFT_OUT = {"left_out": True}  # in `earlier`, of a node that a person rolled back for good


def dependents_of(node: TaskNode) -> list[TaskNode]:
    arrows = TaskEdge.objects.filter(task_id=node.task_id).values_list("source_id", "target_id")
    return list(TaskNode.objects.filter(pk__in=reachable(node.pk, arrows)))


def redo(
    change: Change,
    node: TaskNode,
    *,
    reason: str,
    agent: str,
    profile: str = "",
    sections: Sequence[str] = (),
) -> None:
    """Have a node done afresh, told the reason. Given the keys of `sections`, the writer keeps the others.

    Several calls in one change make one repair.
    """
    node.refresh_from_db()  # it may follow from a node that the same change has sent back
    earlier = keeping_all_but(change, node, sections) if sections else None
    announce(change, node, kind="node", reason=reason, agent=agent)
    reject_steps(node)
    invalidate(change, node, agent=agent)
    TaskNode.objects.filter(pk=node.pk).update(
        failures={},
        feedback=[*node.feedback, reason] if reason else node.feedback,
        context_share=1,
        profile=profile or node.profile,
        earlier=earlier,
    )
    if updates := needed_to_redo(change.task, [node]):
        inputs = [str(update.version.pk) for update in updates]
        change.record("refresh", f"{counted(len(updates), 'document')} changed", agent=agent, inputs=inputs)
        take_in(change, updates, agent=agent)
    go_on(change, agent=agent)


def keeping_all_but(change: Change, writer: TaskNode, sections: Sequence[str]) -> dict[str, Any]:
    """The `earlier` with which a writer is asked for these sections alone."""
    earlier = (_memory(change, writer) if writer.status in DELIVERED else writer.earlier) or {}
    return {**earlier, "rewrite": [*earlier.get("rewrite", ()), *sections]}


def take_in(change: Change, updates: Sequence[Update], *, agent: str) -> None:
    """Each node then looks at its own grounds in its turn, and most will find that they need no agent."""
    change_over(change.task, updates)
    for update in updates:
        kind = "version" if update.replaces else "document"
        note_cause(change, kind, by=agent, subject=update.version.document.name)
    reconsider(change, change.task.nodes.exclude(role=TaskNode.Role.PLANNER), agent=agent)


def leave_out(change: Change, node: TaskNode, *, reason: str, agent: str) -> None:
    """Undo a node and go on without it, until someone retries it."""
    announce(change, node, kind="left_out", reason=reason, agent=agent)
    reject_steps(node)
    invalidate(change, node, agent=agent)
    problem = f"A person rolled it back: {reason}" if reason else "A person rolled it back."
    change.move_node(node, NodeStatus.SKIPPED, agent=agent, problem=problem, earlier=LEFT_OUT)
    go_on(change, agent=agent)


def revise_claims(change: Change, node: TaskNode, *, agent: str) -> None:
    """Pass on what people have changed among a node's claims, and invalidate what rests on that."""
    node.refresh_from_db()
    if node.status not in DELIVERED:
        return
    path = f"{node.folder}/{CLAIMS_FILE}"
    stored = spaces.files(change.task.space_id).filter(path=path).first()
    before = FINDINGS.validate_json(spaces.read(stored)) if stored else ()
    findings = tuple(findings_of([node], task=change.task).values())
    _store_findings(change, node, findings, agent=agent)
    had, has = ({(each.id, each.text, each.verdict) for each in some} for some in (before, findings))
    claims = list(Claim.objects.filter(node=node))
    changed = {ref for ref, _text, _verdict in had ^ has}
    for claim in claims:
        if claim.current and claim.ref in changed:
            note_cause(change, "claim", by=agent, subject=claim.text, reason=claim.reason)
    if has - had:
        affected = dependents_of(node)  # any of them may have a use for a new claim
    else:
        inferred = resting_on(change.task, {claim.pk for claim in claims if claim.ref in changed})
        holders = set(Claim.objects.filter(pk__in=inferred).values_list("node", flat=True))
        affected = to_redo(change.task, list(change.task.nodes.all()), holders=holders, after=claims)
    reconsider(change, affected, agent=agent)
    go_on(change, agent=agent)


def invalidate(change: Change, node: TaskNode, *, agent: str = "scheduler") -> None:
    """Leave the node and its dependents waiting, with their files undone and their claims withdrawn."""
    if node.status not in NODE_WAITING:
        _reset(change, node, agent=agent, earlier=node.earlier)
    reconsider(change, dependents_of(node), agent=agent)


def reconsider(change: Change, nodes: Iterable[TaskNode], *, agent: str) -> None:
    """Their inputs may change, through no fault of theirs."""
    for node in nodes:
        if node.status not in NODE_WAITING and node.earlier != LEFT_OUT:
            earlier = _memory(change, node) if node.status in DELIVERED else node.earlier
            _reset(change, node, agent=agent, earlier=earlier)


def go_on(change: Change, *, agent: str) -> None:
    release(change)
    change.reopen(agent=agent)


def announce(change: Change, node: TaskNode, *, kind: str, reason: str, agent: str) -> None:
    """Record what undoing the node affects, before it is undone."""
    impact = impact_of(change.task, nodes=[node])
    parts = {"node": len(impact.nodes), "claim": len(impact.claims), "section": len(impact.sections)}
    summary = ", ".join(counted(number, noun) for noun, number in parts.items())
    change.record("repair_started", summary, node=node, agent=agent, data=impact.ids())
    note_cause(change, kind, by=agent, subject=node.title, reason=reason)


def note_cause(change: Change, kind: str, *, by: str, subject: str = "", reason: str = "") -> None:
    """The next version of the report will give this among its causes."""
    cause = {"kind": kind, "by": by, "subject": subject, "reason": reason}
    if cause not in change.task.causes:
        change.set(causes=[*change.task.causes, cause])


def undo(change: Change, node: TaskNode) -> None:
    withdraw_claims(change, node)
    if node.checkpoint and node.output_manifest:
        revision = spaces.roll_back(to=node.checkpoint, author=node.key)
        data = {"checkpoint": node.checkpoint_id, "revision": revision}
        change.record("rollback", node.title, node=node, data=data)


def reject_steps(node: TaskNode) -> None:
    """Keep the next attempt from replaying the model's answers."""
    Step.objects.filter(node=node, kind="model").update(reusable=False)
    forget_batches(node)


def _reset(change: Change, node: TaskNode, *, agent: str, earlier: object) -> None:
    end_attempt(change, node, Attempt.Ending.INTERRUPTED, "Its inputs were sent back.")
    close_requests(change, node)
    undo(change, node)
    change.move_node(node, NodeStatus.STALE, agent=agent, output_manifest=[], ready_at=None, earlier=earlier)


def _memory(change: Change, node: TaskNode) -> dict[str, Any]:
    claims = Claim.objects.filter(node=node, current=True).values_list("pk", flat=True)
    return {
        "claims": [str(pk) for pk in claims],
        "inputs": node.input_manifest,
        "files": node.output_manifest,
        "report": change.task.reports.count(),  # the version that stood then
    }


def _store_findings(change: Change, node: TaskNode, findings: tuple[Finding, ...], *, agent: str) -> None:
    assert node.checkpoint
    file = spaces.stage(f"{node.folder}/{CLAIMS_FILE}", FINDINGS.dump_json(findings, indent=1))
    revision = spaces.commit(base=node.checkpoint, author=node.key, files=[file])
    node.output_manifest = [
        manifest_of([file])[0] if entry["path"] == file.path else entry for entry in node.output_manifest
    ]
    TaskNode.objects.filter(pk=node.pk).update(output_manifest=node.output_manifest)
    change.record("claims_revised", node.title, node=node, agent=agent, data={"revision": revision})
