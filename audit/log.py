"""Append to a chain, read it, and check it."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from audit.models import Chain, Event

EVENT_VERSION = 1
SUMMARY_LENGTH = 240
_ERASURES = {"task_deleted": "task", "tenant_deleted": "tenant"}  # and the key in `data` that names it


@dataclass(frozen=True, kw_only=True)
class Entry:
    """What happened. It holds ids and a short summary, never a prompt or a secret."""

    type: str
    summary: str
    agent: str = "scheduler"
    node_id: UUID | None = None
    inputs: Sequence[str] = ()
    data: Mapping[str, object] = field(default_factory=dict)


class BrokenChain(Exception):
    """The stored events are not the ones that were written."""


def seal(chain: Chain, entries: Iterable[Entry], *, tenant_id: UUID, task_id: UUID | None) -> list[Event]:
    """Turn entries into the chain's next events, and move its end.

    The caller holds the lock on the chain's row, and saves it with the events in one transaction.
    """
    events = []
    time = timezone.now()
    for entry in entries:
        chain.event_count += 1
        content = {
            "version": EVENT_VERSION,
            "seq": chain.event_count,
            "previous": chain.event_head,
            "time": time.isoformat(),
            "tenant": tenant_id,
            "task": task_id,
            "node": entry.node_id,
            "type": entry.type,
            "agent": entry.agent,
            "summary": _shorten(entry.summary),
            "inputs": list(entry.inputs),
            "data": entry.data,
        }
        body = json.dumps(content, ensure_ascii=False, separators=(",", ":"), default=str)
        chain.event_head = _digest(body)
        events.append(
            Event(
                tenant_id=tenant_id,
                task_id=task_id,
                seq=chain.event_count,
                time=time,
                type=entry.type,
                node_id=entry.node_id,
                person=_person(entry.agent),
                erases=_erased(entry.type, entry.data),
                body=body,
                hash=chain.event_head,
            )
        )
    return events


def read(*, tenant_id: UUID, task_id: UUID | None, after: int = 0) -> QuerySet[Event]:
    """A task's events in order, or with no task, the tenant's own."""
    return Event.objects.filter(tenant_id=tenant_id, task_id=task_id, seq__gt=after).order_by("seq")


def verify(chain: Chain, *, tenant_id: UUID, task_id: UUID | None) -> None:
    """Raise `BrokenChain`, naming the place, if an event was changed, removed, moved or cut off."""
    count, head = 0, ""
    events = read(tenant_id=tenant_id, task_id=task_id).filter(seq__lte=chain.event_count)
    for count, event in enumerate(events.iterator(), start=1):
        if event.seq != count:
            raise BrokenChain(f"Event {count} is missing.")
        if _digest(event.body) != event.hash or not _columns_agree(event):
            raise BrokenChain(f"Event {count} was changed.")
        if event.content["seq"] != count or event.content["previous"] != head:
            raise BrokenChain(f"Event {count} does not follow the one before it.")
        head = event.hash
    if (count, head) != (chain.event_count, chain.event_head):
        raise BrokenChain(f"The log stops matching its recorded end after event {count}.")


def _columns_agree(event: Event) -> bool:
    """Pages and filters go by the look-up columns, which the hash does not cover."""
    ids = (event.tenant_id, event.task_id, event.node_id, event.erases)
    try:
        said = event.content
        return (
            (said["type"], _person(said["agent"])) == (event.type, event.person)
            and datetime.fromisoformat(said["time"]) == event.time
            and [said["tenant"], said["task"], said["node"], _erased(said["type"], said["data"])]
            == [one and str(one) for one in ids]
            and said.keys() >= {"seq", "previous"}
        )
    except (KeyError, TypeError, ValueError):
        return False


def _person(agent: str) -> str | None:
    return agent if "@" in agent else None


def _erased(type: str, data: Mapping[str, Any]) -> Any:
    return data[_ERASURES[type]] if type in _ERASURES else None


def _digest(body: str) -> str:
    return hashlib.sha256(body.encode()).hexdigest()


def _shorten(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= SUMMARY_LENGTH else line[: SUMMARY_LENGTH - 1] + "…"
