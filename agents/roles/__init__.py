"""The six roles, played by a model."""

from collections.abc import Callable

from agents.desk import Desk
from agents.protocol import Role, Work
from agents.roles.executor import execute
from agents.roles.planner import plan
from agents.roles.reasoner import reason
from agents.roles.researcher import research
from agents.roles.reviewer import review
from agents.roles.synthesizer import synthesize

AGENTS: dict[Role, Callable[[Desk], Work]] = {
    "planner": plan,
    "researcher": research,
    "executor": execute,
    "reasoner": reason,
    "reviewer": review,
    "synthesizer": synthesize,
}
