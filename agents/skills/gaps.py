"""The Planner in mid-task: sub-tasks for the gaps that the Reviewer found. The node's queries name them."""

from agents.desk import Desk
from agents.extractive.gaps import additions_for
from agents.protocol import Addition, Message, Work
from agents.roles.briefs import brief, show_documents, show_table
from agents.tools.sources import LIST_SOURCES, NoArguments

FILL_GAPS = "fill-gaps"


class Additions(Message):
    additions: tuple[Addition, ...] = ()


def fill_gaps(desk: Desk) -> Work:
    job, sources = desk.assignment, desk.use(LIST_SOURCES, NoArguments())
    if job.engine != "model":
        return Work(additions=tuple(additions_for(job, sources.tables)))
    sections = [
        {"title": heading.title, "intent": heading.intent} for heading in job.outline if heading.subtasks
    ]
    material = [*show_documents(sources.documents), *map(show_table, sources.tables)]
    reply, _shown = desk.ask("gaps", Additions, brief(desk, gaps=job.queries, sections=sections), material)
    return Work(additions=reply.additions)
