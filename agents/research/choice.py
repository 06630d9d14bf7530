"""Which agents of a task that uses the web are not its engine's usual ones."""

from collections.abc import Callable

from agents.desk import Desk
from agents.extractive import web_planner as extractive_planner
from agents.extractive import web_researcher as extractive_researcher
from agents.extractive.planner import EVIDENCE, RULES
from agents.protocol import Assignment, Engine, Work
from agents.research.topics import plans_research
from agents.roles import web_planner, web_researcher

Agent = Callable[[Desk], Work]

_PLANNERS: dict[Engine, Agent] = {
    "model": web_planner.plan_research,
    "extractive": extractive_planner.plan_research,
}
_RESEARCHERS: dict[Engine, Agent] = {
    "model": web_researcher.research_the_web,
    "extractive": extractive_researcher.research_the_web,
}


def web_agent(job: Assignment) -> Agent | None:
    if plans_research(job):
        return _PLANNERS[job.engine]
    checks_a_policy = job.engine == "extractive" and job.node_key.startswith((RULES, EVIDENCE))
    return (
        _RESEARCHERS[job.engine] if job.web and job.receiver == "researcher" and not checks_a_policy else None
    )
