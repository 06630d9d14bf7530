"""One request to a model, where it goes, and how it ended."""

from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

from agents.protocol import Message


@dataclass(frozen=True, kw_only=True)
class Connection:
    url: str
    key: str = field(repr=False, compare=False)
    endpoint: int | None = None  # a tenant's own; None is the operator's

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2] or self.url


class Request(Message):
    model: str
    messages: tuple[dict[str, str], ...]
    reply_schema: dict[str, Any]
    max_tokens: int


class Completion(Message):
    text: str = ""  # without the model's reasoning
    end: Literal["whole", "cut", "withheld", "overflow", "truncated"]
    window: int = 0  # after the last two: the most tokens that may fit, if the provider let on
    round_count: int = 0  # the prompt's tokens as counted, if that is a number that a window might have
