"""Caps, prices, what has been spent, and the model calls in flight."""

from django.db import models

from graphs.models.tasks import Caps, TaskNode
from tenants.models import TenantModel


class Budget(TenantModel, Caps):
    """A tenant's caps for a calendar month (UTC), or those that each of its new tasks starts with."""

    class Period(models.TextChoices):
        TASK = "task"
        MONTH = "month"

    period = models.CharField(max_length=10, choices=Period)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "period"], name="one_budget_per_period")]


class Price(TenantModel):
    """For a million tokens, in the one currency that the tenant keeps its budgets in."""

    model = models.CharField(max_length=200)
    input = models.DecimalField(max_digits=12, decimal_places=4)
    cached_input = models.DecimalField(max_digits=12, decimal_places=4)
    output = models.DecimalField(max_digits=12, decimal_places=4)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "model"], name="one_price_per_model")]


class DailySpend(TenantModel):
    day = models.DateField()
    model_calls = models.PositiveIntegerField(default=0)
    tokens = models.PositiveBigIntegerField(default=0)
    cost = models.DecimalField(max_digits=18, decimal_places=8, default=0)
    seconds = models.FloatField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "day"], name="one_spend_per_day")]


class Ticket(TenantModel):
    """A model call's place in its endpoint's queue, and the most that the call can spend.

    It counts only while its attempt holds the node, so a dead worker's tickets lapse with its leases.
    """

    endpoint = models.ForeignKey(
        "agents.Endpoint", on_delete=models.CASCADE, related_name="+", db_index=False
    )
    node = models.ForeignKey(TaskNode, on_delete=models.CASCADE, related_name="+")
    fence = models.PositiveIntegerField()
    tokens = models.PositiveIntegerField()
    cost = models.DecimalField(max_digits=18, decimal_places=8)
