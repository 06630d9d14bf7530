"""What waits for a person."""

import uuid

from django.db import models
from django.utils import timezone

from graphs.models.tasks import TaskGraph, TaskNode
from tenants.models import TenantModel, User


class HelpRequest(TenantModel):
    """The last rung of the recovery ladder: a node has failed, and a person must retry or skip it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    task = models.ForeignKey(TaskGraph, on_delete=models.CASCADE, related_name="help_requests")
    node = models.ForeignKey(TaskNode, on_delete=models.CASCADE, related_name="help_requests")
    kind = models.CharField(max_length=30)  # of failure
    problem = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)
    closed_by = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["node"], condition=models.Q(closed_at=None), name="one_open_request_per_node"
            )
        ]
