"""Count calls in the database, by its clock, so that a rate holds across all workers."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID, uuid5

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from agents.failures import Denied
from agents.models import RateCounter
from agents.sandbox.bounds import Rate
from agents.sandbox.tokens import Grant
from tenants import sql

# A window is kept as this many slices at most. A call counts until the last one of its slice has left the
# window, so a rate errs only towards refusing, and by one slice.
SLICES = 30

Slices = list[tuple[float, int]]  # the time of the latest call, and the number of calls


def count_call(grant: Grant, tool: str, rates: Sequence[Rate]) -> None:
    """Count the call against every rate, or raise `Denied` and count it against none."""
    if not rates:
        return
    # Rates that differ only in their number share a counter, on which the lowest decides.
    counters = {_counter_id(grant, tool, rate): rate for rate in sorted(rates, key=lambda r: -r.calls)}
    while not _count(counters):
        _open(counters)


def calls_counted(grant: Grant, tool: str, rate: Rate) -> int:
    counter = RateCounter.objects.filter(pk=_counter_id(grant, tool, rate)).values_list("slices", Now())
    return sum(calls for slices, now in counter for _at, calls in _recent(slices, now, rate))


def _count(counters: dict[UUID, Rate]) -> bool:
    """False if a counter does not exist yet."""
    with sql.unflushed():
        rows = {pk: _locked(pk) for pk in sorted(counters)}  # one order for all, so none deadlocks
        if not all(found.first() for found in rows.values()):
            return False
        for pk, found in rows.items():
            [(stored, now)], rate = found, counters[pk]
            slices = _with_call(_recent(stored, now, rate), now.timestamp(), rate)
            expires_at = now + timedelta(seconds=rate.seconds)
            sql.update(RateCounter, {"slices": slices, "expires_at": expires_at}, id=pk)
    return True


def _with_call(slices: Slices, now: float, rate: Rate) -> Slices:
    if sum(calls for _at, calls in slices) >= rate.calls:
        wait = max(1, math.ceil(slices[0][0] + rate.seconds - now))
        raise Denied(
            f"The limit of {rate.calls} calls in {rate.seconds} s for this {rate.per} is reached."
            f" It has room again in {wait} s at the earliest.",
            check="rate",
        )
    width = rate.seconds / SLICES
    # The clock was read before the wait for the lock, so it may be behind the last slice.
    if slices and now // width <= slices[-1][0] // width:
        return [*slices[:-1], (max(now, slices[-1][0]), slices[-1][1] + 1)]
    return [*slices, (now, 1)]


def _recent(slices: Slices, now: datetime, rate: Rate) -> Slices:
    return [(at, calls) for at, calls in slices if at > now.timestamp() - rate.seconds]


def _open(counters: dict[UUID, Rate]) -> None:
    """Each task and node brings new counters, so this is also where the idle ones are cleared away."""
    with transaction.atomic():
        idle = RateCounter.objects.filter(expires_at__lt=Now()).select_for_update(skip_locked=True)
        RateCounter.objects.filter(pk__in=list(idle.values_list("pk", flat=True)[:100])).delete()
    for pk in counters:
        fresh = RateCounter(id=pk, expires_at=Now() + timedelta(minutes=1))
        RateCounter.objects.bulk_create([fresh], ignore_conflicts=True)


def _counter_id(grant: Grant, tool: str, rate: Rate) -> UUID:
    holder = {"tenant": grant.tenant_id, "task": grant.task_id, "node": grant.node_id}[rate.per]
    return uuid5(grant.tenant_id, f"{grant.role} {tool} {rate.per} {holder} {rate.seconds}")


@sql.prepared
def _locked(counter_id: UUID) -> QuerySet[RateCounter, tuple[Slices, datetime]]:
    counter = RateCounter.objects.select_for_update().filter(pk=counter_id)
    return counter.annotate(now=Now()).values_list("slices", "now")
