"""The Planner: choose a playbook, split the goal, and say when the result is good enough."""

from typing import Any

from agents.desk import Desk
from agents.protocol import Language, Plan, Playbook, Work
from agents.roles.briefs import brief, show_documents, show_table
from agents.roles.languages import ask_for_headings
from agents.roles.replanning import FollowUpPlan, show_earlier, show_plan, with_reuse
from agents.tools.sources import LIST_SOURCES, NoArguments


def plan(desk: Desk) -> Work:
    assignment = desk.assignment
    sources = desk.use(LIST_SOURCES, NoArguments())
    asked = brief(
        desk,
        playbooks=[_show_playbook(playbook, assignment.language) for playbook in assignment.playbooks],
        template=[{"title": heading.title, "guidance": heading.intent} for heading in assignment.outline],
        plan=show_plan(assignment.plan),
        request=assignment.request,
        skills=[skill.model_dump(exclude_defaults=True) for skill in assignment.skills_offered],
        document_count=len(sources.documents),
        table_count=len(sources.tables),
    )
    material = [*show_documents(sources.documents), *map(show_table, sources.tables)]
    if assignment.earlier:
        material += show_earlier(assignment)
        follow_up = ask_for_headings(desk, "planner", FollowUpPlan, asked, material, headings=_printed)
        return Work(plan=with_reuse(follow_up, assignment))
    return Work(plan=ask_for_headings(desk, "planner", Plan, asked, material, headings=_printed))


def _printed(plan: Plan) -> list[str]:
    """The plan's words that can reach the report."""
    return [
        plan.title,
        *(heading.title for heading in plan.outline),
        *(subtask.title for subtask in plan.subtasks),
        *(question.assumption for question in plan.questions),
        *plan.assumptions,
    ]


def _show_playbook(playbook: Playbook, language: Language) -> dict[str, Any]:
    return {
        "name": playbook.name,
        "for": playbook.description,
        "topics": [
            {"title": topic.title[language], "intent": topic.intent[language], "roles": topic.roles}
            for topic in playbook.topics
        ],
        "acceptance": playbook.acceptance.get(language, ()),
    }
