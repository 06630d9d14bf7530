"""Check all of a tenant's hash chains, a part at a time, and record the result."""

from collections.abc import Iterator
from uuid import UUID

from pydantic import BaseModel, Field

from audit import log
from audit.models import Chain, Event
from graphs.history.auditing import Search, matching, row_of
from graphs.localising.counts import counted
from graphs.models import TaskGraph
from tenants.events import record
from tenants.models import Member, Tenant

EVENTS_A_CHECK = 100_000
BREAKS_NAMED = 20


class Break(BaseModel, frozen=True):
    task: UUID | None = Field(description="Null for the tenant's own chain.")
    problem: str


class Check(BaseModel, frozen=True):
    chains: int = 0
    events: int = 0
    broken: int = 0
    breaks: list[Break] = Field([], description="The first 20.")
    stopped_after: UUID | None = Field(None, description="Null once every chain was checked.")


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
    checked = counted(chains, "chain")
    summary = f"{broken} of {checked} broken" if broken else f"{checked} intact"
    record(log.Entry(type="log_verified", summary=summary, agent=actor.user.email, data=check.model_dump()))
    return check


def _chains(tenant_id: UUID, *, after: UUID | None) -> Iterator[tuple[UUID | None, Chain]]:
    """Each task is read just before its check, so one that was deleted meanwhile does not look broken."""
    if not after:
        yield None, Tenant.objects.get(pk=tenant_id)
    tasks = TaskGraph.objects.only("event_count", "event_head").order_by("pk")
    while task := (tasks.filter(pk__gt=after) if after else tasks).first():
        yield (after := task.pk), task
