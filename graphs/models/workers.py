"""The worker processes of the instance. They serve every tenant."""

from django.db import models


class WorkerProcess(models.Model):
    name = models.CharField(max_length=200, primary_key=True)  # host and process id
    roles = models.JSONField()
    oldest_protocol = models.PositiveIntegerField()
    newest_protocol = models.PositiveIntegerField()
    threads = models.PositiveIntegerField()
    seen_at = models.DateTimeField()
