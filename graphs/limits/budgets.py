"""Budgets of tokens, money and working time, for a task and for a tenant's month."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import Field

from agents.failures import Suspended
from agents.journal import Usage
from agents.protocol import Message
from audit.log import Entry
from graphs.changes import Change
from graphs.models import Budget, DailySpend, Price, TaskGraph
from graphs.models.tasks import Caps
from graphs.states import PauseReason
from tenants import sql
from tenants.events import record
from tenants.models import User
from tenants.refusal import Refusal

MILLION = 1_000_000
HIGHEST_PRICE = 10**8


class Limits(Message):
    """None is no cap."""

    max_tokens: int | None = Field(default=None, ge=0, le=10**15)
    max_cost: Decimal | None = Field(default=None, ge=0, lt=10**9, decimal_places=4)
    max_seconds: int | None = Field(default=None, ge=0, le=10**9)


@dataclass(frozen=True)
class Amount:
    tokens: int = 0
    cost: Decimal = Decimal(0)
    seconds: float = 0  # spent inside model and tool calls, added up over parallel nodes

    def __add__(self, other: "Amount") -> "Amount":
        return Amount(self.tokens + other.tokens, self.cost + other.cost, self.seconds + other.seconds)


class OverBudget(Suspended):
    def __init__(self, message: str, reason: PauseReason) -> None:
        super().__init__(message)
        self.reason = reason


def limits_of(caps: Caps | None) -> Limits:
    return Limits.model_validate(caps, from_attributes=True) if caps else Limits()


def tenant_limits(period: str) -> Limits:
    return limits_of(_budget(period).first())


@sql.prepared
def _budget(period: str) -> QuerySet[Budget]:
    return Budget.objects.filter(period=period)


@sql.prepared
def price_of(model: sql.Text) -> QuerySet[Price]:
    return Price.objects.filter(model=model)


@transaction.atomic
def set_tenant_limits(*, period: str, limits: Limits, actor: User) -> None:
    Budget.objects.update_or_create(period=Budget.Period(period), defaults=limits.model_dump())
    record(Entry(type="budget_set", summary=period, agent=actor.email, data=limits.model_dump()))


@transaction.atomic
def set_price(*, model: str, input: Decimal, cached_input: Decimal, output: Decimal, actor: User) -> None:
    """Calls already made keep the cost that they were charged."""
    prices = {"input": input, "cached_input": cached_input, "output": output}
    if not model.strip() or not all(0 <= price < HIGHEST_PRICE for price in prices.values()):
        raise Refusal(_("A price needs a model's name, and amounts of zero or more."))
    Price.objects.update_or_create(model=model.strip(), defaults=prices)
    record(Entry(type="price_set", summary=model, agent=actor.email, data=prices))


def cost_of(usage: Usage, price: Price | None) -> Decimal:
    if price is None:
        return Decimal(0)
    cached = min(usage.cached_tokens, usage.input_tokens)
    fresh = usage.input_tokens - cached
    return (fresh * price.input + cached * price.cached_input + usage.output_tokens * price.output) / MILLION


def spent_by(task: TaskGraph) -> Amount:
    return Amount(task.input_tokens + task.output_tokens, task.cost, task.seconds)


def spent_this_month() -> Amount:
    days = DailySpend.objects.filter(day__gte=_today().replace(day=1))
    return Amount(**days.aggregate(**{name: Sum(name, default=0) for name in ("tokens", "cost", "seconds")}))


def cap_passed(limits: Limits, total: Amount) -> str:
    """The first cap that `total` does not fit under, in words, or nothing."""
    if limits.max_tokens is not None and total.tokens > limits.max_tokens:
        return f"{limits.max_tokens:,} tokens"
    if limits.max_cost is not None and total.cost > limits.max_cost:
        return f"{limits.max_cost.normalize():,f} in cost"
    if limits.max_seconds is not None and total.seconds >= limits.max_seconds:
        return f"{limits.max_seconds:,} s of working time"
    return ""


def charge(change: Change, *, seconds: float, usage: Usage | None = None, cost: Decimal = Decimal(0)) -> None:
    """Add one call to the task's and the tenant's accounts. Only a model call has `usage`."""
    task = change.task
    added: dict[str, Any] = {"seconds": seconds}
    change.set(seconds=task.seconds + seconds)
    if usage:
        added |= {"model_calls": 1, "tokens": usage.input_tokens + usage.output_tokens, "cost": cost}
        change.set(
            model_calls=task.model_calls + 1,
            input_tokens=task.input_tokens + usage.input_tokens,
            output_tokens=task.output_tokens + usage.output_tokens,
            cost=task.cost + cost,
        )
    sql.add_up(DailySpend(day=_today(), **added), by="day", amounts=tuple(added))


def _today() -> date:
    return timezone.now().date()
