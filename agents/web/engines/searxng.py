"""A SearXNG instance, or its ancestor searx."""

import re

from django.conf import settings

from agents.web.engines.engine import Connection, Engine, EngineFailed, Hit, ask, hits_in

_CAUSES = {
    401: "it asks for a password",
    403: "it refuses JSON; add json to search.formats in its settings.yml",
    429: "its limiter refuses the request; turn the limiter off, or let this server pass",
}
# A word that starts so picks an engine, a language or a timeout, or redirects to another site.
_COMMAND = re.compile(r"(?<!\S)[!:<?]+")


def _search(query: str, connection: Connection) -> list[Hit]:
    options = {"q": _COMMAND.sub("", query), "format": "json"}
    answer = ask(connection, "GET", params=options, causes=_CAUSES)
    if not answer["results"] and answer.get("unresponsive_engines"):
        raise EngineFailed("the engines behind it did not answer")
    return hits_in(answer["results"], snippet="content")


SEARXNG = Engine(
    name="searxng",
    title="SearXNG",
    search=_search,
    from_settings=lambda: Connection(url=url) if (url := settings.FLOWNEX_SEARXNG_URL) else None,
)
