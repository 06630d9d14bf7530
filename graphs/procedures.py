"""The nodes that a policy or a draft calls for. Code plans them, so that no Planner can pass one over."""

from collections.abc import Collection
from uuid import UUID

from agents.policies import obligations_in
from agents.skills import COMPLIANCE, DRAFT_CHECK
from agents.skills.compliance import OBLIGATIONS_A_NODE
from agents.skills.draft_check import PASSAGES_A_NODE
from graphs.models import Source, TaskGraph, TaskNode
from knowledge.models import Passage

TITLES = {
    "en": {COMPLIANCE: "Assess obligations {} to {}", DRAFT_CHECK: "Check the draft from {}"},
    "zh": {COMPLIANCE: "评估第{}至{}项要求", DRAFT_CHECK: "核查草稿：自{}起"},
}


def procedure_nodes(task: TaskGraph) -> list[TaskNode]:
    """Their keys hold a "+", which no Planner's can."""
    titles, uses = TITLES[task.language], dict(task.sources.values_list("version_id", "use"))
    if draft := passages_of([version for version, use in uses.items() if use == Source.Use.DRAFT]):
        return [
            _node(DRAFT_CHECK, first.position, titles[DRAFT_CHECK].format(first.locator), [])
            for first in draft[::PASSAGES_A_NODE]
        ]
    policies = passages_of([version for version, use in uses.items() if use == Source.Use.POLICY])
    obligations = list(dict.fromkeys(text for passage in policies for text in obligations_in(passage.text)))
    return [
        _node(COMPLIANCE, start, titles[COMPLIANCE].format(start + 1, start + len(some)), some)
        for start in range(0, len(obligations), OBLIGATIONS_A_NODE)
        if (some := obligations[start : start + OBLIGATIONS_A_NODE])
    ]


def passages_of(versions: Collection[UUID]) -> list[Passage]:
    passages = Passage.objects.filter(version__in=versions)
    return list(passages.order_by("version__created_at", "version_id", "position")) if versions else []


def _node(skill: str, start: int, title: str, queries: list[str]) -> TaskNode:
    key = f"{skill}+{start}"
    return TaskNode(key=key, role="researcher", title=title, queries=queries, skills=[skill], critical=False)
