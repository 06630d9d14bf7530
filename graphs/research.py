"""What a task keeps of its work on the web: its searches, its pages and its notes."""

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
from graphs.changes import Change
from graphs.localising.counts import counted
from graphs.models import Source, Step, TaskGraph, TaskNode
from knowledge.documents import create_collection
from knowledge.models import Collection
from tenants.refusal import Refusal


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
    summary = f"{counted(len(found.results), 'result')} from {', '.join(answered) or 'no engine'}"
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
