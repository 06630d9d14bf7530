"""The journal that an attempt is handed: it stores steps, replays them, and is fenced by the lease."""

import json
from collections.abc import Callable
from contextlib import nullcontext

from django.db import connection
from django.utils import timezone
from pydantic import JsonValue

from agents.failures import ToolError
from agents.journal import Call, Result
from audit.log import Entry
from graphs.assignments import digest_of
from graphs.leases import Lease
from graphs.models import Step


class FencedJournal:
    def __init__(self, lease: Lease) -> None:
        self._lease = lease

    def step(self, call: Call, run: Callable[[], Result]) -> JsonValue:
        self.check()
        lease = self._lease
        key = digest_of(
            [lease.node.tenant_id, lease.node.pk, lease.profile.name, call.kind, call.name, call.inputs]
        )
        stored = call.replay and Step.objects.filter(node=lease.node, key=key, reusable=True).first()
        if stored:
            self.emit(Entry(type="step_replayed", summary=_describe(call), data={"step": stored.pk}))
            value: JsonValue = json.loads(stored.result)
            return value
        return self._run(call, run, key)

    def emit(self, entry: Entry) -> None:
        with self._lease.fenced() as (change, node):
            agent = self._lease.profile.name
            change.record(
                entry.type, entry.summary, node=node, agent=agent, inputs=entry.inputs, data=entry.data
            )

    def check(self) -> None:
        self._lease.check()

    def _run(self, call: Call, run: Callable[[], Result], key: str) -> JsonValue:
        lease, started = self._lease, timezone.now()
        if call.kind == "model":
            connection.close()  # a model may take minutes, and others need the connection
        try:
            with lease.within(call.timeout, f"The tool {call.name}") if call.timeout else nullcontext():
                result = run()
        except ToolError as error:
            self.emit(
                Entry(
                    type="tool_call", summary=f"{call.name}: {error}", data={"name": call.name, "ok": False}
                )
            )
            raise
        usage = result.usage
        with lease.fenced() as (change, node):
            step = Step.objects.create(
                node=node,
                attempt=lease.attempt,
                key=key,
                kind=call.kind,
                name=call.name,
                summary=call.summary[:2_000],
                result=json.dumps(result.value, ensure_ascii=False),
                reusable=call.replay,
                input_tokens=usage.input_tokens,
                output_tokens=usage.output_tokens,
                started_at=started,
            )
            data: dict[str, object] = {"step": step.pk, "name": call.name}
            if call.kind == "model":
                data |= usage.model_dump()
                change.set(
                    model_calls=change.task.model_calls + 1,
                    input_tokens=change.task.input_tokens + usage.input_tokens,
                    output_tokens=change.task.output_tokens + usage.output_tokens,
                    outages=0,
                )
            change.record(
                f"{call.kind}_call", _describe(call), node=node, agent=lease.profile.name, data=data
            )
        return result.value


def _describe(call: Call) -> str:
    return f"{call.name}: {call.summary}" if call.summary else call.name
