"""The engine that needs no model: it selects whole source sentences and computes figures."""

from collections.abc import Callable

from agents.desk import Desk
from agents.extractive.executor import compute
from agents.extractive.planning import make_plan
from agents.extractive.reasoner import reason
from agents.extractive.researcher import research
from agents.extractive.reviewer import review
from agents.extractive.synthesizer import write
from agents.extractive.tailoring import dated, without_hindsight
from agents.protocol import Role, Work


def _as_of(find: Callable[[Desk], Work]) -> Callable[[Desk], Work]:
    def finding(desk: Desk) -> Work:
        desk.assignment = dated(desk.assignment)
        return without_hindsight(find(desk), desk.assignment)

    return finding


AGENTS: dict[Role, Callable[[Desk], Work]] = {
    "planner": make_plan,
    "researcher": _as_of(research),
    "executor": _as_of(compute),
    "reasoner": reason,
    "reviewer": review,
    "synthesizer": write,
}
