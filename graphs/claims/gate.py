"""The gate: put an outcome through the verifier, outside any transaction, before anything reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from django.conf import settings

from agents.failures import Failure, Rejected
from agents.protocol import Assignment, Doubt, Draft, DraftClaim, Finding, Outcome, Work
from agents.runner import run_assignment
from agents.sandbox.tokens import read_token
from agents.skills import DRAFT_CHECK
from agents.skills.recall import RECALL
from agents.verifier import Checked, Judge, Ruling, choose_judge, verify
from agents.versions import decode, encode
from audit.log import Entry
from graphs.assignments import readable_sources
from graphs.claims import ledger
from graphs.claims.citable import Citable
from graphs.claims.recall import recalled
from graphs.claims.references import resolve_references
from graphs.claims.screening import screen
from graphs.journal import FencedJournal
from graphs.leases import Lease
from graphs.models import TaskNode
from graphs.plans.planning import plan_problems
from graphs.repair.carry_over import Carried
from graphs.reports.appendices import complete_report
from graphs.reports.merging import Merge
from graphs.reports.standing import Standing
from graphs.reports.wording import CheckedSection, check_draft
from graphs.review.claim_edits import with_peoples_edits
from graphs.review.overrides import with_peoples_decisions
from knowledge.sentences import split_sentences

STEPS_FOR_A_SECOND_TRY = 5
NO_EVIDENCE = Ruling("weak", "exact", "Nothing in the sources bears on it.", 0.1)


@dataclass(frozen=True, kw_only=True)
class Inspection:
    work: Work  # with its author's keys turned into claim ids, and dangling ones dropped
    claims: Sequence[Checked]
    handed: Mapping[str, Finding]  # the claims that the node could rest on
    sections: Sequence[CheckedSection] | None
    arbitrated: Mapping[int, Ruling] = field(default_factory=dict)  # first rulings, by place in `claims`
    carried: Carried = field(default_factory=Carried)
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
    work = outcome.work
    if work.review and carried.conflicts:
        conflicts = {frozenset(each.sides): each for each in (*work.review.conflicts, *carried.conflicts)}
        review = work.review.model_copy(update={"conflicts": tuple(conflicts.values())})
        work = work.model_copy(update={"review": review})
    if RECALL in lease.node.skills and not carried.enough:
        return Inspection(
            work=work, claims=recalled(lease.task, lease.node), handed={}, sections=None, carried=carried
        )
    if work.plan and (problems := plan_problems(work.plan, assignment)):
        raise Rejected(f"The plan was invalid. {' '.join(problems[:20])}")
    if work.plan and assignment.outline:
        # The template's own guidance binds the writer, not the Planner's account of it.
        pairs = zip(work.plan.outline, assignment.outline, strict=False)
        outline = tuple(own.model_copy(update={"intent": given.intent or own.intent}) for own, given in pairs)
        work = work.model_copy(update={"plan": work.plan.model_copy(update={"outline": outline})})
    if not (work.claims or work.draft or (work.review and work.review.conflicts)):
        return Inspection(work=work, claims=(), handed={}, sections=None, carried=carried)

    gate = Gate(lease, assignment, journal, ledger.findings_of(lease.upstream, task=lease.task))
    screened = screen(with_peoples_edits(lease.node, work.claims), gate.handed, carried.findings)
    if screened.duplicates:
        journal.emit(Entry(type="claims_refused", summary=f"{screened.duplicates} duplicates"))
    fresh = iter(gate.check([claim for claim in screened.claims if claim not in judged]))
    claims = [judged.get(claim) or next(fresh) for claim in screened.claims]
    claims = gate.second_try(claims, steps_used=outcome.steps)
    claims, arbitrated = gate.arbitrate(claims)
    claims = with_peoples_decisions(lease.task, claims)
    sections, merge = None, Merge(standing, gate.handed, gate.check, gate.judge, assignment.engine != "model")
    if work.draft:
        draft = Draft(sections=tuple(s for s in work.draft.sections if s.title not in assignment.settled))
        rules = assignment.rules
        written = check_draft(
            draft, gate.handed, gate.check, judge=gate.judge, rules=rules, ruled=standing.rulings
        )
        body = merge.body(written, draft=work.draft)
        sections = complete_report(lease.task, body, upstream=lease.upstream, rules=rules)
    known = {**gate.handed, **{finding.id: finding for finding in carried.findings}}
    return Inspection(
        work=resolve_references(work, lease.node, screened, claims, known, carried.start),
        claims=claims,
        handed=gate.handed,
        sections=sections,
        arbitrated=arbitrated,
        carried=carried,
        edit_conflicts=merge.conflicts,
    )


class Gate:
    def __init__(
        self, lease: Lease, assignment: Assignment, journal: FencedJournal, handed: Mapping[str, Finding]
    ) -> None:
        self._lease, self._assignment, self._journal = lease, assignment, journal
        self.handed = handed
        self.judge = choose_judge(assignment.profile, journal)

    def check(self, claims: Sequence[DraftClaim], judge: Judge | None = None) -> list[Checked]:
        if not claims:
            return []
        citable = Citable(self._lease, read_token(self._assignment.token))
        # A sentence cites only claims. Where a newer version changes their grounds, they are marked stale.
        writes = self._lease.node.role == TaskNode.Role.SYNTHESIZER
        checked = verify(
            claims,
            sources=[] if writes else readable_sources(self._lease),
            findings=self.handed,
            judge=judge or self.judge,
            quotable=citable.quotable() if any(claim.quotes for claim in claims) else (),
            computable=citable.computable,
        )
        if DRAFT_CHECK in self._assignment.skills:
            # The draft's author cited nothing, so finding nothing is no false citation.
            return [each if each.claim.quotes else replace(each, ruling=NO_EVIDENCE) for each in checked]
        return checked

    def second_try(self, claims: list[Checked], *, steps_used: int) -> list[Checked]:
        """Send the weak claims back to their author, once. One that comes back verified takes their place."""
        job = self._assignment
        weak = {str(place): each for place, each in enumerate(claims) if each.ruling.verdict == "weak"}
        steps = job.profile.max_steps - steps_used
        if not weak or job.engine != "model" or job.skills or steps < STEPS_FOR_A_SECOND_TRY:
            return claims
        self._journal.emit(Entry(type="claims_returned", summary=f"{len(weak)} weak claims"))
        doubts = tuple(
            Doubt(claim=each.claim.model_copy(update={"key": key}), reason=each.ruling.reason)
            for key, each in weak.items()
        )
        again = job.model_copy(
            update={"doubts": doubts, "profile": job.profile.model_copy(update={"max_steps": steps})}
        )
        try:
            answer = run_assignment(encode(again, self._lease.attempt.protocol_version), self._journal)
        except Failure:
            self._journal.check()
            return claims  # the node's verified claims are worth more than another try at its weak ones
        returned = decode(answer, Outcome).work.claims
        offered = {c.key: c for c in returned if c.key in weak and len(split_sentences(c.text)) == 1}
        mended = {int(each.claim.key): each for each in self.check(list(offered.values())) if each.verified}
        return [mended.get(place, each) for place, each in enumerate(claims)]

    def arbitrate(self, claims: list[Checked]) -> tuple[list[Checked], dict[int, Ruling]]:
        """Put to the stronger model what a judge rejected or left open. No model overrules an exact check."""
        contested = {
            place: each
            for place, each in enumerate(claims)
            if each.ruling.verdict in ("rejected", "pending") and each.ruling.method != "exact"
        }
        if not (contested and settings.FLOWNEX_ARBITER_MODEL and self._assignment.profile.operators_judges):
            return claims, {}
        arbiter = choose_judge(self._assignment.profile, self._journal, model=settings.FLOWNEX_ARBITER_MODEL)
        rulings = zip(
            contested, self.check([each.claim for each in contested.values()], arbiter), strict=True
        )
        decided = {place: each for place, each in rulings if each.ruling.verdict != "pending"}
        first = {place: contested[place].ruling for place in decided}
        return [decided.get(place, each) for place, each in enumerate(claims)], first
