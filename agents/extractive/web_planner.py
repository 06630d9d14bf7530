"""Plan research on an open topic: the goal's own questions and parts, filled up from the playbook."""

from collections.abc import Sequence

from agents.desk import Desk
from agents.extractive import goals
from agents.extractive.planner import ANSWER
from agents.protocol import SubTask, Work
from agents.research.topics import FEWEST_SUBTASKS, MOST_SUBTASKS, parts_of, research_plan, subject_of
from agents.web.urls import without_urls

_AND = {"en": "; ", "zh": "；"}


def plan_research(desk: Desk) -> Work:
    job = desk.assignment
    goal, subject, language = without_urls(job.goal).strip(), subject_of(job.goal), job.language

    def subtask(key: str, title: str, intent: str, words: Sequence[str]) -> SubTask:
        queries = (" ".join(dict.fromkeys(f"{subject} {each}".split())) or title for each in words or [""])
        return SubTask(key=key, role="researcher", title=title[:200], intent=intent, queries=tuple(queries))

    questions = [] if goals.is_broad(goal) else goals.questions(goal)
    asked = [*questions, *parts_of(goal)]
    own = []
    # What does not fit in five sub-tasks shares the last.
    groups = [*([each] for each in asked[: MOST_SUBTASKS - 1]), asked[MOST_SUBTASKS - 1 :]]
    for number, group in enumerate(filter(None, groups), start=1):
        title = _AND[language].join(group)
        key = f"{ANSWER if title in questions else 'part'}-{number}"
        own.append(subtask(key, title[0].upper() + title[1:], title, list(map(goals.keywords, group))))
    topics = [
        subtask(topic.key, topic.title[language], topic.intent[language], topic.queries.get(language, ()))
        for topic in job.playbooks[0].topics
    ]
    fill = topics[: max(FEWEST_SUBTASKS - len(own), 0)] if own else topics
    subtasks = [*own, *fill] if questions else [*fill[:1], *own, *fill[1:]]
    title = " ".join(goal.split())[:200].rstrip(".。") or job.playbooks[0].title[language]
    return Work(plan=research_plan(job, title=title, subtasks=subtasks))
