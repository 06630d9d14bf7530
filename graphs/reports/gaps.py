"""Why a sub-task's web research brought nothing, for a report's list of what is missing."""

from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from pydantic import JsonValue

from agents.tools.web import FETCH
from audit import log
from graphs.models import Claim, Step, TaskGraph, TaskNode, Verdict

_GAPS = {
    "en": {
        "down": "Every search engine failed ({}).",
        "partly": "Some searches could not be made ({}).",
        "no_results": "The web search found no pages.",
        "unread": "The web search found pages, but none of them could be read.",
        "silent": "The pages that were read give no evidence on this.",
        "off": "none is set up",
        "and": "; ",
    },
    "zh": {
        "down": "所有搜索引擎都未能响应（{}）。",
        "partly": "部分搜索未能完成（{}）。",
        "no_results": "网络搜索没有找到任何网页。",
        "unread": "网络搜索找到了网页，但都无法读取。",
        "silent": "已读取的网页中没有这方面的证据。",
        "off": "没有配置搜索引擎",
        "and": "；",
    },
}


def gaps_in_research(task: TaskGraph, nodes: Sequence[TaskNode]) -> list[dict[str, str]]:
    """Sub-tasks with one cause share a line."""
    if not task.web:
        return []
    words, titles = _GAPS[task.language], defaultdict(list)
    verified = Claim.objects.filter(task=task, current=True, verdict=Verdict.VERIFIED)
    fruitful = set(verified.values_list("node", flat=True))
    readers = set(Step.objects.filter(node__task=task, name=FETCH.name).values_list("node", flat=True))
    # A search that is made again, in a later attempt, takes the place of the one that failed.
    searches: dict[UUID | None, dict[str, dict[str, JsonValue]]] = defaultdict(dict)
    for event in log.read(tenant_id=task.tenant_id, task_id=task.pk).filter(type="web_searched"):
        searches[event.node_id][event.content["data"]["search"]] = event.content["data"]
    for node in nodes:
        made = list(searches[node.pk].values())
        failed = [search for search in made if search["failed"]]
        causes = words["and"].join(dict.fromkeys(str(search["causes"]) for search in failed)) or words["off"]
        if failed:
            titles[words["down" if failed == made else "partly"].format(causes)].append(node.title)
        elif made and node.pk not in fruitful:
            found = any(search["results"] for search in made)
            cause = "silent" if node.pk in readers else "unread" if found else "no_results"
            titles[words[cause]].append(node.title)
    return [{"title": words["and"].join(names), "reason": reason} for reason, names in titles.items()]
