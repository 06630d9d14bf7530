"""Turn a model's text into a validated reply, or say what is wrong with it."""

import re
from typing import TypeVar

import json_repair
from pydantic import ValidationError

from agents.protocol import Message
from knowledge.storable import storable

Reply = TypeVar("Reply", bound=Message)

_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?', re.S)
# JSON would read the backslash and first letter of these LaTeX commands as a control character.
_LATEX = re.compile(
    r"\\\\|\\(?=[bfr][a-z]|t(?:imes|ext[a-z]*|heta|ilde|au|o)(?![a-z])|n(?:eq|abla)(?![a-z]))"
)


class Unusable(Exception):
    """The message tells the model what to put right."""


def without_reasoning(text: str) -> str:
    # In a reply that opens as JSON, a tag within a string is only being quoted.
    if "</think>" not in (_STRING.sub("", text) if text.lstrip().startswith(("{", "```")) else text):
        return "" if text.lstrip().startswith("<think>") and not text.rstrip().endswith("}") else text
    thoughts, _, answer = text.partition("</think>")
    # Some models leave the answer inside the block, or close one that they never opened.
    return without_reasoning(answer.strip() or thoughts.replace("<think>", ""))


def read_reply(text: str, reply: type[Reply]) -> Reply:
    answer = without_reasoning(text)
    # A gateway may call a cut-off reply finished, and repair would close it without a word.
    frame = _STRING.sub("", answer[answer.find("{") :])
    if frame.count("{") > frame.count("}"):
        raise Unusable("its JSON was not closed")
    value = json_repair.loads(_LATEX.sub(r"\\\\", answer))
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
