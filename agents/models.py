"""Model endpoints and agent profiles."""

from django.db import models

from tenants.models import TenantModel


class Endpoint(models.Model):
    """An address that serves models. All tenants and workers share its limit on concurrent calls."""

    url = models.CharField(max_length=2_000, unique=True)


class Profile(TenantModel):
    """A role bound to a model, a timeout, a tool grant and a backup."""

    name = models.SlugField(db_index=False)
    role = models.CharField(max_length=20)
    model = models.CharField(max_length=200, blank=True)  # empty for the instance's default
    timeout_seconds = models.PositiveIntegerField(null=True)  # of an attempt; null follows the model's
    max_steps = models.PositiveIntegerField()
    max_rework = models.PositiveIntegerField(default=1)
    tools = models.JSONField(default=list)
    priority = models.IntegerField(default=0)  # of a role's profiles, the highest gets the work
    backup = models.ForeignKey("self", null=True, on_delete=models.SET_NULL, related_name="+")
    strikes = models.PositiveIntegerField(default=0)  # failures in a row
    open_until = models.DateTimeField(null=True)  # its breaker; once past, the profile is on trial

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_profile_per_name")]
