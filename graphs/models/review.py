"""People's decisions on nodes, who has taken up an Inbox item, and the mail that is still to be sent."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from graphs.models.tasks import TaskGraph, TaskNode
from tenants.models import Member, TenantModel, User


class Approval(TenantModel):
    """A person's word on one content of a node; for the Synthesizer, of the report. The last word holds."""

    class Outcome(models.TextChoices):
        APPROVED = "approved", _("Approved")
        REJECTED = "rejected", _("Rejected")
        AMENDED = "amended", _("Amended")  # approved content, after a reviewer changed one of its claims

    task = models.ForeignKey(TaskGraph, on_delete=models.CASCADE, related_name="approvals")
    node = models.ForeignKey(TaskNode, on_delete=models.CASCADE, related_name="approvals")
    digest = models.CharField(max_length=64)  # of what was seen
    outcome = models.CharField(max_length=10, choices=Outcome)
    person = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="+")
    email = models.EmailField()  # outlasts the account
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]


class Assignee(TenantModel):
    """Who is expected to settle an Inbox item. Others still may."""

    task = models.ForeignKey(TaskGraph, on_delete=models.CASCADE, related_name="+")
    item = models.UUIDField(unique=True)  # a node, a claim or a request for help
    member = models.ForeignKey(Member, on_delete=models.CASCADE, related_name="+")


class Notice(TenantModel):
    """An event that people should hear of by email. It is deleted once sent."""

    task = models.ForeignKey(TaskGraph, on_delete=models.CASCADE, related_name="+")
    kind = models.CharField(max_length=20)
    item = models.UUIDField(null=True)
    due_at = models.DateTimeField()  # moved on by whoever takes it, so that one worker sends it
    tries = models.PositiveIntegerField(default=0)
    told = models.JSONField(default=list)  # the ids of the members who have it, if only some do
