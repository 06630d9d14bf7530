"""A space is a numbered history of file versions, so a checkpoint is only a number."""

import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tenants.models import TenantModel


class Space(TenantModel):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    revision = models.PositiveIntegerField(default=0)  # the number of commits so far
    # What counts toward its quota: every version that was written, not only the present ones.
    used_bytes = models.PositiveBigIntegerField(default=0)
    used_files = models.PositiveIntegerField(default=0)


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

    class Action(models.TextChoices):
        WRITE = "write", _("Written")
        COPY = "copy", _("Copied from the project")
        RESTORE = "restore", _("Restored")
        REMOVE = "remove", _("Removed")
        ROLL_BACK = "roll_back", _("Rolled back")

    space = models.ForeignKey(Space, on_delete=models.CASCADE, related_name="versions", db_index=False)
    path = models.CharField(max_length=500)
    revision = models.PositiveIntegerField()
    author = models.CharField(max_length=254)
    action = models.CharField(max_length=10, choices=Action, default=Action.WRITE)
    undone = models.BooleanField(default=False)  # once rolled back, no later rollback returns to it
    digest = models.CharField(max_length=64, blank=True)
    size = models.PositiveBigIntegerField()
    # Small files, such as manifests, live in the row: they commit with it and cost no flush of their own.
    inline = models.BinaryField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["space", "path", "revision"], name="one_version_per_revision")
        ]


class LooseBlob(TenantModel):
    """A blob that no row named when the collector last looked. Storing its bytes again deletes this row."""

    digest = models.CharField(max_length=64)
    since = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "digest"], name="one_mark_per_blob")]
