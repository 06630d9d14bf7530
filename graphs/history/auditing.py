"""A tenant's whole log, as one of its admins may read it, and the check of all its chains."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any, Literal
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _
from pydantic import BaseModel, Field

from audit import log
from audit.models import Chain, Event
from graphs.access import visible_tasks
from graphs.models import TaskGraph
from knowledge.access import NotAllowed
from tenants.events import record
from tenants.models import Member, Role, Tenant

CURSOR = r"^[0-9]{1,17}-[0-9]{1,18}-[0-9]{1,9}$"  # an event's time in microseconds, its id and its place
EVENTS_A_CHECK = 100_000
BREAKS_NAMED = 20
_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)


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


class Break(BaseModel, frozen=True):
    task: UUID | None = Field(description="Null for the tenant's own chain.")
    problem: str


class Check(BaseModel, frozen=True):
    chains: int = 0
    events: int = 0
    broken: int = 0
    breaks: list[Break] = Field([], description="The first 20.")
    stopped_after: UUID | None = Field(None, description="Null once every chain was checked.")


def matching(member: Member, search: Search) -> QuerySet[Event]:
    """The newest first. Each order is that of an index, so a page costs the same however long the log is."""
    check_admin(member)
    events = Event.objects.filter(tenant_id=member.tenant_id)
    if search.type:
        events = events.filter(type=search.type)
    if search.person:
        events = events.filter(person=search.person.strip().lower())
    if search.since:
        events = events.filter(time__gte=datetime.combine(search.since, datetime.min.time(), search.zone))
    if search.until:
        events = events.filter(time__lte=datetime.combine(search.until, datetime.max.time(), search.zone))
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


def last_check(member: Member) -> tuple[Event, Check] | None:
    event = matching(member, Search(type="log_verified")).first()
    return (event, Check.model_validate(row_of(event).data)) if event else None


def verify_chains(*, actor: Member) -> Check:
    """Check the chains, and record the result. A long log takes several calls; each goes on from there."""
    last = last_check(actor)
    so_far = last[1] if last and last[1].stopped_after else Check()
    chains, events, broken, breaks = so_far.chains, so_far.events, so_far.broken, list(so_far.breaks)
    stopped_after = previous = None
    for task_id, chain in _chains(actor.tenant_id, after=so_far.stopped_after):
        if previous and events - so_far.events >= EVENTS_A_CHECK:
            stopped_after = previous
            break
        try:
            log.verify(chain, tenant_id=actor.tenant_id, task_id=task_id)
        except log.BrokenChain as problem:
            broken += 1
            breaks.append(Break(task=task_id, problem=str(problem)))
        chains, events, previous = chains + 1, events + chain.event_count, task_id
    check = Check(
        chains=chains, events=events, broken=broken, breaks=breaks[:BREAKS_NAMED], stopped_after=stopped_after
    )
    summary = f"{broken} of {chains} chains broken" if broken else f"{chains} chains intact"
    record(log.Entry(type="log_verified", summary=summary, agent=actor.user.email, data=check.model_dump()))
    return check


def _chains(tenant_id: UUID, *, after: UUID | None) -> Iterator[tuple[UUID | None, Chain]]:
    """Each task is read just before its check, so one that was deleted meanwhile does not look broken."""
    if not after:
        yield None, Tenant.objects.get(pk=tenant_id)
    tasks = TaskGraph.objects.only("event_count", "event_head").order_by("pk")
    while task := (tasks.filter(pk__gt=after) if after else tasks).first():
        yield (after := task.pk), task


def check_admin(member: Member) -> None:
    if member.role != Role.ADMIN:
        raise NotAllowed(_("Only an admin can read or verify the whole log, or delete a task."))
