"""Name the cause of a provider's error. Its own words may quote the prompt, so they are never passed on."""

import re
from contextlib import suppress
from email.utils import parsedate_to_datetime

import httpx2
import openai
from django.utils import timezone

from agents.failures import Failure, ModelDown, ModelRefused
from agents.llm.completion import Connection

_OVERFLOW = re.compile(
    r"context.{0,20}(length|size|window)|range of input length|request too large|max_model_len", re.I
)
_WINDOW = re.compile(
    r"(?:context length is |context size \(|length should be \[1, ?|\bLimit |max_model_len=[a-z_=]*)(\d+)"
)
_NO_CREDIT = re.compile(
    r"credit_balance|(spend|usage)_limit_exceeded|arrearage|overdue|free allocated|FreeTierOnly", re.I
)
_QWEN = re.compile(r"aliyun|alibaba|qwen|qwq|allocated quota", re.I)


def complaint_of(error: openai.APIStatusError) -> str:
    return f"{error.code} {error.type} {error.message}"


def overflow_of(error: openai.APIStatusError) -> int | None:
    """None unless the request was too large. Otherwise the most tokens allowed, or 0 if that is not said."""
    complaint = complaint_of(error)
    if error.status_code != 413 and not _OVERFLOW.search(complaint):
        return None
    stated = _WINDOW.search(complaint)
    return int(stated[1]) if stated else 0


def cause_of(error: openai.APIStatusError, connection: Connection, model: str) -> Exception:
    status, complaint, host = error.status_code, complaint_of(error), connection.host
    own = connection.endpoint is not None
    # OpenAI says insufficient_quota for spent credit. Qwen uses the word for its tokens a minute.
    spent = error.type == "insufficient_quota" and not _QWEN.search(f"{host} {model} {complaint}")
    if status == 402 or spent or _NO_CREDIT.search(complaint):
        return ModelRefused(
            f"The model endpoint at {host} says that the account's credit is spent (HTTP {status})."
            " Top it up."
        )
    if status in (401, 403):
        remedy = "Check it on the Agents page" if own else "Check OPENAI_API_KEY"
        return ModelRefused(f"The model endpoint at {host} refused the key (HTTP {status}). {remedy}.")
    if status in (404, 405) or status < 400:
        remedy = "both on the Agents page" if own else "FLOWNEX_MODEL and OPENAI_BASE_URL"
        return ModelRefused(
            f"The model endpoint at {host} knows no such model or path. Check {remedy}."
            " Most paths end in /v1."
        )
    if status in (408, 409, 429) or status >= 500:
        wait = _wait(error.response.headers)
        if status == 429:
            return ModelDown(
                f"The model endpoint at {host} is limiting our rate (HTTP {status}).", retry_after=wait
            )
        return ModelDown(f"The model endpoint at {host} is failing (HTTP {status}).", retry_after=wait)
    code = str(error.code or error.type)[:60]
    return Failure(f"The model endpoint at {host} refused the request (HTTP {status}, {code}).")


def _wait(headers: httpx2.Headers) -> float:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", told := headers.get(name, "")):
            return float(told) * unit
    with suppress(ValueError, TypeError):
        return max(
            (parsedate_to_datetime(headers.get("retry-after", "")) - timezone.now()).total_seconds(), 0
        )
    return 0
