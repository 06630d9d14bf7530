"""What an open topic is about, and the shape of a plan to research it."""

from collections.abc import Sequence

from agents.extractive import goals
from agents.protocol import Assignment, Heading, Plan, SubTask
from agents.verifier.cues import any_of
from agents.web.urls import without_urls
from knowledge.sentences import split_sentences

RESEARCH = "research"
FEWEST_SUBTASKS, MOST_SUBTASKS = 3, 5

_OVERVIEW = {
    "en": Heading(title="Overview", intent="The few findings that matter most."),
    "zh": Heading(title="概述", intent="最重要的几项发现。"),
}
_ASKING = any_of(
    r"""^(?:please_)?(?:do_(?:some_)?)?(?:deep_)?research investigate look_into find_out overview
    (?:current_)?state_of current_status (?:on|search)_the_web online latest start(?:ing)?_(?:from|with)
    ^(?:i|we)(?:_(?:need|want)|(?:_would|['’]d)_like)(?:_to_(?:know|learn|understand|research))?
    ^(?:can|could|would)_you(?:_please)?(?:_research)?""",
    "^(?:请|帮我|我们?(?:想要?|需要))*(?:深入|深度)?(?:研究|调研|调查|了解|知道) ^我们?(?:想要?|需要) "
    "调研报告 研究报告 发展现状 现状 最新 网上 参考",
)


def subject_of(goal: str) -> str:
    """The goal's first sentence, without its instructions, its addresses and the parts that it lists."""
    text = next(iter(split_sentences(without_urls(goal))), "")
    whole = goals.keywords(text)
    for part in parts_of(goal):
        text = text.replace(part, " ")
    return " ".join((goals.keywords(_ASKING.sub(" ", text)) or whole).split()[:12])


def parts_of(goal: str) -> list[str]:
    parts = goals.parts(without_urls(goal))
    return parts if len(parts) > 1 else []


def plans_research(job: Assignment) -> bool:
    """A template gives the outline, and is then planned for as under any other playbook."""
    return [playbook.name for playbook in job.playbooks] == [RESEARCH] and not job.outline


def research_plan(job: Assignment, *, title: str, subtasks: Sequence[SubTask]) -> Plan:
    sections = (Heading(title=task.title, intent=task.intent, subtasks=(task.key,)) for task in subtasks)
    return Plan(
        playbook=RESEARCH,
        title=title,
        subtasks=tuple(subtasks),
        outline=(_OVERVIEW[job.language], *sections),
        acceptance=job.playbooks[0].acceptance[job.language],
    )
