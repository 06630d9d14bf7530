"""The questions that the Planner can ask with no model: those whose answers code can act on."""

from agents.extractive import goals
from agents.extractive.text import any_of, years
from agents.protocol import Assignment, Language, Question

_NOW = any_of(
    "(?:last|this)_(?:year|quarter|month) to_date so_far as_of_(?:now|today)",
    "去年 今年 上季度 本季度 上个月 本月 至今",
)
_DATE: dict[Language, Question] = {
    "en": Question(
        text="As of which date should the report be written?",
        assumption="No as-of date was given, so every document counts, whatever its date.",
    ),
    "zh": Question(text="报告以哪一天为基准日？", assumption="未指定基准日，因此所有资料不论日期均予采用。"),
}
_TOPICS: dict[Language, Question] = {
    "en": Question(
        text="Which other topics must the report cover?",
        assumption="The goal lists no topics, so the plan began from those usual for this kind of report.",
    ),
    "zh": Question(
        text="报告还需要涵盖哪些主题？", assumption="目标未列出主题，因此计划以此类报告的常见主题为起点。"
    ),
}


def questions_for(job: Assignment) -> tuple[Question, ...]:
    asked = []
    if _NOW.search(job.goal) and not (job.brief.as_of or years(job.goal)):
        asked.append(_DATE[job.language])
    if (
        goals.commissions_report(job.goal)
        and len(goals.parts(job.goal)) < 2
        and not (job.outline or job.plan)
    ):
        asked.append(_TOPICS[job.language])
    return tuple(asked)


def asks_for_date(question: str) -> bool:
    return any(question == asked.text for asked in _DATE.values())
