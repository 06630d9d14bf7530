"""Plans outside a graph: one that has not started, and those that a tenant keeps as playbooks."""

import uuid

from django.db import models
from django.utils import timezone

from graphs.models.tasks import TaskGraph
from tenants.models import TenantModel, User


class PendingPlan(TenantModel):
    """A task's plan until it becomes nodes and edges."""

    task = models.OneToOneField(TaskGraph, on_delete=models.CASCADE, related_name="pending_plan")
    content = models.JSONField()  # a graphs.plans.shape.EditablePlan
    revision = models.PositiveIntegerField(default=0)  # rises with each change
    request = models.TextField(blank=True)  # a change in words that the Planner has yet to make


class SavedPlaybook(TenantModel):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    name = models.CharField(max_length=100)
    description = models.TextField(blank=True)
    content = models.JSONField()  # a graphs.plans.shape.EditablePlan
    origin = models.ForeignKey(TaskGraph, null=True, on_delete=models.SET_NULL, related_name="+")
    creator = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_playbook_per_name")]
