"""Carry out one assignment, with the role and engine that it names."""

from collections.abc import Callable

from agents import extractive, roles
from agents.desk import Desk
from agents.journal import Journal
from agents.protocol import Assignment, Engine, Outcome, Role, Work

AGENTS: dict[Engine, dict[Role, Callable[[Desk], Work]]] = {
    "model": roles.AGENTS,
    "extractive": extractive.AGENTS,
}


def run_assignment(assignment: Assignment, journal: Journal) -> Outcome:
    desk = Desk(assignment, journal)
    work = AGENTS[assignment.engine][assignment.receiver](desk)
    return Outcome(
        assignment_id=assignment.id, fingerprint=assignment.fingerprint, work=work, files=desk.sandbox.written
    )
