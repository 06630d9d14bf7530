"""The nodes that a policy or a draft calls for. Code plans them, so that no Planner can pass one over."""

from collections.abc import Collection
from math import ceil
from uuid import UUID

from django.utils.translation import gettext as _

from agents.policies import obligations_in
from agents.skills import COMPLIANCE, DRAFT_CHECK
from agents.skills.compliance import OBLIGATIONS_A_NODE
from agents.skills.draft_check import PASSAGES_A_NODE
from graphs.models import Source, TaskGraph, TaskNode
from knowledge.models import Passage
from tenants.refusal import Refusal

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
    obligations = _obligations(task)
    return [
        _node(COMPLIANCE, start, titles[COMPLIANCE].format(start + 1, start + len(some)), some)
        for start in range(0, len(obligations), OBLIGATIONS_A_NODE)
        if (some := obligations[start : start + OBLIGATIONS_A_NODE])
    ]


def deal_obligations_again(task: TaskGraph) -> None:
    """Share a changed policy's obligations among the nodes that the graph has for them."""
    nodes, obligations = list(task.nodes.filter(key__startswith=f"{COMPLIANCE}+")), _obligations(task)
    if not len(nodes) <= len(obligations) <= 2 * OBLIGATIONS_A_NODE * len(nodes):
        raise Refusal(_("The policy has changed too much for this task’s plan. Start a new task."))
    each = max(OBLIGATIONS_A_NODE, ceil(len(obligations) / max(len(nodes), 1)))
    start = 0
    for left, node in zip(range(len(nodes) - 1, -1, -1), nodes, strict=True):
        some = obligations[start : min(start + each, len(obligations) - left)]
        title = TITLES[task.language][COMPLIANCE].format(start + 1, start + len(some))
        TaskNode.objects.filter(pk=node.pk).update(queries=some, title=title)
        start += len(some)


def _obligations(task: TaskGraph) -> list[str]:
    policies = passages_of(list(task.sources.filter(use=Source.Use.POLICY).values_list("version", flat=True)))
    return list(dict.fromkeys(text for passage in policies for text in obligations_in(passage.text)))


def passages_of(versions: Collection[UUID]) -> list[Passage]:
    passages = Passage.objects.filter(version__in=versions)
    return list(passages.order_by("version__created_at", "version_id", "position")) if versions else []


def _node(skill: str, start: int, title: str, queries: list[str]) -> TaskNode:
    key = f"{skill}+{start}"
    return TaskNode(key=key, role="researcher", title=title, queries=queries, skills=[skill], critical=False)
