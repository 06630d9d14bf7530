"""Let a call start only within the budgets, and a model call only in its turn at the endpoint.

A model call takes a ticket that reserves the most it can spend, and looks at the tickets before it. So
parallel calls cannot pass a cap together, and an endpoint serves all workers first come, first served.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import NamedTuple
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet

from agents.failures import Interrupted
from agents.journal import Call
from agents.models import Endpoint
from graphs.leases import Lease
from graphs.limits.budgets import (
    Amount,
    OverBudget,
    cap_passed,
    cost_of,
    limits_of,
    spent_by,
    spent_this_month,
    tenant_limits,
)
from graphs.models import Budget, Price, TaskGraph, Ticket
from graphs.states import NODE_LEASED, PauseReason
from tenants import sql
from tenants.scope import across_tenants

POLL_SECONDS = 0.1
NOTHING = Amount()


class _Place(NamedTuple):
    ticket: int
    endpoint: int
    tenant: UUID
    task: UUID
    tokens: int
    cost: Decimal


def check_budgets(
    task_id: UUID,
    *,
    call: Amount,
    in_task: Amount = NOTHING,
    in_tenant: Amount = NOTHING,
    unpriced_model: str = "",
) -> bool:
    """Raise if the call cannot fit. False if it may yet, once those in flight have shown their true cost."""
    task, month = _task(task_id).first(), tenant_limits(Budget.Period.MONTH)
    if not task:
        raise TaskGraph.DoesNotExist
    accounts = [("The task's budget", PauseReason.BUDGET, limits_of(task), spent_by(task), in_task)]
    if month.model_dump(exclude_none=True):
        accounts.append(
            ("This month's budget", PauseReason.MONTH_BUDGET, month, spent_this_month(), in_tenant)
        )
    fits = True
    for name, reason, limits, spent, reserved in accounts:
        if unpriced_model and limits.max_cost is not None:
            raise OverBudget(
                f"{name} caps cost, but the model {unpriced_model} has no price.", PauseReason.MODEL
            )
        if cap := cap_passed(limits, spent + call):
            raise OverBudget(f"{name} of {cap} has no room for the next call.", reason)
        fits = fits and not cap_passed(limits, spent + call + reserved)
    return fits


def admit_tool(lease: Lease) -> None:
    check_budgets(lease.task.pk, call=NOTHING)


@contextmanager
def admit_model(lease: Lease, call: Call, price: Price | None) -> Iterator[None]:
    """Charge the call before leaving the block: until then its reservation stands in for it."""
    most = Amount(call.most.input_tokens + call.most.output_tokens, cost_of(call.most, price))
    address = sql.Text(_address(call))
    with transaction.atomic():
        # Under this lock tickets commit in the order of their ids, so none can appear in front of another.
        while not (endpoint := _lock_endpoint(address).first()):
            Endpoint.objects.get_or_create(url=address)
        for (left_behind,) in _earlier_tickets(lease.node.pk, lease.attempt.fence):
            sql.delete(Ticket, left_behind)
        ticket = Ticket.objects.create(
            endpoint=endpoint, node=lease.node, fence=lease.attempt.fence, tokens=most.tokens, cost=most.cost
        )
    try:
        while not _is_next(lease, ticket, most, unpriced_model="" if price else call.model):
            sql.hand_back_connection()
            time.sleep(POLL_SECONDS)
            lease.check()
        yield
    finally:
        sql.delete(Ticket, ticket.pk)


def _is_next(lease: Lease, ticket: Ticket, most: Amount, *, unpriced_model: str) -> bool:
    # Read before the accounts: a call that ends in between is then counted twice, not missed.
    live = [_Place(*row) for row in _live_tickets(ticket.pk)]
    ahead = [place for place in live if place.ticket != ticket.pk]
    if len(ahead) == len(live):
        raise Interrupted  # the node has moved on, and the heartbeat has yet to say so
    calls = sum(place.endpoint == ticket.endpoint_id for place in ahead)
    return calls < max(settings.FLOWNEX_MODEL_CONCURRENCY, 1) and check_budgets(
        lease.task.pk,
        call=most,
        in_task=_reserved(place for place in ahead if place.task == lease.task.pk),
        in_tenant=_reserved(place for place in ahead if place.tenant == ticket.tenant_id),
        unpriced_model=unpriced_model,
    )


def _reserved(places: Iterable[_Place]) -> Amount:
    return sum((Amount(place.tokens, place.cost) for place in places), Amount())


@sql.prepared
def _task(task_id: UUID) -> QuerySet[TaskGraph]:
    return TaskGraph.objects.filter(pk=task_id)


@sql.prepared
def _lock_endpoint(address: sql.Text) -> QuerySet[Endpoint]:
    return Endpoint.objects.select_for_update(no_key=True).filter(url=address)


@sql.prepared
def _earlier_tickets(node_id: UUID, fence: int) -> QuerySet[Ticket, tuple[int]]:
    return Ticket.objects.filter(node_id=node_id, fence__lt=fence).values_list("pk")


@sql.prepared
def _live_tickets(up_to: int) -> QuerySet[Ticket, tuple[int, int, UUID, UUID, int, Decimal]]:
    live = across_tenants(Ticket).filter(node__status__in=NODE_LEASED, node__fence=F("fence"), pk__lte=up_to)
    return live.values_list("pk", "endpoint_id", "tenant_id", "node__task_id", "tokens", "cost")


def _address(call: Call) -> str:
    if call.endpoint is not None:
        return f"tenant-endpoint:{call.endpoint}"  # its key is its own, and so is its queue
    return str(settings.OPENAI_BASE_URL).rpartition("@")[2]  # without any password
