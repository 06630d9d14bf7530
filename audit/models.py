"""Events, and the two columns that a row needs to own a chain of them."""

import json
from functools import cached_property
from typing import Any

from django.db import models


class Chain(models.Model):
    """The end of a chain. Its owner's row is locked by every transaction that appends."""

    event_count = models.PositiveIntegerField(default=0)
    event_head = models.CharField(max_length=64, blank=True, default="")

    class Meta:
        abstract = True


class Event(models.Model):
    """One link. `body` is the exact text that was hashed; the other columns repeat it for look-up.

    Triggers refuse to change or delete a row. SQLite drops them when a migration rebuilds the table, so such
    a migration must be followed by one that makes them again, as `0004_append_only` does.
    """

    tenant_id = models.UUIDField()
    task_id = models.UUIDField(null=True)  # null in the tenant's own chain, for administration
    seq = models.PositiveIntegerField()
    time = models.DateTimeField()
    type = models.CharField(max_length=40)
    node_id = models.UUIDField(null=True)
    person = models.TextField(null=True)  # noqa: DJ001  (most have none, and so stay out of its index)
    erases = models.UUIDField(null=True)  # the task or tenant whose events may go, now that this one stands
    body = models.TextField()
    hash = models.CharField(max_length=64)

    class Meta:
        indexes = [
            models.Index(fields=["tenant_id", "-id"], condition=models.Q(type="tool_denied"), name="denials"),
            models.Index(fields=["tenant_id", "time", "id"], name="events_by_time"),
            models.Index(fields=["tenant_id", "type", "time", "id"], name="events_by_type"),
            models.Index(
                fields=["tenant_id", "person", "time", "id"],
                condition=models.Q(person__isnull=False),
                name="events_by_person",
            ),
            models.Index(fields=["erases"], condition=models.Q(erases__isnull=False), name="erasures"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["task_id", "seq"], name="one_event_per_place_in_a_task"),
            models.UniqueConstraint(
                fields=["tenant_id", "seq"],
                condition=models.Q(task_id=None),
                name="one_event_per_place_in_a_tenant",
            ),
        ]

    @cached_property
    def content(self) -> dict[str, Any]:
        """version, seq, previous, time, tenant, task, node, type, agent, summary, inputs and data."""
        return dict(json.loads(self.body))
