"""What a tool is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from agents.protocol import Message
from agents.sandbox.tokens import Grant

Arguments = TypeVar("Arguments", bound=Message)
Answer = TypeVar("Answer", bound=Message)


@dataclass(frozen=True)
class Access:
    """All that a running tool has: the grant, the attempt's unsaved files, and the signal to stop."""

    grant: Grant
    written: dict[str, str]
    check: Callable[[], None]


@dataclass(frozen=True, kw_only=True)
class Tool(Generic[Arguments, Answer]):
    name: str
    description: str  # for models
    arguments: type[Arguments]
    answer: type[Answer]
    run: Callable[[Arguments, Access], Answer]
    summary: Callable[[Arguments], str]  # for the log
    permit: Callable[[Arguments, Grant], None] = lambda arguments, grant: None  # raises `Denied`
    replay: bool = True
    timeout: float = 60  # seconds
