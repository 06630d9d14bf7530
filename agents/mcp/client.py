"""One connection for one listing or one call. Import it lazily: the SDK is slow to load."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import httpx2
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client

from agents.failures import NoAnswer, NotSent
from knowledge.storable import storable
from tenants.outbound.clients import async_http_client
from tenants.outbound.errors import NoConnection

LIST_SECONDS, CALL_SECONDS, CONNECT_SECONDS = 20, 60, 10
MOST_BYTES = 2_000_000  # of one reply
MOST_PAGES = 50
_CHECK_SECONDS = 0.1
_REFUSALS = (types.METHOD_NOT_FOUND, types.INVALID_PARAMS, types.INVALID_REQUEST)

Value = TypeVar("Value")


@dataclass(frozen=True)
class Reply:
    text: str
    is_error: bool


def list_tools(url: str, key: str) -> list[types.Tool]:
    """Raises `NotSent`, with the cause."""

    async def every_page(client: Client) -> list[types.Tool]:
        tools, cursor = [], None
        for _ in range(MOST_PAGES):
            page = await client.list_tools(cursor=cursor)
            tools += page.tools
            if (cursor := page.next_cursor) is None:
                break
        return tools

    try:
        return _Visit(url, key, every_page).run(LIST_SECONDS, lambda: None)
    except NoAnswer as error:
        raise NotSent(str(error)) from None


def call_tool(
    url: str, key: str, name: str, arguments: Mapping[str, Any], check: Callable[[], None]
) -> Reply:
    """Raises `NotSent` if the tool cannot have run, and `NoAnswer` if it may have."""

    async def call(client: Client) -> Reply:
        try:
            result = await client.call_tool(name, dict(arguments))
        except MCPError as error:
            if error.code not in _REFUSALS:
                raise
            return Reply(str(error), is_error=True)
        return Reply(_text_of(result), result.is_error)

    reply = _Visit(url, key, call).run(CALL_SECONDS, check)
    return Reply(storable(reply.text.replace(key, "[key]") if key else reply.text), reply.is_error)


def _text_of(result: types.CallToolResult) -> str:
    """Pictures and sound are left out."""
    holders = (getattr(block, "resource", block) for block in result.content)
    text = "\n\n".join(filter(None, (getattr(holder, "text", "") for holder in holders)))
    if text or result.structured_content is None:
        return text
    return json.dumps(result.structured_content, ensure_ascii=False)


class _Capped(httpx2.AsyncByteStream):
    def __init__(self, stream: Any, overflow: Callable[[], None]) -> None:
        self._stream, self._overflow = stream, overflow

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > MOST_BYTES:
                self._overflow()
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


@dataclass
class _Visit(Generic[Value]):
    """The SDK hides statuses and wraps errors in groups, so this keeps its own account of what happened."""

    url: str
    key: str = field(repr=False)
    work: Callable[[Client], Awaitable[Value]]
    begun: bool = False
    status: int = 0  # of the last POST
    accepted: bool = False  # some POST since the work began was not turned away
    unusable: str = ""
    results: list[Value] = field(default_factory=list)

    @property
    def refused(self) -> bool:
        return 400 <= self.status < 500

    def run(self, seconds: float, check: Callable[[], None]) -> Value:
        error = asyncio.run(self._watch(seconds, check))
        if self.results:  # a failure to say goodbye changes nothing
            return self.results[0]
        cause = self._cause(error, seconds)
        raise NoAnswer(cause) if self.begun and (self.accepted or not self.refused) else NotSent(cause)

    async def _watch(self, seconds: float, check: Callable[[], None]) -> BaseException | None:
        """Gives the error that ended it, or None if time ran out."""
        talk, loop = asyncio.create_task(self._talk()), asyncio.get_running_loop()
        deadline = loop.time() + seconds
        try:
            while not talk.done() and loop.time() < deadline and not self.unusable:
                await asyncio.wait([talk], timeout=_CHECK_SECONDS)
                if not self.results:
                    check()
            return talk.exception() if talk.done() else None
        finally:
            talk.cancel()
            await asyncio.gather(talk, return_exceptions=True)

    async def _talk(self) -> None:
        # A packed reply could swell far past the cap.
        headers = {"Accept-Encoding": "identity"} | (
            {"Authorization": f"Bearer {self.key}"} if self.key else {}
        )
        timeout = httpx2.Timeout(CONNECT_SECONDS, read=None)
        async with async_http_client(
            headers=headers, timeout=timeout, event_hooks={"response": [self._see]}
        ) as http:
            transport = streamable_http_client(self.url, http_client=http, max_sse_event_size=None)
            async with Client(transport, validate_tool_results=False) as client:
                self.begun, self.status = True, 0
                self.results.append(await self.work(client))

    async def _see(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self.status = response.status_code
            self.accepted |= self.begun and not self.refused
        if response.headers.get("Content-Encoding", "identity") != "identity":
            self._give_up("The server compressed its reply, though it was asked not to.")
        too_large = f"The server's reply is larger than the limit of {MOST_BYTES:,} bytes."
        response.stream = _Capped(response.stream, lambda: self._give_up(too_large))

    def _give_up(self, cause: str) -> None:
        self.unusable = cause
        raise httpx2.ReadError(cause)

    def _cause(self, error: BaseException | None, seconds: float) -> str:
        """In our own words: the server's might hold anything, and this goes into the log."""
        errors = list(_leaves(error))
        if self.unusable or (named := next((e for e in errors if isinstance(e, NoConnection)), None)):
            return self.unusable or str(named)
        if self.status in (401, 403):
            return f"The server {'refused the key' if self.key else 'wants a key'} (HTTP {self.status})."
        if error is None:
            return f"The server did not answer within {seconds:g} s."
        if not self.begun and any(isinstance(each, httpx2.TransportError) for each in errors):
            return "The server cannot be reached. Check its address."
        if self.begun:
            return (
                f"The server failed (HTTP {self.status})." if self.status >= 400 else "The server broke off."
            )
        return f"No streamable HTTP server answers there (HTTP {self.status}). Most end in /mcp."


def _leaves(error: BaseException | None) -> Iterator[BaseException]:
    if error:
        yield error
        for inner in error.exceptions if isinstance(error, BaseExceptionGroup) else [error.__cause__]:
            yield from _leaves(inner)
