"""Model endpoints, agent profiles, grants, rate counters and skills."""

from django.db import models

from agents.mcp import models as mcp_models  # noqa: F401  (so that Django finds them)
from agents.web import models as web_models  # noqa: F401  (so that Django finds them)
from tenants.models import TenantModel


class Endpoint(models.Model):
    """An address that serves models. All tenants and workers share its limit on concurrent calls."""

    url = models.CharField(max_length=2_000, unique=True)


class ModelEndpoint(TenantModel):
    """A model that a tenant's admin has connected. Its key is among the tenant's secrets."""

    name = models.CharField(max_length=200)
    url = models.CharField(max_length=2_000)
    model = models.CharField(max_length=200)
    context_tokens = models.PositiveIntegerField(default=32_000)
    chunk_tokens = models.PositiveIntegerField(null=True)  # of material in a request; null follows the window
    is_default = models.BooleanField(default=False)
    tested_at = models.DateTimeField(null=True)
    problem = models.TextField(blank=True)  # what that test found

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tenant", "name"], name="one_model_endpoint_per_name"),
            models.UniqueConstraint(
                fields=["tenant"], condition=models.Q(is_default=True), name="one_default_model_endpoint"
            ),
        ]


class Profile(TenantModel):
    """A role bound to a model, a timeout, a tool grant and a backup."""

    name = models.SlugField(db_index=False)
    role = models.CharField(max_length=20)
    # With neither, the task's model serves.
    endpoint = models.ForeignKey(ModelEndpoint, null=True, on_delete=models.RESTRICT, related_name="+")
    model = models.CharField(max_length=200, blank=True)  # empty for the endpoint's own
    timeout_seconds = models.PositiveIntegerField(null=True)  # of an attempt; null follows the model's
    max_steps = models.PositiveIntegerField()
    max_rework = models.PositiveIntegerField(default=1)
    tools = models.JSONField(null=True)  # narrows the role's; null for all of them, and so for new ones
    priority = models.IntegerField(default=0)  # of a role's profiles, the highest gets the work
    backup = models.ForeignKey("self", null=True, on_delete=models.SET_NULL, related_name="+")
    strikes = models.PositiveIntegerField(default=0)  # failures in a row
    open_until = models.DateTimeField(null=True)  # its breaker; once past, the profile is on trial

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_profile_per_name")]


class ToolGrant(TenantModel):
    """The tenant's word on one role's use of one tool."""

    role = models.CharField(max_length=20)
    tool = models.CharField(max_length=200)
    allowed = models.BooleanField()
    bounds = models.JSONField(default=dict)  # as `agents.sandbox.bounds.Bounds` reads them
    version = models.PositiveSmallIntegerField(default=1)  # of that format

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "role", "tool"], name="one_grant_per_tool")]


class RateCounter(TenantModel):
    """The recent calls that count against one rate. `agents.sandbox.rates` makes its id."""

    id = models.UUIDField(primary_key=True)
    slices = models.JSONField(default=list)
    expires_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["tenant", "expires_at"], name="idle_rate_counters")]


class Skill(TenantModel):
    """Named instructions, with the tools and collections that a node which carries them may use."""

    name = models.CharField(max_length=64)  # plans and nodes name it, so it never changes
    description = models.TextField()  # when to use it, for the Planner
    instructions = models.TextField()
    tools = models.JSONField(null=True)  # null narrows nothing
    collections = models.JSONField(null=True)  # ids, and "uploads"; null narrows nothing
    retired = models.BooleanField(default=False)  # the row stays, so that its nodes never get wider tokens

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_skill_per_name")]
