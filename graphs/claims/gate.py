"""The gate: have one attempt's claims verified, against no more than its node could reach."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

from django.conf import settings

from agents.failures import Failure
from agents.protocol import Assignment, Doubt, DraftClaim
from agents.sandbox.tokens import read_token
from agents.skills import DRAFT_CHECK
from agents.verifier import Checked, Judge, Ruling, choose_judge, verify
from audit.log import Entry
from graphs.assignments import readable_sources, send_assignment
from graphs.claims import ledger
from graphs.claims.citable import Citable
from graphs.claims.screening import bare_words, screen
from graphs.journal import FencedJournal
from graphs.leases import Lease
from graphs.localising.counts import counted
from graphs.models import TaskNode

STEPS_FOR_A_SECOND_TRY = 5
NO_EVIDENCE = Ruling("weak", "exact", "Nothing in the sources bears on it.", 0.1)


class Gate:
    def __init__(self, lease: Lease, assignment: Assignment, journal: FencedJournal) -> None:
        self._lease, self._assignment, self._journal = lease, assignment, journal
        self.handed = ledger.findings_of(lease.upstream, task=lease.task)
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
        """Send the weak claims back to their author, once. What comes back verified takes their place."""
        job = self._assignment
        weak = {str(place): each for place, each in enumerate(claims) if each.ruling.verdict == "weak"}
        steps = job.profile.max_steps - steps_used
        if not weak or job.engine != "model" or job.skills or steps < STEPS_FOR_A_SECOND_TRY:
            return claims
        self._journal.emit(Entry(type="claims_returned", summary=counted(len(weak), "weak claim")))
        doubts = tuple(
            Doubt(claim=each.claim.model_copy(update={"key": key}), reason=each.ruling.reason)
            for key, each in weak.items()
        )
        again = job.model_copy(
            update={"doubts": doubts, "profile": job.profile.model_copy(update={"max_steps": steps})}
        )
        try:
            answer = send_assignment(self._lease, again, self._journal)
        except Failure:
            self._journal.check()
            return claims  # the node's verified claims are worth more than another try at its weak ones
        returned = [claim for claim in answer.work.claims if claim.key in weak]
        said = {bare_words(each.claim.text) for each in claims if each.verified}
        offered = [claim for claim in screen(returned, {}).claims if bare_words(claim.text) not in said]
        mended, further = list(claims), []
        for each in filter(attrgetter("verified"), self.check(offered)):
            if mended[place := int(each.claim.key)].verified:
                further.append(each)  # at the end, since the author's keys point to places
            else:
                mended[place] = each
        return mended + further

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
