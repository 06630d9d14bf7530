"""What a task keeps of its work on the web: its pages, its notes, and why a search brought nothing."""

from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from django.utils.translation import gettext as _
from pydantic import JsonValue

from agents.failures import ToolError
from agents.tools.notes import NOTES, Notebook
from agents.tools.web import FETCH, WEB_SEARCH, Page
from agents.web.fetching import give_addresses
from agents.web.options import engines_in_use, web_options
from agents.web.searching import WebResults
from agents.web.urls import urls_in
from agfs import spaces
from audit import log
from graphs.changes import Change
from graphs.models import Claim, Source, Step, TaskGraph, TaskNode, Verdict
from knowledge.documents import create_collection
from knowledge.models import Collection
from tenants.refusal import Refusal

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


def engine_titles() -> list[str]:
    """Those that a new task's queries would go to."""
    return [engine.title for engine, _connection in engines_in_use(web_options())]


def check_web_is_set_up() -> None:
    if not engine_titles():
        raise Refusal(
            _("No search engine is set up. An admin chooses one in Settings, or sets FLOWNEX_SEARXNG_URL.")
        )


def open_the_web(goal: str) -> Collection:
    """The collection for a new task's snapshots. The goal's own addresses may be fetched."""
    pages = create_collection(name="Web pages")
    give_addresses(pages.pk, urls_in(goal))
    return pages


def pages_read(task: TaskGraph) -> list[UUID]:
    pages = Source.objects.filter(task=task, use=Source.Use.WEB).order_by("pk")
    return list(pages.values_list("version_id", flat=True)) if task.web else []


def keep_effects(change: Change, node: TaskNode, step: Step, answer: JsonValue) -> None:
    """In the transaction that stores a tool's step, so that an attempt which was fenced off leaves none."""
    if step.name == FETCH.name:
        _add_page(change, node, Page.model_validate(answer))
    elif step.name == WEB_SEARCH.name:
        _record_search(change, node, step, WebResults.model_validate(answer))
    elif step.name == NOTES.name:
        _commit_note(change, node, Notebook.model_validate(answer))


def gaps_in_research(task: TaskGraph, nodes: Sequence[TaskNode]) -> list[dict[str, str]]:
    """For a report's list of what is missing. Sub-tasks with one cause share a line."""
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


def _add_page(change: Change, node: TaskNode, page: Page) -> None:
    _source, new = Source.objects.get_or_create(
        task=change.task, version_id=page.version, defaults={"use": Source.Use.WEB}
    )
    if new:
        change.record("page_fetched", page.url, node=node, inputs=[str(page.version)])


def _record_search(change: Change, node: TaskNode, step: Step, found: WebResults) -> None:
    problems = [f"{asked.engine}: {asked.problem}" for asked in found.asked if asked.problem]
    for problem in problems:
        change.record("engine_failed", problem, node=node, data={"step": step.pk})
    if found.failed:  # a retry should ask again, and not replay the outage
        Step.objects.filter(pk=step.pk).update(reusable=False)
    answered = [asked.engine for asked in found.asked if not asked.problem]
    data = {
        "step": step.pk,
        "search": step.key,
        "results": len(found.results),
        "failed": found.failed,
        "causes": "; ".join(problems),
    }
    summary = f"{len(found.results)} results from {', '.join(answered) or 'no engine'}"
    change.record("web_searched", summary, node=node, data=data)


def _commit_note(change: Change, node: TaskNode, note: Notebook) -> None:
    if path := note.changed:
        assert node.checkpoint
        file = spaces.stage(path, note.text.encode()) if note.text else spaces.removal(path)
        try:
            revision = spaces.commit(base=node.checkpoint, author=node.key, files=[file])
        except Refusal as refusal:
            raise ToolError(str(refusal)) from None
        kind = "note_written" if note.text else "note_deleted"
        change.record(kind, "", node=node, data={"revision": revision})
