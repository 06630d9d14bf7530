"""The journal that an attempt is handed: it stores steps, replays them, and is fenced by the lease."""

import json
import time
from collections.abc import Callable
from contextlib import nullcontext
from datetime import datetime
from decimal import Decimal
from uuid import UUID

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import JsonValue

from agents.failures import Check, Denied, Failure, ToolError
from agents.journal import Call, Result, Standing
from agfs.disk import DiskFull, has_room
from audit.log import Entry
from graphs.digests import digest_of
from graphs.leases import Lease
from graphs.limits.admission import admit_model, admit_tool
from graphs.limits.budgets import charge, cost_of, price_of
from graphs.limits.permits import ask_closed
from graphs.models import Step
from graphs.outside_calls import SideEffect, keep_answer
from graphs.research import keep_effects
from knowledge.storable import storable
from tenants import sql

RETRY_SECONDS = 0.25
MOST_REFUSALS = 20  # in one attempt


class FencedJournal:
    def __init__(self, lease: Lease) -> None:
        self._lease = lease
        self._refusals = 0

    def step(self, call: Call, run: Callable[[], Result]) -> JsonValue:
        self.check()
        lease = self._lease
        key = digest_of(
            [lease.node.tenant_id, lease.node.pk, lease.profile.name, call.kind, call.name, call.inputs]
        )
        stored = call.replay and _reusable(lease.node.pk, sql.Text(key)).first()
        if stored:
            self.emit(Entry(type="step_replayed", summary=_describe(call), data={"step": stored.pk}))
            value: JsonValue = json.loads(stored.result)
            return value
        if not has_room():
            raise DiskFull
        if call.effect != "none":
            effect = SideEffect(lease, call, digest_of([call.name, call.arguments]))
            return effect.settled() or self._use_tool(call, lambda: effect.send(run), key).value
        return (self._ask_model if call.kind == "model" else self._use_tool)(call, run, key).value

    def emit(self, entry: Entry) -> None:
        with self._lease.fenced() as (change, node):
            agent = self._lease.profile.name
            change.record(
                entry.type, entry.summary, node=node, agent=agent, inputs=entry.inputs, data=entry.data
            )

    def check(self) -> None:
        self._lease.check()

    def standing(self) -> Standing:
        lease = self._lease
        closed = ask_closed(lease.task)
        lease.check_held()
        return Standing(
            node_id=lease.node.pk,
            attempt_id=lease.attempt.pk,
            fence=lease.attempt.fence,
            closed=tuple(pk for (pk,) in closed),
        )

    def refused(self, *, tool: str, check: Check, reason: str) -> None:
        """An agent that keeps running into its limits is misled or broken, so the ladder takes over."""
        self._refusals += 1
        lease = self._lease
        data = {"tool": tool, "check": check, "role": lease.node.role, "attempt": lease.attempt.pk}
        self._record_cause(Entry(type="tool_denied", summary=tool, data=data), reason, timezone.now())
        if self._refusals >= MOST_REFUSALS:
            raise Failure(f"The sandbox refused {MOST_REFUSALS} of its calls.")

    def _use_tool(self, call: Call, run: Callable[[], Result], key: str) -> Result:
        admit_tool(self._lease)
        started = timezone.now()
        try:
            with self._lease.within(call.timeout, f"The tool {call.name}") if call.timeout else nullcontext():
                result = run()
        except Denied:
            raise  # the sandbox records it
        except ToolError as error:
            data = {"name": call.name, "ok": False}
            self._record_cause(Entry(type="tool_call", summary=call.name, data=data), str(error), started)
            raise
        self._store(call, result, key, started)
        return result

    def _record_cause(self, entry: Entry, cause: str, started: datetime) -> None:
        """The cause may repeat a name that the agent took from a source, so it stays out of the event."""
        lease = self._lease
        with lease.fenced() as (change, node):
            step = Step.objects.create(
                node=node,
                attempt=lease.attempt,
                kind="error",
                summary=storable(cause)[:2_000],
                result="null",
                reusable=False,
                started_at=started,
            )
            data = {**entry.data, "cause": step.pk}
            change.record(entry.type, entry.summary, node=node, agent=lease.profile.name, data=data)

    def _ask_model(self, call: Call, run: Callable[[], Result], key: str) -> Result:
        price = price_of(sql.Text(call.model)).first()
        with admit_model(self._lease, call, price):
            sql.hand_back_connection()  # a model may take minutes, and others need the connection
            self.check()
            started = timezone.now()
            result = run()
            self._keep(call, result, key, started, cost_of(result.usage, price))
        return result

    def _keep(self, call: Call, result: Result, key: str, started: datetime, cost: Decimal) -> None:
        """A reply is paid for, so it waits up to one lease for a database that is restarting."""
        give_up = time.monotonic() + settings.FLOWNEX_LEASE_SECONDS
        # A commit whose answer was lost may have gone through.
        stored = Step.objects.filter(attempt=self._lease.attempt, key=key, started_at=started)
        again = False
        while True:
            try:
                if not (again and stored.exists()):
                    self._store(call, result, key, started, cost)
                return
            except (OperationalError, InterfaceError):
                if time.monotonic() > give_up:
                    raise
                again = True
                sql.reconnect()
                time.sleep(RETRY_SECONDS)

    def _store(
        self, call: Call, result: Result, key: str, started: datetime, cost: Decimal = Decimal(0)
    ) -> None:
        lease, usage = self._lease, result.usage
        seconds = (timezone.now() - started).total_seconds()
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
                data |= usage.model_dump() | {"cost": cost}
                change.set(outages=0)
            change.record(
                f"{call.kind}_call", _describe(call), node=node, agent=lease.profile.name, data=data
            )
            if call.kind == "tool":
                keep_effects(change, node, step, result.value)
                keep_answer(change, node, step, result.value)
            charge(change, seconds=seconds, usage=usage if call.kind == "model" else None, cost=cost)


@sql.prepared
def _reusable(node_id: UUID, key: sql.Text) -> QuerySet[Step]:
    return Step.objects.filter(node_id=node_id, key=key, reusable=True)[:1]


def _describe(call: Call) -> str:
    return f"{call.name}: {call.summary}" if call.kind == "model" else call.name  # a query may quote a source
