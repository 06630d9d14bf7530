"""Why a sub-task brought nothing though it ran, for a report's list of what is missing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import cast
from uuid import UUID

from pydantic import JsonValue

from agents.tools.web import FETCH
from graphs.models import Attempt, Claim, Step, TaskGraph, TaskNode, Verdict
from graphs.states import NodeStatus

_FINDERS = (TaskNode.Role.RESEARCHER, TaskNode.Role.EXECUTOR)
_GAPS = {
    "en": {
        "down": "Every search engine failed ({}).",
        "partly": "Some searches could not be made ({}).",
        "no_results": "The web search found no pages.",
        "unread": "The web search found pages, but none of them could be read.",
        "silent": "The pages that were read give no evidence on this.",
        "denied": "Its permissions refused a call that it made ({}).",
        "off": "none is set up",
        "and": "; ",
    },
    "zh": {
        "down": "所有搜索引擎都未能响应（{}）。",
        "partly": "部分搜索未能完成（{}）。",
        "no_results": "网络搜索没有找到任何网页。",
        "unread": "网络搜索找到了网页，但都无法读取。",
        "silent": "已读取的网页中没有这方面的证据。",
        "denied": "其调用因权限不足而被拒绝（{}）。",
        "off": "没有配置搜索引擎",
        "and": "；",
    },
}


def gaps_in_research(task: TaskGraph, nodes: Sequence[TaskNode]) -> list[dict[str, str]]:
    """Sub-tasks with one cause share a line."""
    words, titles = _GAPS[task.language], defaultdict(list)
    verified = Claim.objects.filter(task=task, current=True, verdict=Verdict.VERIFIED)
    fruitful = set(verified.values_list("node", flat=True))
    causes = _denied(task, [node for node in nodes if node.pk not in fruitful])
    if task.web:
        causes = dict(_on_the_web(task, nodes, fruitful)) | causes
    for node in nodes:
        if node.pk in causes:
            titles[causes[node.pk]].append(node.title)
    return [{"title": words["and"].join(names), "reason": reason} for reason, names in titles.items()]


def _denied(task: TaskGraph, nodes: Sequence[TaskNode]) -> dict[UUID, str]:
    """Whoever was not allowed to look cannot say that the sources are silent. Only a last attempt counts."""
    words, tools = _GAPS[task.language], defaultdict(set)
    fences = {n.pk: n.fence for n in nodes if n.role in _FINDERS and n.status == NodeStatus.COMPLETED}
    for event in task.events().filter(type="tool_denied", node_id__in=fences):
        data, node = event.content["data"], cast(UUID, event.node_id)
        last = Attempt.objects.filter(pk=data["attempt"], fence=fences[node])
        if data["tool"] != "?" and last.exists():
            tools[node].add(data["tool"])
    return {node: words["denied"].format(words["and"].join(sorted(names))) for node, names in tools.items()}


def _on_the_web(
    task: TaskGraph, nodes: Sequence[TaskNode], fruitful: set[UUID]
) -> Iterator[tuple[UUID, str]]:
    words = _GAPS[task.language]
    readers = set(Step.objects.filter(node__task=task, name=FETCH.name).values_list("node", flat=True))
    # A search that is made again, in a later attempt, takes the place of the one that failed.
    searches: dict[UUID | None, dict[str, dict[str, JsonValue]]] = defaultdict(dict)
    for event in task.events().filter(type="web_searched"):
        searches[event.node_id][event.content["data"]["search"]] = event.content["data"]
    for node in nodes:
        made = list(searches[node.pk].values())
        failed = [search for search in made if search["failed"]]
        causes = words["and"].join(dict.fromkeys(str(search["causes"]) for search in failed)) or words["off"]
        if failed:
            yield node.pk, words["down" if failed == made else "partly"].format(causes)
        elif made and node.pk not in fruitful:
            found = any(search["results"] for search in made)
            cause = "silent" if node.pk in readers else "unread" if found else "no_results"
            yield node.pk, words[cause]
