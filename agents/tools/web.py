"""Search the web, and read one of its pages."""

from uuid import UUID

from pydantic import Field

from agents.failures import Denied
from agents.protocol import Message
from agents.sandbox.tokens import Grant
from agents.tools.passages import Passages, view_of
from agents.tools.tool import Access, Tool
from agents.web.fetching import check_given, fetch_page, give_addresses, links_on
from agents.web.searching import WebResults, clean_query, search_web
from agents.web.urls import tidy_url
from knowledge.search import search

LINKS_SHOWN = 40


class WebSearch(Message):
    query: str = Field(min_length=1, max_length=1_000, description="it leaves this server")


class Fetch(Message):
    url: str = Field(max_length=2_000, description="exactly as a search, the user or a page's links gave it")
    query: str = Field(default="", max_length=1_000, description="which passages; none to read in order")
    start: int = Field(default=0, ge=0, le=10**9, description="where to read in order from")
    count: int = Field(default=6, ge=1, le=50)


class Page(Passages):
    url: str  # after redirects
    version: UUID
    digest: str
    links: tuple[str, ...]


def _pages(grant: Grant) -> UUID:
    if grant.pages is None:
        raise Denied("The web is not turned on for this task.")
    return grant.pages


def _permit_search(arguments: WebSearch, grant: Grant) -> None:
    _pages(grant)
    if not any(map(str.isalnum, clean_query(arguments.query))):
        raise Denied("A query needs words. An address is read with fetch.")


def _search(arguments: WebSearch, access: Access) -> WebResults:
    found = search_web(arguments.query, bounds=access.bounds, check=access.check)
    give_addresses(_pages(access.grant), (hit.url for hit in found.results))
    return found


def _permit_fetch(arguments: Fetch, grant: Grant) -> None:
    check_given(_pages(grant), arguments.url, grant.bounds_of("fetch"))


def _fetch(arguments: Fetch, access: Access) -> Page:
    url, pages = tidy_url(arguments.url), _pages(access.grant)
    version = fetch_page(url, pages=pages, bounds=access.bounds, check=access.check)
    found = search(arguments.query, versions=[version.pk], top=arguments.count - arguments.count // 4)
    shown = {hit.passage.pk: view_of(hit.passage, hit.score) for hit in found}
    # Passages in order fill the rest: a page opens with what it is about, perhaps in other words.
    onward = version.passages.filter(position__gte=arguments.start).exclude(pk__in=shown).order_by("position")
    return Page(
        url=version.document.name,
        version=version.pk,
        digest=version.digest,
        passages=(*shown.values(), *map(view_of, onward[: arguments.count - len(shown)])),
        links=tuple(links_on(version)[:LINKS_SHOWN]),
    )


WEB_SEARCH = Tool(
    name="web_search",
    description="Search the web. A result cannot be cited until its page is fetched.",
    arguments=WebSearch,
    answer=WebResults,
    run=_search,
    summary=lambda arguments: clean_query(arguments.query),
    permit=_permit_search,
    timeout=300,
    limited_by=("domains",),
)
FETCH = Tool(
    name="fetch",
    description="Read a web page or a PDF, and give its passages.",
    arguments=Fetch,
    answer=Page,
    run=_fetch,
    summary=lambda arguments: tidy_url(arguments.url),
    permit=_permit_fetch,
    timeout=600,
    limited_by=("domains",),
    urls=lambda arguments: [arguments.url],
)
