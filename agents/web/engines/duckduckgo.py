"""DuckDuckGo's HTML page, read by `ddgs`."""

import os
import re

from django.conf import settings

from agents.web.engines.engine import RESULTS, Connection, Engine, EngineFailed, Hit, hits_in


def _search(query: str, connection: Connection) -> list[Hit]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException, TimeoutException

    region = "cn-zh" if re.search(r"[\u4e00-\u9fff]", query) else "us-en"
    authorities = os.environ.get("SSL_CERT_FILE") or True
    try:
        # Under any other name for the backend, ddgs sends the query to half a dozen other services.
        results = DDGS(timeout=settings.FLOWNEX_SEARCH_SECONDS, verify=authorities).text(
            re.sub(r"[!\\]", " ", query), backend="duckduckgo", region=region, max_results=RESULTS
        )
    except TimeoutException:
        raise EngineFailed(f"no answer within {settings.FLOWNEX_SEARCH_SECONDS:g} s") from None
    except DDGSException:
        raise EngineFailed("it found nothing, or refused; it does not say which") from None
    return hits_in(results, url="href", snippet="body")


DUCKDUCKGO = Engine(
    name="duckduckgo",
    title="DuckDuckGo",
    search=_search,
    from_settings=lambda: Connection() if settings.FLOWNEX_DUCKDUCKGO else None,
)
