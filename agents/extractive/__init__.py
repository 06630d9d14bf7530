"""The engine that needs no model: it selects whole source sentences and computes figures."""

from collections.abc import Callable

from agents.desk import Desk
from agents.extractive.executor import compute
from agents.extractive.planner import plan
from agents.extractive.reasoner import reason
from agents.extractive.researcher import research
from agents.extractive.reviewer import review
from agents.extractive.synthesizer import write
from agents.protocol import Role, Work

AGENTS: dict[Role, Callable[[Desk], Work]] = {
    "planner": plan,
    "researcher": research,
    "executor": compute,
    "reasoner": reason,
    "reviewer": review,
    "synthesizer": write,
}
