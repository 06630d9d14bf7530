"""Ask a model for one structured reply: fit the prompt to the window, and ask again if need be."""

import json
import zlib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

from pydantic import JsonValue

from agents.failures import BadReply
from agents.journal import Call, Journal, Result, Usage
from agents.llm.completion import Completion, Request
from agents.llm.replies import Reply, Unusable, read_reply
from agents.protocol import ProfileTerms

__all__ = ["Asker", "Reply"]

TRIES = 3
SMALLEST_WINDOW = 1_500
REPLY_SHARE = 0.25  # of the window
ECHO_CHARACTERS = 600


def estimate_tokens(text: str) -> int:
    """On the high side: three bytes are one Chinese character, or under one English token."""
    return len(text.encode()) // 3 + 1


class Asker:
    def __init__(self, profile: ProfileTerms, journal: Journal) -> None:
        self._model = profile.model
        self._window = profile.context_tokens
        self._journal = journal

    def ask(
        self, prompt: str, reply: type[Reply], brief: Mapping[str, object], material: Sequence[object] = ()
    ) -> tuple[Reply, int]:
        """`brief` is always sent, and as much of `material`, from its start, as fits."""
        corrections: list[dict[str, str]] = []
        problem, tries = "", 0
        while tries < TRIES:
            messages, shown = self._compose(prompt, brief, material)
            request = Request(
                model=self._model,
                messages=(*messages, *corrections),
                reply_schema=reply.model_json_schema(),
                max_tokens=int(self._window * REPLY_SHARE),
            )
            completion = self._complete(prompt, request, attempt=tries)
            if completion.end == "overflow":
                self._shrink(request)
                continue
            if completion.end == "cut" and _repeats_itself(completion.text):
                raise BadReply(f"The model {self._model} repeated itself until it was cut off.")
            try:
                if completion.end != "whole":
                    # Repair would close a cut-off string, and turn half a figure into an answer.
                    raise Unusable(
                        "it was cut off; write less" if completion.end == "cut" else "it was withheld"
                    )
                return read_reply(completion.text, reply), shown
            except Unusable as error:
                problem, tries = str(error), tries + 1
                corrections = [
                    {"role": "assistant", "content": completion.text[:ECHO_CHARACTERS].strip() or "(empty)"},
                    {"role": "user", "content": f"That reply was unusable: {problem}. Send one JSON object."},
                ]
        raise BadReply(f"The model {self._model} gave no usable reply in {TRIES} tries: {problem}.")

    def _compose(
        self, prompt: str, brief: Mapping[str, object], material: Sequence[object]
    ) -> tuple[list[dict[str, str]], int]:
        instructions = _prompt(prompt)
        room = (
            self._window * (1 - REPLY_SHARE) - estimate_tokens(instructions + _json(brief)) - ECHO_CHARACTERS
        )
        shown = 0
        for item in material:
            room -= estimate_tokens(_json(item))
            if room < 0 and shown:
                break
            shown += 1
        content = {**brief, "material": material[:shown]} if material else brief
        return [
            {"role": "system", "content": instructions},
            {"role": "user", "content": _json(content)},
        ], shown

    def _complete(self, prompt: str, request: Request, *, attempt: int) -> Completion:
        def run() -> Result:
            from agents.llm.client import complete  # openai takes a second to import

            completion, usage = complete(request, check=self._journal.check)
            return Result(completion.model_dump(), usage)

        inputs: JsonValue = [request.model_dump(mode="json"), attempt]
        most = Usage(input_tokens=_size(request), output_tokens=request.max_tokens)
        call = Call(
            kind="model", name=prompt, summary=self._model, inputs=inputs, model=self._model, most=most
        )
        return Completion.model_validate(self._journal.step(call, run))

    def _shrink(self, request: Request) -> None:
        # An overflow is a stored step like any other, so a resumed attempt shrinks in the same way.
        self._window = min(self._window // 2, _size(request))
        if self._window < SMALLEST_WINDOW:
            raise BadReply(f"The context window of the model {self._model} is too small for this work.")


def _repeats_itself(text: str) -> bool:
    """Asking such a model again would only cost another reply of full length."""
    ending = text[-3_000:].encode()
    return len(zlib.compress(ending)) * 6 < len(ending)


def _size(request: Request) -> int:
    return estimate_tokens(_json([request.messages, request.reply_schema]))


@cache
def _prompt(name: str) -> str:
    folder = files("agents") / "prompts"
    return "\n".join((folder / f"{part}.md").read_text("utf-8") for part in (name, "common"))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
