"""What an agent needs from whoever runs it. The control plane hands in a fenced one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, Protocol
from uuid import UUID

from pydantic import JsonValue

from agents.failures import Check
from agents.protocol import Message
from audit.log import Entry

# What a tool does outside FlowNex: nothing, something that must not be repeated, or that also needs approval.
Effect = Literal["none", "once", "approved"]


class Usage(Message):
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0  # the part of the input that the provider had cached


@dataclass(frozen=True, kw_only=True)
class Call:
    """One model or tool call."""

    kind: Literal["model", "tool"]
    name: str  # of the prompt or the tool
    summary: str
    inputs: JsonValue  # everything that the result depends on
    model: str = ""
    endpoint: int | None = None  # the tenant's own, if the model is not the operator's
    most: Usage = field(default_factory=Usage)  # what a model call can use at worst
    timeout: float | None = None  # seconds, if the call has a deadline of its own
    replay: bool = True  # false for calls that are cheap and must see, or change, the present
    effect: Effect = "none"
    arguments: JsonValue = None  # of a tool, as a person is shown them


@dataclass(frozen=True)
class Result:
    value: JsonValue
    usage: Usage = field(default_factory=Usage)


class Journal(Protocol):
    def step(self, call: Call, run: Callable[[], Result]) -> JsonValue:
        """Give the stored result of an identical call, or run it, store it and charge it to the budget."""

    def emit(self, entry: Entry) -> None: ...

    def check(self) -> None:
        """Raise if the attempt must stop. It touches no database, so a wait may call it often."""


@dataclass(frozen=True, kw_only=True)
class Standing:
    """The attempt as the scheduler knows it now, whatever its token says."""

    node_id: UUID
    attempt_id: UUID
    fence: int
    closed: tuple[UUID, ...]  # collections that the task's creator may no longer open


class AttemptJournal(Journal, Protocol):
    """What the sandbox needs besides."""

    def standing(self) -> Standing:
        """Raises `Interrupted` if another attempt holds the node by now."""

    def refused(self, *, tool: str, check: Check, reason: str) -> None:
        """Record a refusal and tell the scheduler, which may end the attempt by raising."""
