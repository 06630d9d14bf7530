"""A call that changes something outside FlowNex. Its row is written before it is sent."""

import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from graphs.models.attempts import Step
from graphs.models.inbox import HelpRequest
from graphs.models.tasks import TaskNode
from tenants.models import TenantModel, User


class CallState(models.TextChoices):
    ASKED = "asked", _("Waits for approval")
    APPROVED = "approved", _("Approved")
    DECLINED = "declined", _("Declined")
    UNSENT = "unsent", _("Not sent")
    SENT = "sent", _("Sent, with no answer")
    ANSWERED = "answered", _("Answered")
    ABANDONED = "abandoned", _("Unknown, and not to be sent again")
    REPEATED = "repeated", _("Unknown, and approved to be sent again")


class OutsideCall(TenantModel):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    node = models.ForeignKey(TaskNode, on_delete=models.CASCADE, related_name="outside_calls")
    tool = models.CharField(max_length=100)
    key = models.CharField(max_length=64)  # of the tool and the arguments, to which an approval is bound
    arguments = models.TextField(blank=True)  # JSON; emptied by a purge
    state = models.CharField(max_length=10, choices=CallState)
    fence = models.PositiveIntegerField()  # of the last attempt that made it, or was given its answer
    repeats = models.BooleanField(default=False)  # an earlier attempt has already used this tool
    step = models.ForeignKey(Step, null=True, on_delete=models.SET_NULL, related_name="+")  # its answer
    request = models.OneToOneField(HelpRequest, null=True, on_delete=models.SET_NULL, related_name="call")
    decided_by = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="+")
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["created_at"]
