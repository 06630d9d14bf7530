"""The gate: put an outcome through the verifier, outside any transaction, before anything reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agents.failures import Rejected
from agents.protocol import Assignment, DraftClaim, Finding, Outcome
from agents.verifier import Checked, choose_judge, verify
from graphs import ledger
from graphs.assignments import readable_sources
from graphs.journal import FencedJournal
from graphs.leases import Lease
from graphs.planning import plan_problems
from graphs.reports.wording import CheckedSection, check_draft


@dataclass(frozen=True)
class Inspection:
    claims: Sequence[Checked]
    handed: Mapping[str, Finding]  # the claims that the node could rest on
    sections: Sequence[CheckedSection] | None


def inspect(lease: Lease, assignment: Assignment, outcome: Outcome, journal: FencedJournal) -> Inspection:
    work = outcome.work
    if work.plan and (problems := plan_problems(work.plan, assignment)):
        raise Rejected(f"The plan was invalid. {' '.join(problems[:20])}")
    builds_on_claims = work.draft or any(claim.premises for claim in work.claims)
    handed = ledger.findings_of(lease.upstream) if builds_on_claims else {}
    judge = choose_judge(assignment.profile, journal)

    def check(claims: Sequence[DraftClaim]) -> list[Checked]:
        return verify(claims, sources=readable_sources(lease), findings=handed, judge=judge) if claims else []

    distinct = dict.fromkeys(claim for claim in work.claims if claim.text.strip())
    sections = check_draft(work.draft, handed, check) if work.draft else None
    return Inspection(check(list(distinct)), handed, sections)
