"""What waits for a person."""

import uuid

from django.db import models
from django.utils import timezone

from graphs.models.tasks import TaskGraph, TaskNode
from tenants.models import TenantModel, User


class HelpRequest(TenantModel):
    """A failed node to retry or skip, or with no node, a paused task to resume."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    task = models.ForeignKey(TaskGraph, on_delete=models.CASCADE, related_name="help_requests")
    node = models.ForeignKey(TaskNode, null=True, on_delete=models.CASCADE, related_name="help_requests")
    kind = models.CharField(max_length=30)  # of failure, "crash", or the pause's reason
    problem = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    alerted_at = models.DateTimeField(null=True)  # when it went to the admins, as nobody else can answer it
    closed_at = models.DateTimeField(null=True)
    closed_by = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="+")

    class Meta:
        indexes = [
            models.Index(
                fields=["tenant", "created_at"], condition=models.Q(closed_at=None), name="open_requests"
            )
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["node"], condition=models.Q(closed_at=None), name="one_open_request_per_node"
            )
        ]
