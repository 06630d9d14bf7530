"""Tavily's Search API."""

from django.conf import settings

from agents.web.engines.engine import RESULTS, Connection, Engine, Hit, ask, hits_in

_CAUSES = {
    403: "the key may not search",
    432: "the plan's limit is reached",
    433: "the pay-as-you-go limit is reached",
}


def _search(query: str, connection: Connection) -> list[Hit]:
    # FlowNex reads the pages itself, so the deeper search, at twice the price, would add nothing.
    body = {"query": query, "max_results": RESULTS, "search_depth": "basic"}
    return hits_in(ask(connection, "POST", json=body, causes=_CAUSES)["results"], snippet="content")


def _from_settings() -> Connection | None:
    key = settings.FLOWNEX_TAVILY_API_KEY
    return Connection(url=settings.FLOWNEX_TAVILY_URL, key=key) if key else None


TAVILY = Engine(
    name="tavily",
    title="Tavily",
    search=_search,
    from_settings=_from_settings,
    keyed_url=lambda: settings.FLOWNEX_TAVILY_URL,
)
