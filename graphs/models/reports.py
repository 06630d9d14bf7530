"""A report as data: sections of sentences, each tied to claims or marked as judgement."""

import uuid

from django.db import models
from django.utils import timezone

from graphs.models.claims import Claim, Method
from graphs.models.tasks import TaskGraph
from tenants.models import TenantModel


class Report(TenantModel):
    """One version. It never changes once written."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    task = models.ForeignKey(TaskGraph, on_delete=models.CASCADE, related_name="reports", db_index=False)
    version = models.PositiveIntegerField()
    title = models.TextField()
    missing = models.JSONField(default=list)  # [{"title", "reason"}] of the nodes that were skipped
    causes = models.JSONField(
        default=list
    )  # [{"kind", "by", "subject", "reason"}]: why there is this version
    conflicts = models.JSONField(default=list)  # [{"kind", "section", "text", "editor", "reason"}] of edits
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "version"], name="one_report_per_version")]


class Appraisal(TenantModel):
    """The Reviewer's checklist over one version, and its quality score."""

    report = models.OneToOneField(Report, on_delete=models.CASCADE, related_name="appraisal")
    checklist = models.JSONField()  # [{"group", "item", "result", "note"}]
    score = models.PositiveIntegerField()  # of 100: the mean of its parts
    parts = models.JSONField()  # [{"name", "good", "of"}]


class Section(TenantModel):
    """With no sentences, it stands for "the sources do not say"."""

    class Kind(models.TextChoices):
        BODY = "body"  # the Synthesizer's; code writes the others
        CONFLICTS = "conflicts"
        OBLIGATIONS = "obligations"
        UNCONFIRMED = "unconfirmed"
        CHECKED_DRAFT = "checked_draft"
        BASIS = "basis"  # what was asked for and assumed

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    report = models.ForeignKey(Report, on_delete=models.CASCADE, related_name="sections")
    position = models.PositiveIntegerField()
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.BODY)
    title = models.TextField()
    key = models.TextField(blank=True)  # the title that it first had, once a person has changed that
    kept = models.BooleanField(default=False)  # from the version before, without the writer

    class Meta:
        ordering = ["position"]


class Sentence(TenantModel):
    class Flag(models.TextChoices):
        UNCONFIRMED = "unconfirmed"
        DISPUTED = "disputed"
        OVERTAKEN = "overtaken"
        NOTICE = "notice"  # words that a policy requires
        ASKED = "asked"
        ASSUMED = "assumed"
        TOPIC = "topic"  # of a conflict
        # An obligation's status.
        MET = "met"
        BREACHED = "breached"
        NO_EVIDENCE = "no_evidence"
        OVER_LIMIT = "over_limit"
        UNASSESSED = "unassessed"
        # The verdict on a sentence of a checked draft.
        VERIFIED = "verified"
        WEAK = "weak"
        REJECTED = "rejected"
        PENDING = "pending"

    class Edit(models.TextChoices):
        REWORDED = "reworded"
        ADDED = "added"
        MOVED = "moved"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    section = models.ForeignKey(Section, on_delete=models.CASCADE, related_name="sentences")
    position = models.PositiveIntegerField()
    paragraph = models.PositiveIntegerField()
    bullet = models.BooleanField(default=False)
    text = models.TextField()
    claims = models.ManyToManyField(Claim, related_name="sentences")  # none for the writer's judgement
    flag = models.CharField(max_length=20, choices=Flag, blank=True)
    note = models.TextField(blank=True)  # shown after it: its basis, what was searched, or why it failed
    # What accepted the wording, where it is not a claim's own.
    method = models.CharField(max_length=20, choices=Method, blank=True)
    reason = models.TextField(blank=True)
    edit = models.CharField(max_length=10, choices=Edit, blank=True)  # what a person did to it
    editor = models.CharField(max_length=254, blank=True)

    class Meta:
        ordering = ["position"]
