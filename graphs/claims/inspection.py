"""Check an outcome, outside any transaction and before anything reads it: its plan, claims and report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from agents.failures import Rejected
from agents.protocol import Assignment, Draft, DraftClaim, Finding, Outcome, Work
from agents.skills.recall import RECALL
from agents.verifier import Checked, Ruling
from audit.log import Entry
from graphs.claims.gate import Gate
from graphs.claims.recall import recalled
from graphs.claims.references import resolve_references
from graphs.claims.screening import screen
from graphs.journal import FencedJournal
from graphs.leases import Lease
from graphs.localising.counts import counted
from graphs.plans.planning import plan_problems
from graphs.repair.carry_over import Carried
from graphs.reports.appendices import complete_report
from graphs.reports.merging import Merge
from graphs.reports.standing import Standing
from graphs.reports.wording import CheckedSection, check_draft
from graphs.review.claim_edits import with_peoples_edits
from graphs.review.overrides import with_peoples_decisions


@dataclass(frozen=True, kw_only=True)
class Inspection:
    work: Work  # with its author's keys turned into claim ids, and dangling ones dropped
    carried: Carried
    claims: Sequence[Checked] = ()
    handed: Mapping[str, Finding] = field(default_factory=dict)  # the claims that the node could rest on
    arbitrated: Mapping[int, Ruling] = field(default_factory=dict)  # first rulings, by place in `claims`
    sections: Sequence[CheckedSection] | None = None
    edit_conflicts: Sequence[dict[str, str]] = ()


def inspect(
    lease: Lease,
    assignment: Assignment,
    outcome: Outcome,
    journal: FencedJournal,
    *,
    carried: Carried,
    standing: Standing,
    judged: Mapping[DraftClaim, Checked],
) -> Inspection:
    """`judged` are the claims that were verified on the way, as batches."""
    work = _with_checked_plan(_with_kept_conflicts(outcome.work, carried), assignment)
    if RECALL in lease.node.skills and not carried.enough:
        return Inspection(work=work, carried=carried, claims=recalled(lease.task, lease.node))
    if not (work.claims or work.draft or (work.review and work.review.conflicts)):
        return Inspection(work=work, carried=carried)

    gate = Gate(lease, assignment, journal)
    screened = screen(with_peoples_edits(lease.node, work.claims), gate.handed, carried.findings)
    if screened.duplicates:
        journal.emit(Entry(type="claims_refused", summary=counted(screened.duplicates, "duplicate")))
    fresh = iter(gate.check([claim for claim in screened.claims if claim not in judged]))
    claims = [judged.get(claim) or next(fresh) for claim in screened.claims]
    claims = gate.second_try(claims, steps_used=outcome.steps)
    claims, arbitrated = gate.arbitrate(claims)
    claims = with_peoples_decisions(lease.task, claims)

    sections, conflicts = _report(lease, assignment, work.draft, gate, standing) if work.draft else (None, [])
    known = {**gate.handed, **{finding.id: finding for finding in carried.findings}}
    return Inspection(
        work=resolve_references(work, lease.node, screened, claims, known, carried.start),
        carried=carried,
        claims=claims,
        handed=gate.handed,
        arbitrated=arbitrated,
        sections=sections,
        edit_conflicts=conflicts,
    )


def _with_kept_conflicts(work: Work, carried: Carried) -> Work:
    if not (work.review and carried.conflicts):
        return work
    conflicts = {frozenset(each.sides): each for each in (*work.review.conflicts, *carried.conflicts)}
    review = work.review.model_copy(update={"conflicts": tuple(conflicts.values())})
    return work.model_copy(update={"review": review})


def _with_checked_plan(work: Work, assignment: Assignment) -> Work:
    if work.plan and (problems := plan_problems(work.plan, assignment)):
        raise Rejected(f"The plan was invalid. {' '.join(problems[:20])}")
    if not (work.plan and assignment.outline):
        return work
    # The template's own guidance binds the writer, not the Planner's account of it.
    pairs = zip(work.plan.outline, assignment.outline, strict=False)
    outline = tuple(own.model_copy(update={"intent": given.intent or own.intent}) for own, given in pairs)
    return work.model_copy(update={"plan": work.plan.model_copy(update={"outline": outline})})


def _report(
    lease: Lease, assignment: Assignment, draft: Draft, gate: Gate, standing: Standing
) -> tuple[list[CheckedSection], list[dict[str, str]]]:
    """The writer's new sections, merged with what stands and completed by code; and the edits that clash."""
    new, rules = (
        tuple(each for each in draft.sections if each.title not in assignment.settled),
        assignment.rules,
    )
    written = check_draft(
        Draft(sections=new),
        gate.handed,
        gate.check,
        judge=gate.judge,
        goal=assignment.goal,
        rules=rules,
        ruled=standing.rulings,
    )
    merge = Merge(
        standing, gate.handed, gate.check, gate.judge, assignment.goal, said_once=assignment.engine != "model"
    )
    body = merge.body(written, draft=draft)
    return complete_report(lease.task, body, upstream=lease.upstream, rules=rules), merge.conflicts
