"""One round's searches and reading: the task's documents, the web's results, and the pages behind them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest

from agents.desk import Desk
from agents.failures import ToolError
from agents.tools.passages import SEARCH, PassageView, Search
from agents.tools.sources import LIST_SOURCES, NoArguments
from agents.tools.web import FETCH, WEB_SEARCH, Fetch, WebSearch
from agents.web.urls import page_key

PAGES_A_ROUND = 5
PASSAGES_A_PAGE = 8
DOCUMENT_HITS = 10
STEPS_KEPT = 4  # to read the round, to write its note, and to sum up


@dataclass(frozen=True, kw_only=True)
class Haul:
    """Passages that no earlier round brought. Each source's best comes before any source's second best."""

    passages: Sequence[PassageView]
    pages: Sequence[str]
    unread: Sequence[str]  # results that there was no room to fetch
    problems: Sequence[str]
    engines_down: bool


class Gatherer:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._tools = desk.sandbox.tools()
        self._has_documents = SEARCH.name in self._tools and bool(
            desk.use(LIST_SOURCES, NoArguments()).documents
        )
        self._tried: set[str] = set()
        self._digests: set[str] = set()
        self._texts: set[str] = set()

    @property
    def has_steps(self) -> bool:
        return self._desk.steps_left > STEPS_KEPT

    def gather(self, queries: Sequence[str], *, about: str, given: Sequence[str] = ()) -> Haul:
        """`about` picks among a long page's passages, and `given` are read before any result."""
        found: list[Sequence[PassageView]] = []
        problems: list[str] = []
        results, failed = [], []
        for query in queries:
            if self._has_documents and self.has_steps:
                with suppress(ToolError):
                    found.append(self._desk.use(SEARCH, Search(query=query, top=DOCUMENT_HITS)).passages)
            if WEB_SEARCH.name in self._tools and self.has_steps:
                try:
                    answer = self._desk.use(WEB_SEARCH, WebSearch(query=query))
                except ToolError as error:
                    problems.append(str(error))
                else:
                    results.append([(hit.url, query) for hit in answer.results])
                    failed.append(answer.failed)
        ranked = [(url, "") for url in given] + [hit for rank in zip_longest(*results) for hit in rank if hit]
        pages: list[str] = []
        for url, query in ranked if FETCH.name in self._tools else ():
            if page_key(url) in self._tried or len(pages) >= PAGES_A_ROUND or not self.has_steps:
                continue
            self._tried.add(page_key(url))
            try:
                wanted = Fetch(url=url, query=f"{query} {about}"[:1_000], count=PASSAGES_A_PAGE)
                page = self._desk.use(FETCH, wanted)
            except ToolError as error:
                problems.append(str(error))
                continue
            if page.digest not in self._digests:
                self._digests.add(page.digest)
                pages.append(page.url)
                found.append(page.passages)
        return Haul(
            passages=[each for rank in zip_longest(*found) for each in rank if each and self._is_new(each)],
            pages=pages,
            unread=list(dict.fromkeys(url for url, _query in ranked if page_key(url) not in self._tried)),
            problems=problems,
            engines_down=bool(failed) and all(failed),
        )

    def _is_new(self, passage: PassageView) -> bool:
        """Sites copy from each other, and a copy is no second source."""
        text = "".join(passage.text.casefold().split())
        new = text not in self._texts
        self._texts.add(text)
        return new
