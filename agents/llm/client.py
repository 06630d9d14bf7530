"""Send one request through `openai`, and sort out the ways in which providers answer."""

import asyncio
import re
import ssl
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai
from django.conf import settings
from openai.types.chat import ChatCompletion

from agents.failures import Failure, ModelDown, ModelRefused, TimedOut
from agents.journal import Usage
from agents.llm.completion import Completion, Request
from knowledge.storable import storable

CHECK_SECONDS = 0.2
OVERFLOW = re.compile(r"context.{0,20}(length|size|window)|range of input length|request too large", re.I)
NO_CREDIT = re.compile(r"credit_balance|_limit_exceeded.*insufficient|arrearage|overdue|free allocated", re.I)


@dataclass
class Dialect:
    """What one model has been found to accept. No format or cap field works with every provider."""

    formats_refused: int = 0
    cap_field: str = "max_tokens"

    def options(self, request: Request) -> dict[str, Any]:
        formats: list[dict[str, Any]] = [
            {
                "response_format": {
                    "type": "json_schema",
                    "json_schema": {"name": "reply", "schema": request.reply_schema},
                }
            },
            {"response_format": {"type": "json_object"}},
            {},
        ]
        return formats[self.formats_refused] | (
            {self.cap_field: request.max_tokens} if self.cap_field else {}
        )

    def adapt(self, sent: dict[str, Any], complaint: str) -> bool:
        """Step down from what was `sent`, if the complaint is about it."""
        if "response_format" in sent and re.search(r"response.format|json|schema|grammar", complaint, re.I):
            self.formats_refused = 1 if "json_schema" in sent["response_format"] else 2
        elif "max_tokens" in sent and "max_completion_tokens" in complaint:
            self.cap_field = "max_completion_tokens"
        elif any(field in sent and field in complaint for field in ("max_tokens", "max_completion_tokens")):
            self.cap_field = ""
        else:
            return False
        return True


def complete(request: Request, *, check: Callable[[], None]) -> tuple[Completion, Usage]:
    """`check` is called while waiting; if it raises, the connection is closed at once."""
    if not request.model:
        raise ModelRefused("This task runs on a model, and FLOWNEX_MODEL is not set here.")
    dialect = _dialect(settings.OPENAI_BASE_URL, request.model)
    while True:
        options = dialect.options(request)
        try:
            return _read(asyncio.run(_send(request, options, check)))
        except (openai.APIConnectionError, httpx2.InvalidURL):
            raise ModelDown(f"The model endpoint at {_host()} cannot be reached.") from None
        except openai.APIStatusError as error:
            complaint = f"{error.code} {error.type} {error.message}"
            if error.status_code == 413 or OVERFLOW.search(complaint):
                return Completion(end="overflow"), Usage()
            if error.status_code not in (400, 422) or not dialect.adapt(options, complaint):
                raise _cause(error, complaint) from None
        except ValueError:
            raise ModelDown(f"The model endpoint at {_host()} sent a reply that is not JSON.") from None


async def _send(request: Request, options: dict[str, Any], check: Callable[[], None]) -> object:
    async with openai.AsyncOpenAI(
        base_url=settings.OPENAI_BASE_URL,
        api_key=settings.OPENAI_API_KEY or "none",
        max_retries=0,
        timeout=httpx2.Timeout(None, connect=10),
        http_client=httpx2.AsyncClient(verify=_tls()),
    ) as client:
        arguments: dict[str, Any] = {"model": request.model, "messages": request.messages, **options}
        call = asyncio.ensure_future(client.chat.completions.create(**arguments))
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


def _read(response: object) -> tuple[Completion, Usage]:
    # A proxy's HTML page, or an error with status 200, raises nothing in the library.
    if not isinstance(response, ChatCompletion) or not response.choices or not response.choices[0].message:
        raise ModelDown(f"The model endpoint at {_host()} answered, but not with a chat completion.")
    choice, counts = response.choices[0], response.usage
    details = counts.prompt_tokens_details if counts else None
    usage = Usage(
        input_tokens=(counts.prompt_tokens or 0) if counts else 0,
        output_tokens=(counts.completion_tokens or 0) if counts else 0,
        cached_tokens=(details.cached_tokens or 0) if details else 0,
    )
    text = storable(str(choice.message.content or ""))
    if choice.finish_reason == "content_filter" or choice.message.refusal:
        return Completion(end="withheld"), usage
    cut = str(choice.finish_reason) in ("length", "aborted", "insufficient_system_resource")
    return Completion(text=text, end="cut" if cut else "whole"), usage


def _cause(error: openai.APIStatusError, complaint: str) -> Exception:
    status, where = error.status_code, f"The model endpoint at {_host()}"
    # OpenAI says insufficient_quota in `type` for spent credit. Qwen uses the word for a rate limit.
    spent = error.type == "insufficient_quota" and "aliyuncs" not in _host()
    if status == 402 or spent or NO_CREDIT.search(complaint):
        return ModelRefused(f"{where} says that the account's credit is spent (HTTP {status}).")
    if status in (401, 403):
        return ModelRefused(f"{where} refused the key (HTTP {status}). Check OPENAI_API_KEY.")
    if status == 404:
        return ModelRefused(f"{where} knows no such model or path. Check FLOWNEX_MODEL and OPENAI_BASE_URL.")
    if status in (408, 409, 429) or status >= 500:
        wait = error.response.headers.get("retry-after", "")
        state = "is limiting our rate" if status == 429 else "is failing"
        return ModelDown(
            f"{where} {state} (HTTP {status}).", retry_after=int(wait) if wait.isdecimal() else 0
        )
    # The provider's message may quote the prompt, which must stay out of the log.
    return Failure(f"{where} refused the request (HTTP {status}, {str(error.code or error.type)[:60]}).")


def _host() -> str:
    return str(urlsplit(settings.OPENAI_BASE_URL).netloc.rpartition("@")[2] or settings.OPENAI_BASE_URL)


@cache
def _dialect(base_url: str, model: str) -> Dialect:
    return Dialect()


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
