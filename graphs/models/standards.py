"""Templates and policies that a tenant keeps for its analysts to pick."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tenants.models import TenantModel


class Standard(TenantModel):
    """A task gets a copy of the file as one of its own uploads, so later changes leave it alone."""

    class Use(models.TextChoices):
        TEMPLATE = "template", _("Template")
        POLICY = "policy", _("Policy")

    name = models.CharField(max_length=100)
    use = models.CharField(max_length=20, choices=Use)
    file_name = models.CharField(max_length=500)
    content = models.BinaryField()
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_standard_per_name")]
