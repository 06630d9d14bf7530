"""What passes along a `streams` edge before its target commits."""

from django.db import models

from graphs.models.tasks import TaskEdge
from tenants.models import TenantModel


class Batch(TenantModel):
    """Verified claims, and what the Reasoner made of them. Neither is in the ledger through this row."""

    edge = models.ForeignKey(TaskEdge, on_delete=models.CASCADE, related_name="batches", db_index=False)
    version = models.PositiveSmallIntegerField(default=1)  # of the format of `findings` and `drafts`
    digest = models.CharField(max_length=64)  # so that a replayed attempt hands nothing over twice
    early = models.BooleanField()  # handed over in mid-work; otherwise the rest, at the source's commit
    findings = models.JSONField()
    taken = models.BooleanField(default=False)
    drafts = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["edge", "digest"], name="one_batch_per_content")]
