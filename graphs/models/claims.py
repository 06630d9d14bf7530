"""The claim ledger: every statement that an agent made, its grounds and its verdict."""

import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from graphs.models.attempts import Attempt
from graphs.models.tasks import TaskGraph, TaskNode
from knowledge.models import DocumentVersion, Passage
from tenants.models import TenantModel, User


class Verdict(models.TextChoices):
    VERIFIED = "verified", _("Verified")
    WEAK = "weak", _("Weak")
    REJECTED = "rejected", _("Rejected")
    PENDING = "pending", _("Not yet judged")


class Method(models.TextChoices):
    """What gave a verdict."""

    EXACT = "exact", _("Exact check")
    SENTENCE = "sentence", _("Whole source sentence")
    RECOMPUTED = "recomputed", _("Recomputed from the table")
    JUDGE = "judge", _("Model judge")
    ENTAILMENT = "entailment", _("Local entailment model")
    PERSON = "person", _("A reviewer's decision")
    UNJUDGED = "unjudged", _("No judge available")


# SQLite would not match a bound IN list with the index's condition.
CONTESTED = models.Q(models.Q(verdict=Verdict.REJECTED) | models.Q(verdict=Verdict.PENDING), current=True)


class ClaimKind(models.TextChoices):
    QUOTED = "quoted", _("Quoted")
    COMPUTED = "computed", _("Computed")
    INFERRED = "inferred", _("Inferred")


class Claim(TenantModel):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    task = models.ForeignKey(TaskGraph, on_delete=models.CASCADE, related_name="claims")
    node = models.ForeignKey(TaskNode, on_delete=models.CASCADE, related_name="claims")
    attempt = models.ForeignKey(Attempt, on_delete=models.CASCADE, related_name="claims")
    position = models.PositiveIntegerField()
    ref = models.CharField(max_length=80)  # its id for agents, such as "finances.3"
    text = models.TextField()
    kind = models.CharField(max_length=20, choices=ClaimKind)
    chart = models.CharField(max_length=10, blank=True)  # bar or line, to draw its query's result
    premises = models.ManyToManyField("self", symmetrical=False, related_name="consequences")
    # The claim of an earlier task in the conversation that this one reuses.
    origin = models.ForeignKey("self", null=True, on_delete=models.SET_NULL, related_name="reuses")
    verdict = models.CharField(max_length=20, choices=Verdict)
    reason = models.TextField()
    method = models.CharField(max_length=20, choices=Method)
    confidence = models.FloatField()
    current = models.BooleanField(default=True)  # false once its node has been sent back
    stale = models.BooleanField(default=False)  # a newer version of a document has changed its grounds

    class Meta:
        indexes = [models.Index(fields=["tenant"], condition=CONTESTED, name="contested_claims")]


class Citation(TenantModel):
    """A quote in a passage, or a query with its result. An inferred claim carries its premises' own.

    Only true citations are stored; a false one is named in its claim's `reason`.
    """

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    claim = models.ForeignKey(Claim, on_delete=models.CASCADE, related_name="citations")
    position = models.PositiveIntegerField()
    version = models.ForeignKey(DocumentVersion, on_delete=models.RESTRICT, related_name="+")
    locator = models.CharField(max_length=300)
    passage = models.ForeignKey(Passage, null=True, on_delete=models.RESTRICT, related_name="+")
    quote = models.TextField(blank=True)  # exactly as it stands in the passage
    query = models.TextField(blank=True)
    result = models.JSONField(null=True)  # {"columns", "rows"}

    class Meta:
        ordering = ["position"]


class Decision(TenantModel):
    """A second ruling on a claim, by a person or by the stronger model, with the one that it reviewed."""

    claim = models.ForeignKey(Claim, on_delete=models.CASCADE, related_name="decisions")
    replaces = models.ForeignKey(Claim, null=True, on_delete=models.CASCADE, related_name="+")  # by an edit
    person = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="+")
    model = models.CharField(max_length=200, blank=True)  # empty if a person decided
    method_before = models.CharField(max_length=20, choices=Method)
    verdict_before = models.CharField(max_length=20, choices=Verdict)
    verdict = models.CharField(max_length=20, choices=Verdict)
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
