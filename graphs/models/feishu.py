"""A tenant's Feishu or Lark app, and the documents that were made through it."""

from django.db import models

from graphs.models.reports import Report
from tenants.models import TenantModel


class FeishuApp(TenantModel):
    """Its secret is kept by `tenants.secrets`."""

    address = models.CharField(max_length=300)
    app_id = models.CharField(max_length=100)
    folder = models.CharField(max_length=100, blank=True)  # a folder's token; empty for the app's own root

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_feishu_app")]


class FeishuDocument(TenantModel):
    """How far one import has come, so that a retry goes on from there."""

    report = models.ForeignKey(Report, on_delete=models.CASCADE, related_name="+", db_index=False)
    draft = models.BooleanField()  # the approved version is a document of its own
    app_id = models.CharField(max_length=100)
    asked = models.BooleanField(default=False)  # set before Feishu is asked to import
    ticket = models.CharField(max_length=200, blank=True)  # its answer
    token = models.CharField(max_length=200, blank=True)
    url = models.CharField(max_length=500, blank=True)
    dropped = models.JSONField(default=list)  # Feishu's codes for what it left out
    shared_with = models.JSONField(default=list)  # users' ids

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["report", "draft", "app_id"], name="one_feishu_document")
        ]
