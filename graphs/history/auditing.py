"""A tenant's whole log, as one of its admins may read it."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any, Literal
from uuid import UUID

from django.db.models import Q, QuerySet
from pydantic import BaseModel, Field

from audit.models import Event
from graphs.access import check_admin, visible_tasks
from tenants.models import Member

CURSOR = r"^[0-9]{1,17}-[0-9]{1,18}-[0-9]{1,9}$"  # an event's time in microseconds, its id and its place
_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
_FIRST_DAY, _LAST_DAY = date(1, 1, 2), date(9999, 12, 30)  # beyond them, not every zone has a time in UTC


@dataclass(frozen=True, kw_only=True)
class Search:
    type: str = ""
    person: str = ""
    task: UUID | None = None
    chain: Literal["", "tenant"] = ""  # the tenant's own alone
    since: date | None = None  # both days are included
    until: date | None = None
    zone: tzinfo = UTC  # of those days


class Row(BaseModel, frozen=True):
    """The fields from `version` to `data` are the hashed text's, in its order."""

    version: int | None = None
    seq: int
    previous: str = ""
    time: str
    tenant: UUID
    task: UUID | None
    node: UUID | None
    type: str
    agent: str = ""
    summary: str = ""
    inputs: list[str] = []
    data: dict[str, Any] = {}
    hash: str = ""
    withheld: bool = Field(False, description="In a task that you may not open: no words, data or hashes.")

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


@dataclass(frozen=True)
class Found:
    rows: list[Row]
    next: str  # the cursor for older events, or "" at the end


def matching(member: Member, search: Search) -> QuerySet[Event]:
    """The newest first. Each order is that of an index, so a page costs the same however long the log is."""
    check_admin(member)
    events = Event.objects.filter(tenant_id=member.tenant_id)
    if search.type:
        events = events.filter(type=search.type)
    if search.person:
        events = events.filter(person=search.person.strip().lower())
    if search.since:
        events = events.filter(
            time__gte=datetime.combine(max(search.since, _FIRST_DAY), datetime.min.time(), search.zone)
        )
    if search.until:
        events = events.filter(
            time__lte=datetime.combine(min(search.until, _LAST_DAY), datetime.max.time(), search.zone)
        )
    if search.task or search.chain:
        return events.filter(task_id=search.task).order_by("-seq")
    return events.order_by("-time", "-pk")


def find(member: Member, search: Search, *, before: str = "", limit: int) -> Found:
    events = matching(member, search)
    if before:
        microseconds, pk, seq = map(int, before.split("-"))
        time = _EPOCH + microseconds * _MICROSECOND
        older = Q(time__lte=time) & (Q(time__lt=time) | Q(pk__lt=pk))
        events = events.filter(Q(seq__lt=seq) if search.task or search.chain else older)
    shown = list(events[: limit + 1])
    cursor = ""
    if len(shown) > limit:
        del shown[limit:]
        cursor = f"{(shown[-1].time - _EPOCH) // _MICROSECOND}-{shown[-1].pk}-{shown[-1].seq}"
    tasks = visible_tasks(member).filter(pk__in={event.task_id for event in shown})
    readable = {None, *tasks.values_list("pk", flat=True)}
    return Found([row_of(event, withheld=event.task_id not in readable) for event in shown], cursor)


def row_of(event: Event, *, withheld: bool = False) -> Row:
    """A hash would confirm a guess at the words, so it is withheld with them."""
    ids = {"tenant": event.tenant_id, "task": event.task_id, "node": event.node_id}
    columns = {"seq": event.seq, "time": event.time.isoformat(), "type": event.type, **ids}
    bare = Row.model_validate({**columns, "agent": event.person or "", "withheld": withheld})
    try:
        return bare if withheld else Row.model_validate({**event.content, **columns, "hash": event.hash})
    except (TypeError, ValueError):  # a damaged event must not hide the others; the check names it
        return bare
