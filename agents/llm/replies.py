"""Turn a model's text into a validated reply, or say what is wrong with it."""

from typing import TypeVar

import json_repair
from pydantic import ValidationError

from agents.protocol import Message
from knowledge.storable import storable

Reply = TypeVar("Reply", bound=Message)


class Unusable(Exception):
    """The message tells the model what to put right."""


def read_reply(text: str, reply: type[Reply]) -> Reply:
    thoughts, closed, answer = text.rpartition("</think>")
    if closed and not answer.strip():
        # Some models leave the answer inside the block, or close one that they never opened.
        answer = thoughts.replace("<think>", "")
    value = json_repair.loads(answer)
    if isinstance(value, list):
        value = next((item for item in reversed(value) if _fits(item, reply)), None)
    if not _fits(value, reply):
        raise Unusable(f"it held no JSON object with the fields {', '.join(reply.model_fields)}")
    try:
        return reply.model_validate(_scrub(value))
    except ValidationError as error:
        raise Unusable(explain(error)) from None


def explain(error: ValidationError) -> str:
    problems = error.errors(include_input=False, include_url=False)[:5]
    return "; ".join(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in problems)


def _fits(value: object, reply: type[Message]) -> bool:
    return isinstance(value, dict) and not value.keys().isdisjoint(reply.model_fields)


def _scrub(value: object) -> object:
    """Drop nulls, which models write for "nothing here", and characters that cannot be stored."""
    if isinstance(value, dict):
        return {storable(key): _scrub(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_scrub(item) for item in value if item is not None]
    return storable(value) if isinstance(value, str) else value
