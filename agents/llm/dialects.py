"""What a model has been found to accept. No reply format, cap or switch works with every provider."""

import re
import time
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from agents.llm.completion import Connection, Request

TEMPERATURE = 0.2  # left out, it would be 1.0 on Ollama
MEMORY_SECONDS = 3_600  # a server may be upgraded, or given a larger window
# DeepSeek's, Qwen's, vLLM's and llama.cpp's, and OpenAI's. A provider ignores the others', or names them.
THINK_LESS: dict[str, Any] = {
    "thinking": {"type": "disabled"},
    "enable_thinking": False,
    "chat_template_kwargs": {"enable_thinking": False},
    "reasoning_effort": "low",
}
_FORMAT = re.compile(r"response.format|json|schema|grammar", re.I)
_HIGHEST_CAP = re.compile(r"(?:at most|\[1, ?|<= ?|less than or equal to) ?`?(\d+)")


@dataclass(frozen=True)
class Dialect:
    formats_refused: int = 0
    cap_field: str = "max_tokens"  # Ollama ignores the newer name without a word
    highest_cap: int = 0
    switches: tuple[str, ...] = ()  # of THINK_LESS
    refused: frozenset[str] = frozenset()
    streams: bool = False

    def options(self, request: Request) -> dict[str, Any]:
        # Not a strict schema, which cannot describe a tool's arguments. Every reply is validated anyway.
        schema = {"type": "json_schema", "json_schema": {"name": "reply", "schema": request.reply_schema}}
        options = {
            "response_format": (schema, {"type": "json_object"}, None)[self.formats_refused],
            self.cap_field: min(request.max_tokens, self.highest_cap or request.max_tokens),
            "temperature": TEMPERATURE,
            "stream_options": {"include_usage": True} if self.streams else None,
            **{name: THINK_LESS[name] for name in self.switches},
        }
        return {
            name: value for name, value in options.items() if value is not None and name not in self.refused
        }

    def after(self, request: Request, complaint: str) -> "Dialect | None":
        """The next one to try, if the provider's complaint is about something that this one sent."""
        sent, words = self.options(request), set(re.findall(r"\w+", complaint))
        if "enable_thinking" in words and "enable_thinking" not in {*sent, *self.refused}:
            return replace(self, switches=(*self.switches, "enable_thinking"))
        if not self.streams and re.search(r"only supports? stream", complaint, re.I):
            return replace(self, streams=True)
        if "max_tokens" in sent and {"max_tokens", "max_completion_tokens"} & words:
            if "max_completion_tokens" in words and not _HIGHEST_CAP.search(complaint):
                return replace(self, cap_field="max_completion_tokens")
            words.add("max_tokens")
        highest = _HIGHEST_CAP.search(complaint)
        if self.cap_field in words and highest and 0 < int(highest[1]) < sent.get(self.cap_field, 0):
            return replace(self, highest_cap=int(highest[1]))
        if named := words.intersection(sent) - {"response_format"}:
            return replace(self, refused=self.refused | named)
        if "response_format" in sent and _FORMAT.search(complaint):
            return replace(self, formats_refused=self.formats_refused + 1)
        return None


@dataclass
class Memory:
    """What this process has learned of one model at one endpoint."""

    dialect: Dialect = Dialect()  # the last that worked
    window: int = 0  # if it has proved smaller than it was said to be
    since: float = field(default_factory=time.monotonic)


def memory_of(connection: Connection, model: str) -> Memory:
    memory = _memory(connection, model)
    if time.monotonic() - memory.since > MEMORY_SECONDS:
        memory.dialect, memory.window, memory.since = Dialect(), 0, time.monotonic()
    return memory


@lru_cache(maxsize=1_000)
def _memory(connection: Connection, model: str) -> Memory:
    return Memory()
