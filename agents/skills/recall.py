"""Reuse in a follow-up: the nodes that carry an earlier task's verified claims into this one."""

import re
from collections.abc import Mapping, Sequence

from agents.desk import Desk
from agents.protocol import Language, Plan, SubTask, Work

RECALL = "recall"
CLAIMS_A_SECTION = 20
_TITLES = {"en": "Earlier findings: {}", "zh": "此前的结论：{}"}


def is_recall(key: str) -> bool:
    return bool(re.fullmatch(r"(?:answer-)?earlier-\d+", key))


def reuse(desk: Desk) -> Work:
    """The node's queries name the claims. The gate fetches them, so no agent can alter one on the way."""
    return Work()


def with_recall(
    plan: Plan, chosen: Mapping[int, Sequence[str]], language: Language, prefix: str = ""
) -> Plan:
    """`chosen` has claim ids by the place of a section. Its other nodes wait for them, and add the rest."""
    nodes, outline = [], list(plan.outline)
    after: dict[str, str] = {}
    for place, ids in chosen.items():
        heading, key = outline[place], f"{prefix}earlier-{place + 1}"
        if ids and not any(map(is_recall, heading.subtasks)) and key not in {n.key for n in plan.subtasks}:
            title = _TITLES[language].format(heading.title)
            queries = tuple(ids[:CLAIMS_A_SECTION])
            nodes.append(SubTask(key=key, role="researcher", title=title, intent=title, queries=queries))
            outline[place] = heading.model_copy(update={"subtasks": (key, *heading.subtasks)})
            after |= dict.fromkeys(heading.subtasks, key)
    nodes += [
        node.model_copy(update={"depends_on": (*node.depends_on, after[node.key])})
        if node.key in after
        else node
        for node in plan.subtasks
    ]
    return plan.model_copy(update={"subtasks": tuple(nodes), "outline": tuple(outline)})
