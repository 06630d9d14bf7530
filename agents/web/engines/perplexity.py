"""Perplexity's Search API, which gives pages and not a written answer."""

from django.conf import settings

from agents.web.engines.engine import RESULTS, Connection, Engine, Hit, ask, hits_in


def _search(query: str, connection: Connection) -> list[Hit]:
    body = {"query": query, "max_results": RESULTS, "max_tokens_per_page": 256}
    return hits_in(ask(connection, "POST", json=body, causes={})["results"], snippet="snippet")


def _from_settings() -> Connection | None:
    key = settings.FLOWNEX_PERPLEXITY_API_KEY
    return Connection(url=settings.FLOWNEX_PERPLEXITY_URL, key=key) if key else None


PERPLEXITY = Engine(
    name="perplexity",
    title="Perplexity",
    search=_search,
    from_settings=_from_settings,
    keyed_url=lambda: settings.FLOWNEX_PERPLEXITY_URL,
)
