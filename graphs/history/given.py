"""Exactly what one attempt was given and shown, for tracing where a bad input came from."""

import json
from collections.abc import Iterator
from typing import Any
from uuid import UUID

from agents.protocol import Message
from graphs.files.outputs import findings_in
from graphs.models import Attempt, Step


class GivenFile(Message):
    path: str
    digest: str


class GivenClaim(Message):
    ref: str
    text: str


class ShownPassage(Message):
    id: str
    document: str
    locator: str


class MadeCall(Message):
    step: int
    kind: str
    name: str
    summary: str
    replayed: bool  # its result came from an earlier attempt
    passages: tuple[ShownPassage, ...]


class Given(Message):
    attempt: UUID
    node: UUID
    number: int
    profile: str
    revision: int | None  # of the task's files, as it saw them
    files: tuple[GivenFile, ...]
    claims: tuple[GivenClaim, ...]
    calls: tuple[MadeCall, ...]


def given_to(attempt: Attempt) -> Given:
    task = attempt.node.task
    kinds = ("worker_start", "tool_call", "model_call", "step_replayed")
    events = task.events().filter(node_id=attempt.node_id, type__in=kinds)
    checkpoint, calls, within = UUID(int=0), [], False
    for event in events:
        data = event.content["data"]
        if event.type == "worker_start":
            within = data["attempt"] == str(attempt.pk)
            checkpoint = data["checkpoint"] if within else checkpoint
        elif within and data.get("step"):
            calls.append((data["step"], event.type == "step_replayed"))
    steps = Step.objects.filter(node=attempt.node_id).in_bulk([step for step, _replayed in calls])
    return Given(
        attempt=attempt.pk,
        node=attempt.node_id,
        number=attempt.fence,
        profile=attempt.profile,
        revision=task.space.checkpoints.filter(pk=checkpoint).values_list("revision", flat=True).first(),
        files=attempt.inputs,
        claims=tuple(GivenClaim(ref=each.id, text=each.text) for each in findings_in(task, attempt.inputs)),
        calls=tuple(_call(steps[step], replayed) for step, replayed in calls if step in steps),
    )


def _call(step: Step, replayed: bool) -> MadeCall:
    shown = _passages(json.loads(step.result)) if step.kind == "tool" else ()
    return MadeCall(
        step=step.pk,
        kind=step.kind,
        name=step.name,
        summary=step.summary,
        replayed=replayed,
        passages=tuple({passage.id: passage for passage in shown}.values()),
    )


def _passages(value: Any) -> Iterator[ShownPassage]:
    """Tools nest them in various ways."""
    if isinstance(value, dict) and all(
        isinstance(value.get(name), str) for name in ShownPassage.model_fields
    ):
        yield ShownPassage.model_validate(value)
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _passages(item)
