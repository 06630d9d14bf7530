"""Carry out one assignment, with the role and engine that it names."""

from collections.abc import Callable

from agents import extractive, roles
from agents.desk import Desk
from agents.journal import Journal
from agents.protocol import Assignment, Engine, Outcome, Role, Work
from agents.versions import Wire, decode, encode

AGENTS: dict[Engine, dict[Role, Callable[[Desk], Work]]] = {
    "model": roles.AGENTS,
    "extractive": extractive.AGENTS,
}


def run_assignment(message: Wire, journal: Journal) -> Wire:
    """The outcome is in the protocol version that the assignment came in."""
    assignment = decode(message, Assignment)
    desk = Desk(assignment, journal)
    work = AGENTS[assignment.engine][assignment.receiver](desk)
    outcome = Outcome(
        assignment_id=assignment.id, fingerprint=assignment.fingerprint, work=work, files=desk.sandbox.written
    )
    return encode(outcome, message["version"])
