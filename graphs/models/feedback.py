"""What readers thought of a report."""

import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from graphs.models.reports import Report, Sentence
from tenants.models import TenantModel, User


class Feedback(TenantModel):
    """A rating, a comment or both, on one version of a report or on one of its sentences."""

    class Rating(models.TextChoices):
        HELPFUL = "helpful", _("Helpful")
        UNHELPFUL = "unhelpful", _("Not helpful")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    report = models.ForeignKey(Report, on_delete=models.CASCADE, related_name="feedback")
    sentence = models.ForeignKey(Sentence, null=True, on_delete=models.CASCADE, related_name="feedback")
    author = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="+")
    rating = models.CharField(max_length=10, choices=Rating, blank=True)
    comment = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True)  # when it started a revision

    class Meta:
        ordering = ["created_at"]
