"""The Planner of research on an open topic: three to five sub-tasks, each with a query."""

from typing import Self

from pydantic import model_validator

from agents.desk import Desk
from agents.protocol import Message, SubTask, Work
from agents.research.topics import FEWEST_SUBTASKS, MOST_SUBTASKS, research_plan
from agents.roles.briefs import brief, show_documents
from agents.roles.languages import ask_for_headings
from agents.tools.sources import LIST_SOURCES, NoArguments


class Question(Message):
    title: str
    intent: str
    query: str


class Questions(Message):
    title: str
    subtasks: tuple[Question, ...]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        """In code, because some providers refuse a schema that counts."""
        titles = {each.title.strip().casefold() for each in self.subtasks}
        if not FEWEST_SUBTASKS <= len(titles) == len(self.subtasks) <= MOST_SUBTASKS:
            raise ValueError(f"give {FEWEST_SUBTASKS} to {MOST_SUBTASKS} different sub-tasks")
        if not all(text.strip() for each in self.subtasks for text in (each.title, each.intent, each.query)):
            raise ValueError("give each sub-task a title, an intent and a query")
        return self


def plan_research(desk: Desk) -> Work:
    documents = desk.use(LIST_SOURCES, NoArguments()).documents
    reply = ask_for_headings(
        desk,
        "research_planner",
        Questions,
        brief(desk),
        show_documents(documents),
        headings=lambda made: [made.title, *(each.title for each in made.subtasks)],
    )
    subtasks = [
        SubTask(
            key=f"part-{n}", role="researcher", title=each.title, intent=each.intent, queries=(each.query,)
        )
        for n, each in enumerate(reply.subtasks, start=1)
    ]
    return Work(plan=research_plan(desk.assignment, title=reply.title, subtasks=subtasks))
