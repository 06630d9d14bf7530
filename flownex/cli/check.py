"""`flownex check`: the verifier's verdict on claims that come with their own passages."""

import argparse
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from django.conf import settings
from pydantic import FiniteFloat, JsonValue, StringConstraints, ValidationError

from agents.failures import Failure, Interrupted, ModelDown, Suspended
from agents.journal import Call, Result
from agents.llm.replies import explain
from agents.protocol import Message, ProfileTerms
from agents.verifier import Ruling, choose_judge, verify_texts
from agents.verifier.judge import BATCH
from audit.log import Entry
from flownex.cli.files import read_text
from flownex.cli.terminal import print_json
from tenants.refusal import Refusal

LONGEST_CLAIM, LONGEST_LINE = 5_000, 200_000  # characters
RETRIES, LONGEST_WAIT = 2, 60


class Line(Message):
    id: str | int | FiniteFloat
    claim: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_CLAIM)]
    passages: tuple[str, ...]


class _Unrecorded:
    """A journal that keeps nothing. With no task to pause, it waits out a short outage itself."""

    def __init__(self) -> None:
        self.stopped = threading.Event()

    def step(self, call: Call, run: Callable[[], Result]) -> JsonValue:
        for tries in range(RETRIES):
            try:
                return run().value
            except ModelDown as outage:
                self.stopped.wait(
                    min(outage.retry_after or settings.FLOWNEX_BACKOFF_SECONDS * 2**tries, LONGEST_WAIT)
                )
                self.check()
        return run().value

    def emit(self, entry: Entry) -> None:
        pass

    def check(self) -> None:
        if self.stopped.is_set():
            raise Interrupted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help='JSON lines of {"id", "claim", "passages": [text]}; - for standard input'
    )


def run(arguments: argparse.Namespace) -> None:
    lines = _read(arguments.file)
    for line, ruling in zip(
        lines, check_claims([(line.claim, line.passages) for line in lines]), strict=True
    ):
        confidence = round(float(ruling.confidence), 4)
        print_json(
            {
                "id": line.id,
                "verdict": ruling.verdict,
                "confidence": confidence,
                "reason": ruling.reason,
                "method": ruling.method,
            }
        )


def check_claims(claims: Sequence[tuple[str, Sequence[str]]]) -> Iterator[Ruling]:
    """In order, by whichever judge is configured. Batches are judged side by side."""
    journal = _Unrecorded()
    profile = ProfileTerms(
        name="check",
        model=settings.FLOWNEX_MODEL,
        timeout=settings.FLOWNEX_MODEL_TIMEOUT,
        max_steps=0,
        context_tokens=settings.FLOWNEX_MODEL_CONTEXT,
    )
    judge = choose_judge(profile, journal)
    batches = (claims[start : start + BATCH] for start in range(0, len(claims), BATCH))
    pool = ThreadPoolExecutor(settings.FLOWNEX_MODEL_CONCURRENCY if judge else 1)
    try:
        for rulings in pool.map(lambda batch: verify_texts(batch, judge=judge), batches):
            yield from rulings
    except (Failure, Suspended) as error:
        raise Refusal(str(error)) from error
    finally:
        journal.stopped.set()
        pool.shutdown(cancel_futures=True)


def _read(name: str) -> list[Line]:
    numbered = enumerate(read_text(name).split("\n"), start=1)
    lines = [_parse(line, where=f"{name}, line {number}") for number, line in numbered if line.strip()]
    if not lines:
        raise Refusal(f"{name} holds no claims.")
    return lines


def _parse(line: str, *, where: str) -> Line:
    if len(line) > LONGEST_LINE:
        raise Refusal(f"{where} is longer than {LONGEST_LINE:,} characters.")
    try:
        return Line.model_validate_json(line)
    except ValidationError as error:
        problem = explain(error).removeprefix(": ")
        raise Refusal(f'{where} is not {{"id", "claim", "passages": [text]}}: {problem}.') from None
