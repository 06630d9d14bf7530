"""The servers that an admin has registered, and the tools that they listed."""

from django.db import models

from agents.journal import Effect
from tenants.models import TenantModel

PREFIX = "mcp."


class McpServer(TenantModel):
    """Its key is among the tenant's secrets."""

    name = models.CharField(max_length=30)  # part of its tools' names, so it never changes
    url = models.CharField(max_length=2_000)
    listed_at = models.DateTimeField(null=True)
    problem = models.TextField(blank=True)  # of the last listing

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_mcp_server_per_name")]

    @property
    def key_name(self) -> str:
        return f"mcp-server:{self.pk}"


class McpTool(TenantModel):
    """Whether a role may call it is a `ToolGrant`, as for any tool."""

    server = models.ForeignKey(McpServer, on_delete=models.CASCADE, related_name="tools")
    name = models.CharField(max_length=64)
    description = models.TextField(blank=True)
    schema = models.JSONField()
    says_read_only = models.BooleanField()  # the server's word, which an admin may overrule
    side_effects = models.BooleanField()
    needs_approval = models.BooleanField()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["server", "name"], name="one_mcp_tool_per_name")]

    @property
    def full_name(self) -> str:
        return f"{PREFIX}{self.server.name}.{self.name}"

    @property
    def effect(self) -> Effect:
        return "approved" if self.needs_approval else "once" if self.side_effects else "none"
