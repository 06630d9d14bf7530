"""Send one request through `openai`, in the dialect that the model accepts, and wait as it is told."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import httpx2
import openai
from django.conf import settings

from agents.failures import Failure, ModelDown, ModelRefused, TimedOut
from agents.journal import Usage
from agents.llm.completion import Completion, Connection, Request
from agents.llm.dialects import THINK_LESS, Dialect, memory_of
from agents.llm.errors import cause_of, complaint_of, overflow_of
from agents.llm.fitting import size_of
from agents.llm.responses import Response, gather, read_response
from tenants.outbound.clients import async_http_client
from tenants.outbound.errors import NoConnection, TooLarge

CHECK_SECONDS = 0.2
# A longer wait, or one more, pauses the task, which frees the thread.
LONGEST_WAIT, MOST_WAITS = 20, 3
# The library fills these from the operator's environment.
OPERATORS_HEADERS = {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}


def complete(
    request: Request, connection: Connection, *, check: Callable[[], None]
) -> tuple[Completion, Usage]:
    """`check` is called while waiting; if it raises, the connection is closed at once."""
    memory = memory_of(connection, request.model)
    if 0 < memory.window < size_of(request) + request.max_tokens:
        return Completion(end="overflow", window=memory.window), Usage()
    dialect, waits = memory.dialect, 0
    while True:
        try:
            response = _exchange(request, connection, dialect, check)
            break
        except openai.APIStatusError as error:
            if (window := overflow_of(error)) is not None:
                memory.window = window or memory.window
                return Completion(end="overflow", window=window), Usage()
            if error.status_code in (400, 422) and (other := dialect.after(request, complaint_of(error))):
                dialect = other
                continue
            cause = cause_of(error, connection, request.model)
        waits += 1
        if not (
            isinstance(cause, ModelDown) and 0 < cause.retry_after <= LONGEST_WAIT and waits <= MOST_WAITS
        ):
            raise cause
        _wait(cause.retry_after, check)
    completion = response.completion(request)
    if completion.end == "cut" and response.thought:
        # Its reasoning took the room of its answer, and would again.
        dialect = replace(dialect, switches=tuple(THINK_LESS))
    if completion.end == "truncated":
        memory.window = completion.window
    memory.dialect = dialect
    return completion, response.charge(request)


def _exchange(
    request: Request, connection: Connection, dialect: Dialect, check: Callable[[], None]
) -> Response:
    host = connection.host
    try:
        return asyncio.run(_watch(request, connection, dialect, check))
    except openai.APIStatusError:
        raise
    except (openai.APIConnectionError, httpx2.RequestError, httpx2.InvalidURL) as error:
        if isinstance(cause := error.__cause__ or error, TooLarge):
            raise Failure(f"The model endpoint at {host} sent too much. {cause}") from None
        if isinstance(cause, NoConnection):
            raise (ModelRefused if cause.lasting else ModelDown)(str(cause)) from None
        raise ModelDown(f"The model endpoint at {host} cannot be reached. Check its address.") from None
    except (ValueError, openai.APIError):
        raise ModelDown(f"The model endpoint at {host} answered, but not with a chat completion.") from None


async def _watch(
    request: Request, connection: Connection, dialect: Dialect, check: Callable[[], None]
) -> Response:
    call = asyncio.ensure_future(_send(request, connection, dialect))
    try:
        async with asyncio.timeout(settings.FLOWNEX_MODEL_TIMEOUT):
            while not (await asyncio.wait([call], timeout=CHECK_SECONDS))[0]:
                check()
    except TimeoutError:
        seconds = settings.FLOWNEX_MODEL_TIMEOUT
        raise TimedOut(f"The model {request.model} did not answer within {seconds} s.") from None
    finally:
        call.cancel()
        await asyncio.wait([call])
    return call.result()


async def _send(request: Request, connection: Connection, dialect: Dialect) -> Response:
    operators = connection.endpoint is None
    async with openai.AsyncOpenAI(
        base_url=connection.url,
        api_key=connection.key or "none",  # given none, the library would take the operator's
        max_retries=0,
        timeout=httpx2.Timeout(None, connect=10),
        http_client=async_http_client(checked=not operators),
    ) as client:
        arguments: dict[str, Any] = {
            "model": request.model,
            "messages": request.messages,
            "extra_body": dialect.options(request),
            "extra_headers": {} if operators else OPERATORS_HEADERS,
        }
        if dialect.streams:
            return await gather(await client.chat.completions.create(stream=True, **arguments))
        return read_response(await client.chat.completions.create(**arguments))


def _wait(seconds: float, check: Callable[[], None]) -> None:
    until = time.monotonic() + seconds
    while (left := until - time.monotonic()) > 0:
        time.sleep(min(left, CHECK_SECONDS))
        check()
