"""Give a plan's nodes their skills."""

import re
from collections.abc import Sequence

from agents.protocol import Assignment, Plan, SkillTerms, SubTask, Work

# Without its tool, the extractive engine's role could do nothing.
_NEEDS = {"researcher": "search", "executor": "sql"}


def with_skills(work: Work, assignment: Assignment) -> Work:
    """A model chooses by a skill's description. Where none did, a skill that the goal or a title names."""
    if assignment.plan:  # a person has had their say on it
        return work
    if not (work.plan and assignment.skills_offered) or any(each.skill for each in work.plan.subtasks):
        return work
    subtasks = tuple(
        _by_name(each, assignment.goal, assignment.skills_offered) for each in work.plan.subtasks
    )
    return work.model_copy(update={"plan": work.plan.model_copy(update={"subtasks": subtasks})})


def skill_problems(plan: Plan, assignment: Assignment) -> list[str]:
    """In words for the Planner. A skill that a person put in the plan may have been retired since."""
    known = {skill.name for skill in assignment.skills_offered}
    known |= {each.skill for each in assignment.plan.subtasks} if assignment.plan else set()
    unknown = sorted({each.skill for each in plan.subtasks} - known - {""})
    return [
        f"There is no skill {name[:80]!r}. Give the name of one in `skills`, or none." for name in unknown
    ]


def _by_name(subtask: SubTask, goal: str, offered: Sequence[SkillTerms]) -> SubTask:
    need = _NEEDS.get(subtask.role)
    fitting = [skill for skill in offered if need and (skill.tools is None or need in skill.tools)]
    named = (skill for text in (subtask.title, goal) for skill in fitting if _names(text, skill.name))
    return subtask.model_copy(update={"skill": skill.name}) if (skill := next(named, None)) else subtask


def _names(text: str, name: str) -> bool:
    words = r"[\s_-]*".join(map(re.escape, re.split(r"[\s_-]+", name)))
    return bool(re.search(rf"(?<![a-z0-9]){words}(?![a-z0-9])", text, re.IGNORECASE))
