"""Carry out one assignment, with the role and engine that it names."""

from collections.abc import Callable

from agents import extractive, roles
from agents.desk import Desk, HandOver
from agents.journal import AttemptJournal
from agents.protocol import Assignment, Engine, Outcome, Role, Work
from agents.research.choice import web_agent
from agents.roles.second_try import try_again
from agents.skills import SKILLS
from agents.skills.assigning import with_skills
from agents.skills.draft_check import plan_check
from agents.versions import Wire, decode, encode

AGENTS: dict[Engine, dict[Role, Callable[[Desk], Work]]] = {
    "model": roles.AGENTS,
    "extractive": extractive.AGENTS,
}


def run_assignment(message: Wire, journal: AttemptJournal, hand_over: HandOver | None = None) -> Wire:
    """The outcome is in the protocol version that the assignment came in."""
    assignment = decode(message, Assignment)
    desk = Desk(assignment, journal, hand_over)
    work = _agent(assignment)(desk)
    outcome = Outcome(
        assignment_id=assignment.id,
        fingerprint=assignment.fingerprint,
        work=with_skills(work, assignment),
        steps=assignment.profile.max_steps - desk.steps_left,
        files=desk.sandbox.written,
    )
    return encode(outcome, message["version"])


def _agent(assignment: Assignment) -> Callable[[Desk], Work]:
    if assignment.doubts:
        return try_again
    if [playbook.needs for playbook in assignment.playbooks] == ["draft"]:
        return plan_check
    skilled = (SKILLS[name] for name in assignment.skills if name in SKILLS)
    return next(skilled, web_agent(assignment) or AGENTS[assignment.engine][assignment.receiver])
