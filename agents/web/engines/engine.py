"""What a search engine is, and the HTTP call that most of them make."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings

from agents.protocol import Message

RESULTS = 10
LONGEST_WAIT = 5  # seconds; past that, the next engine is quicker


class EngineFailed(Exception):
    """The message gives the cause in FlowNex's own words: a service's may echo the query or the key."""


class Hit(Message):
    url: str
    title: str
    snippet: str


@dataclass(frozen=True, kw_only=True)
class Connection:
    url: str = ""
    key: str = field(default="", repr=False)
    typed: bool = False  # by a tenant's admin, so it may not lead to a private network


@dataclass(frozen=True, kw_only=True)
class Engine:
    name: str
    title: str
    search: Callable[[str, Connection], list[Hit]]
    from_settings: Callable[[], Connection | None]  # as the operator set it up
    keyed_url: Callable[[], str] | None = None  # where it answers, if it takes a key


def ask(connection: Connection, method: str, *, causes: Mapping[int, str], **request: Any) -> dict[str, Any]:
    """The JSON object that `/search` answers. `causes` words the statuses that are the engine's own."""
    import httpx2

    from tenants.outbound.clients import http_client
    from tenants.outbound.errors import NoConnection, PrivateAddress, TooLarge

    options: dict[str, Any] = {
        "timeout": settings.FLOWNEX_SEARCH_SECONDS,
        "headers": {"Authorization": f"Bearer {connection.key}"} if connection.key else {},
    }
    url = f"{connection.url.rstrip('/').removesuffix('/search')}/search"
    try:
        with http_client(checked=connection.typed, **options) as http:
            response = http.request(method, url, **request)
            wait = response.headers.get("Retry-After", "")
            if response.status_code == 429 and wait.isdecimal() and int(wait) <= LONGEST_WAIT:
                time.sleep(int(wait))
                response = http.request(method, url, **request)
    except PrivateAddress:
        raise EngineFailed("its address is on a private network") from None
    except NoConnection as error:
        raise EngineFailed(str(error).removesuffix(".")) from None
    except TooLarge:
        raise EngineFailed("its answer was too large") from None
    except httpx2.TimeoutException:
        raise EngineFailed(f"no answer within {settings.FLOWNEX_SEARCH_SECONDS:g} s") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError):
        raise EngineFailed("it could not be reached") from None
    if (status := response.status_code) != 200:
        usual = {401: "the key was refused", 402: "its credit is spent", 429: "its rate limit was reached"}
        raise EngineFailed({**usual, **causes}.get(status, f"it answered with the status {status}"))
    try:
        answer = response.json()
    except ValueError:
        answer = None
    if not (isinstance(answer, dict) and isinstance(answer.get("results"), list)):
        raise EngineFailed("its answer was no list of results")
    return answer


def hits_in(results: list[Any], *, url: str = "url", snippet: str) -> list[Hit]:
    return [
        Hit(url=each[url], title=str(each.get("title") or ""), snippet=str(each.get(snippet) or ""))
        for each in results
        if isinstance(each, dict) and isinstance(each.get(url), str)
    ]
