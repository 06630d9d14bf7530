"""The questions that the Planner can ask with no model: those whose answers code can act on."""

from agents.extractive import goals
from agents.extractive.comparisons import comparison_in
from agents.extractive.text import HAN, years
from agents.protocol import Assignment, Language, Question
from agents.tools.sources import Sources
from agents.verifier.cues import any_of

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
    "en": Question(text="Which other topics must the report cover?", assumption=""),
    "zh": Question(text="报告还需要涵盖哪些主题？", assumption=""),
}
_NO_ADVICE = {
    "en": "The decision is the reader’s. With no model, the report gives the facts and no recommendation.",
    "zh": "决定由读者作出。未使用模型时，报告只列出事实，不提出建议。",
}
_ACROSS_LANGUAGES = {
    "en": "The documents are in Chinese, so only common terms were matched. A goal in Chinese may find more.",
    "zh": "资料为英文，因此只匹配了常用术语。用英文提问可能找到更多内容。",
}


def limits_met(job: Assignment, sources: Sources) -> tuple[str, ...]:
    """What the goal asks that cannot be done with no model. The report says so."""
    labels = [" ".join(one.headings) for one in sources.documents if one.headings]
    foreign = labels and all(bool(HAN.search(label)) != bool(HAN.search(job.goal)) for label in labels)
    notes = [_NO_ADVICE] if goals.asks_for_decision(job.goal) else []
    if foreign and job.language == ("zh" if HAN.search(job.goal) else "en"):
        notes.append(_ACROSS_LANGUAGES)
    return tuple(note[job.language] for note in notes)


def questions_for(job: Assignment) -> tuple[Question, ...]:
    asked = []
    if _NOW.search(job.goal) and not (job.brief.as_of or years(job.goal)):
        asked.append(_DATE[job.language])
    if (
        goals.commissions_report(job.goal)
        and len(goals.parts(job.goal)) < 2
        and not comparison_in(job.goal)
        and not (job.outline or job.plan)
    ):
        asked.append(_TOPICS[job.language])
    return tuple(asked)


def asks_for_date(question: str) -> bool:
    return any(question == asked.text for asked in _DATE.values())
