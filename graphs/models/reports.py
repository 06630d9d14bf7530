"""A report as data: sections of sentences, each tied to claims or marked as judgement."""

import uuid

from django.db import models
from django.utils import timezone

from graphs.models.claims import Claim, Method
from graphs.models.tasks import TaskGraph
from tenants.models import TenantModel


class Report(TenantModel):
    """One version. It never changes once written."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    task = models.ForeignKey(TaskGraph, on_delete=models.CASCADE, related_name="reports", db_index=False)
    version = models.PositiveIntegerField()
    title = models.TextField()
    missing = models.JSONField(default=list)  # [{"title", "reason"}] of the nodes that were skipped
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "version"], name="one_report_per_version")]


class Section(TenantModel):
    """With no sentences, it stands for "the sources do not say"."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    report = models.ForeignKey(Report, on_delete=models.CASCADE, related_name="sections")
    position = models.PositiveIntegerField()
    title = models.TextField()

    class Meta:
        ordering = ["position"]


class Sentence(TenantModel):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    section = models.ForeignKey(Section, on_delete=models.CASCADE, related_name="sentences")
    position = models.PositiveIntegerField()
    paragraph = models.PositiveIntegerField()
    bullet = models.BooleanField(default=False)
    text = models.TextField()
    claims = models.ManyToManyField(Claim, related_name="sentences")  # none for the writer's judgement
    # What accepted the wording, where it is not a claim's own.
    method = models.CharField(max_length=20, choices=Method, blank=True)
    reason = models.TextField(blank=True)

    class Meta:
        ordering = ["position"]
