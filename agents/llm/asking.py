"""Ask a model for one structured reply: fit the prompt to the window, and ask again if need be."""

import zlib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

from pydantic import JsonValue

from agents.endpoints import connection_to
from agents.failures import BadReply
from agents.journal import Call, Journal, Result, Usage
from agents.llm.completion import Completion, Request
from agents.llm.dialects import memory_of
from agents.llm.fitting import as_json, fit, schema_of, size_of, tokens_in
from agents.llm.replies import Reply, Unusable, read_reply
from agents.protocol import Message, ProfileTerms
from audit.log import Entry

__all__ = ["Asker", "Reply", "TooLarge"]

TRIES = 3
SMALLEST_WINDOW = 1_500
REPLY_SHARE, LONGEST_REPLY = 0.25, 32_000
BRIEF_SHARE = 0.5  # of the room, when the material would fill the rest
ECHO_CHARACTERS = 600
NUDGE = "Reply with one JSON object in the shape that you were given, and nothing else."
FRAME_TOKENS = 10  # of the JSON around the material


class TooLarge(BadReply):
    """What must be sent does not fit the model's window."""


class Asker:
    def __init__(self, profile: ProfileTerms, journal: Journal) -> None:
        self._profile = profile
        self._journal = journal
        self.window = profile.context_tokens

    def ask(
        self,
        prompt: str,
        reply: type[Reply],
        brief: Mapping[str, object],
        material: Sequence[object] = (),
        *,
        whole: bool = False,
    ) -> tuple[Reply, int]:
        """Send `brief` and one chunk of `material`, from its start. Also returns the chunk's length.

        What is too long even so is shortened, unless each item must be seen `whole`.
        """
        corrections: list[dict[str, str]] = []
        problem, tries, doubted, model = "", 0, 0, self._profile.model
        while tries < TRIES:
            request, shown = self._compose(prompt, reply, brief, material, corrections, whole=whole)
            completion = self._complete(prompt, request, attempt=tries)
            if count := completion.round_count:
                # Chance, or a prompt that only just overran? A longer one that counts the same settles it.
                if not doubted:
                    doubted, brief = count, {**brief, "reminder": NUDGE}
                    continue
                if count == doubted:
                    self._shrink(request, Completion(end="truncated", window=2 * count))
                    # The client saw two whole replies, so it cannot know.
                    memory_of(connection_to(model, self._profile.endpoint), model).window = self.window
                    continue
            if completion.end in ("overflow", "truncated"):
                self._shrink(request, completion)
                continue
            if completion.end == "cut" and _repeats_itself(completion.text):
                raise BadReply(f"The model {model} repeated itself until it was cut off.")
            try:
                if completion.end != "whole":
                    # Repair would close a cut-off string, and turn half a figure into an answer.
                    raise Unusable(
                        "it was cut off; write less" if completion.end == "cut" else "it was withheld"
                    )
                return read_reply(completion.text, reply), shown
            except Unusable as error:
                problem, tries = str(error), tries + 1
                echo = completion.text[: min(ECHO_CHARACTERS, self.window // 30)].strip()
                corrections = [
                    {"role": "assistant", "content": echo or "(empty)"},
                    {"role": "user", "content": f"That reply was unusable: {problem}. Send one JSON object."},
                ]
        raise BadReply(f"The model {model} gave no usable reply in {TRIES} tries: {problem}.")

    def _compose(
        self,
        prompt: str,
        reply: type[Message],
        brief: Mapping[str, object],
        material: Sequence[object],
        corrections: Sequence[dict[str, str]],
        *,
        whole: bool,
    ) -> tuple[Request, int]:
        def request(content: Mapping[str, object]) -> Request:
            opening = [("system", _prompt(prompt, briefed=bool(brief))), ("user", as_json(content))]
            return Request(
                model=self._profile.model,
                messages=(*({"role": role, "content": text} for role, text in opening), *corrections),
                reply_schema=schema_of(reply),
                max_tokens=min(int(self.window * REPLY_SHARE), LONGEST_REPLY),
            )

        empty = request({})
        room = self.window - empty.max_tokens - size_of(empty) - FRAME_TOKENS
        most = self._profile.chunk_tokens or room
        sizes = [tokens_in(item) + 1 for item in material]
        brief = fit(brief, max(room - min(sum(sizes), most), int(room * BRIEF_SHARE)))
        room -= tokens_in(brief)
        chunk, left = list(material[:1]), min(room, most) - sum(sizes[:1])
        for item, size in zip(material[1:], sizes[1:], strict=True):
            if (left := left - size) < 0:
                break
            chunk.append(item)
        if chunk and sizes[0] > room and not whole:
            chunk = [fit({"item": chunk[0]}, room)["item"]]
        composed = request({**brief, "material": chunk} if chunk else brief)
        if size_of(composed) + composed.max_tokens > self.window:
            raise self._too_large()
        return composed, len(chunk)

    def _complete(self, prompt: str, request: Request, *, attempt: int) -> Completion:
        endpoint = self._profile.endpoint
        connection = connection_to(request.model, endpoint)  # now: the call holds no database connection

        def run() -> Result:
            from agents.llm.client import complete  # openai takes a second to import

            completion, usage = complete(request, connection, check=self._journal.check)
            return Result(completion.model_dump(), usage)

        inputs: JsonValue = [request.model_dump(mode="json"), attempt, endpoint]
        call = Call(
            kind="model",
            name=prompt,
            summary=request.model,
            inputs=inputs,
            model=request.model,
            endpoint=endpoint,
            most=Usage(input_tokens=size_of(request), output_tokens=request.max_tokens),
        )
        return Completion.model_validate(self._journal.step(call, run))

    def _shrink(self, request: Request, completion: Completion) -> None:
        # An overflow is a stored step like any other, so a resumed attempt shrinks in the same way.
        if 0 < completion.window < min(self.window, size_of(request) + request.max_tokens):
            self.window = completion.window
        else:
            self.window = min(self.window // 2, size_of(request))
        if self.window < SMALLEST_WINDOW:
            raise self._too_large()
        cause = "silently cut a prompt" if completion.end == "truncated" else "has a smaller window than set"
        summary = f"{request.model} {cause}, so requests now have at most {self.window:,} tokens"
        self._journal.emit(Entry(type="context_shrunk", summary=summary, data={"window": self.window}))

    def _too_large(self) -> TooLarge:
        return TooLarge(f"The context window of the model {self._profile.model} is too small for this work.")


def _repeats_itself(text: str) -> bool:
    """Asking such a model again would only cost another reply of full length."""
    ending = text[-3_000:].encode()
    return len(zlib.compress(ending)) * 6 < len(ending)


@cache
def _prompt(name: str, *, briefed: bool) -> str:
    """The common part explains a brief, and a judge is given none."""
    folder, parts = files("agents") / "prompts", (name, "common") if briefed else (name,)
    return "\n".join((folder / f"{part}.md").read_text("utf-8") for part in parts)
