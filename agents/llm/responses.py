"""Read what a provider sent, whole or as a stream, and tell how the reply really ended."""

from collections.abc import AsyncIterable

from openai.types.chat import ChatCompletion, ChatCompletionChunk
from pydantic import BaseModel, NonNegativeInt

from agents.journal import Usage
from agents.llm.completion import Completion, Request
from agents.llm.fitting import estimate_tokens, size_of
from agents.llm.replies import without_reasoning
from knowledge.storable import storable

CUT = ("length", "aborted", "insufficient_system_resource")
SMALLEST_COUNT = 512  # a lower one is no model's window: it comes from a gateway that does not count
MOST_BYTES_A_TOKEN = 7


# The library validates nothing that it receives, so these do.


class _Said(BaseModel):
    content: str | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None


class _Choice(BaseModel):
    message: _Said | None = None
    delta: _Said | None = None
    finish_reason: str | None = None


class _Details(BaseModel):
    cached_tokens: NonNegativeInt | None = None
    reasoning_tokens: NonNegativeInt | None = None


class _Counts(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    prompt_cache_hit_tokens: NonNegativeInt | None = None  # DeepSeek's
    prompt_tokens_details: _Details | None = None
    completion_tokens_details: _Details | None = None


class _Piece(BaseModel):
    choices: list[_Choice] | None = None
    usage: _Counts | None = None


class Response:
    def __init__(self, pieces: list[_Piece]) -> None:
        choices = [piece.choices[0] for piece in pieces if piece.choices]
        said = [part for choice in choices if (part := choice.message or choice.delta)]
        if not said:
            raise ValueError("No message.")
        self._content = "".join(part.content or "" for part in said)
        self._reasoning = "".join(part.reasoning_content or part.reasoning or "" for part in said)
        self._refused = any(part.refusal for part in said)
        self.finish = next((choice.finish_reason for choice in choices if choice.finish_reason), "")
        counts = next((piece.usage for piece in reversed(pieces) if piece.usage), _Counts())
        cached = (counts.prompt_tokens_details or _Details()).cached_tokens or counts.prompt_cache_hit_tokens
        self._usage = Usage(
            input_tokens=counts.prompt_tokens or 0,
            output_tokens=counts.completion_tokens or 0,
            cached_tokens=cached or 0,
        )
        hidden = (counts.completion_tokens_details or _Details()).reasoning_tokens
        self.thought = bool(self._reasoning or hidden or self._content.lstrip().startswith("<think>"))

    def charge(self, request: Request) -> Usage:
        """A stream that broke, or a gateway, may give no counts. A cap has to hold all the same."""
        written = estimate_tokens(self._reasoning + self._content)
        return Usage(
            input_tokens=self._usage.input_tokens or size_of(request),
            output_tokens=self._usage.output_tokens or min(written, request.max_tokens),
            cached_tokens=self._usage.cached_tokens,
        )

    def completion(self, request: Request) -> Completion:
        counted = self._usage.input_tokens
        if _was_truncated(request, counted):
            # Ollama keeps the whole window or, in newer versions, half of it.
            return Completion(end="truncated", window=2 * counted)
        if self.finish == "content_filter" or self._refused:
            return Completion(end="withheld")
        if self.finish in CUT:
            return Completion(text=storable(without_reasoning(self._content)), end="cut")
        # A server's reasoning parser can take a reply that the schema forced for reasoning.
        misplaced = self._reasoning if self._reasoning.lstrip().startswith("{") else ""
        text = storable(without_reasoning(self._content.strip() or misplaced))
        return Completion(text=text, end="whole", round_count=counted if _is_round(counted) else 0)


def read_response(response: object) -> Response:
    """A proxy's HTML page, or an error with status 200, raises nothing in the library. Here it does."""
    if not isinstance(response, ChatCompletion):
        raise ValueError("Not a completion.")
    return Response([_Piece.model_validate(response, from_attributes=True)])


async def gather(chunks: AsyncIterable[ChatCompletionChunk]) -> Response:
    response = Response([_Piece.model_validate(chunk, from_attributes=True) async for chunk in chunks])
    response.finish = response.finish or "aborted"
    return response


def _was_truncated(request: Request, counted: int) -> bool:
    """Far fewer tokens were counted than any tokenizer would find."""
    sent = sum(len(" ".join(message["content"].split()).encode()) for message in request.messages)
    return SMALLEST_COUNT <= counted < sent / MOST_BYTES_A_TOKEN


def _is_round(counted: int) -> bool:
    return counted >= SMALLEST_COUNT and (counted // 4).bit_count() == 1
