"""A person's edit of a report."""

from django.db import models
from django.utils import timezone

from graphs.models.reports import Report, Sentence
from graphs.models.tasks import TaskGraph
from tenants.models import TenantModel


class Manuscript(TenantModel):
    """The whole report as a person wants it. It waits for the gate, which makes the next version of it."""

    task = models.ForeignKey(TaskGraph, on_delete=models.CASCADE, related_name="manuscripts")
    base = models.ForeignKey(Report, on_delete=models.CASCADE, related_name="+")
    editor = models.CharField(max_length=254)
    content = models.JSONField(null=True)  # `graphs.reports.editing.Wanted`; null once a version holds it
    removed = models.ManyToManyField(Sentence, related_name="+")  # a rewrite may not bring these back
    created_at = models.DateTimeField(default=timezone.now)
