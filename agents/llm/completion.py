"""One request to a model, and how it ended."""

from typing import Any, Literal

from agents.protocol import Message


class Request(Message):
    model: str
    messages: tuple[dict[str, str], ...]
    reply_schema: dict[str, Any]
    max_tokens: int


class Completion(Message):
    text: str = ""
    end: Literal["whole", "cut", "withheld", "overflow"]
