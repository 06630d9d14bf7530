"""One try at a node, and the model and tool calls within it."""

import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from graphs.models.tasks import TaskNode
from tenants.models import TenantModel


class Attempt(TenantModel):
    class Ending(models.TextChoices):
        COMMITTED = "committed", _("Committed")
        FAILED = "failed", _("Failed")
        SUSPENDED = "suspended", _("Paused")
        INTERRUPTED = "interrupted", _("Interrupted")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)  # also the assignment's
    node = models.ForeignKey(TaskNode, on_delete=models.CASCADE, related_name="attempts", db_index=False)
    fence = models.PositiveIntegerField()
    worker = models.CharField(max_length=200)
    profile = models.CharField(max_length=50)
    protocol_version = models.PositiveIntegerField()
    fingerprint = models.CharField(max_length=64)
    inputs = models.JSONField(default=list)  # the references that it was given
    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    ending = models.CharField(max_length=20, choices=Ending, blank=True)
    problem = models.TextField(blank=True)

    class Meta:
        ordering = ["fence"]
        constraints = [models.UniqueConstraint(fields=["node", "fence"], name="one_attempt_per_fence")]


class Step(TenantModel):
    """A call's result, stored under the fingerprint of its inputs so that no later attempt pays again."""

    node = models.ForeignKey(TaskNode, on_delete=models.CASCADE, related_name="steps", db_index=False)
    attempt = models.ForeignKey(Attempt, on_delete=models.CASCADE, related_name="steps")
    key = models.CharField(max_length=64)
    kind = models.CharField(max_length=10)  # model, tool, or error for a tool that refused or failed
    name = models.CharField(max_length=100)
    summary = models.TextField(blank=True)
    result = models.TextField()  # JSON, as text: jsonb would reorder its keys, and so change later prompts
    reusable = models.BooleanField(default=True)  # false once rejected, or if it must always run again
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    started_at = models.DateTimeField()
    finished_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["node", "key"], name="steps_by_key")]
