"""A space is a numbered history of file versions, so a checkpoint is only a number."""

import uuid

from django.db import models
from django.utils import timezone

from tenants.models import TenantModel


class Space(TenantModel):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    revision = models.PositiveIntegerField(default=0)  # the number of commits so far


class Checkpoint(TenantModel):
    """The space as it stood at one revision."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    space = models.ForeignKey(Space, on_delete=models.CASCADE, related_name="checkpoints")
    parent = models.ForeignKey("self", null=True, on_delete=models.CASCADE, related_name="+", db_index=False)
    revision = models.PositiveIntegerField()
    label = models.CharField(max_length=300)
    created_at = models.DateTimeField(default=timezone.now)


class FileVersion(TenantModel):
    """One path's content from one revision on. An empty digest means that the file was removed."""

    space = models.ForeignKey(Space, on_delete=models.CASCADE, related_name="versions", db_index=False)
    path = models.CharField(max_length=500)
    revision = models.PositiveIntegerField()
    author = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, blank=True)
    size = models.PositiveBigIntegerField()
    # Small files, such as manifests, live in the row: they commit with it and cost no flush of their own.
    inline = models.BinaryField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["space", "path", "revision"], name="one_version_per_revision")
        ]
