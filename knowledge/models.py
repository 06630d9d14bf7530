"""Collections of documents, and what was read from each version of a document."""

import uuid
from functools import cached_property
from typing import ClassVar, Self

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from knowledge.content import Column
from tenants.models import ScopedManager, TenantModel


class Collection(TenantModel):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    name = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)


class Document(TenantModel):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    collection = models.ForeignKey(Collection, on_delete=models.CASCADE, related_name="documents")
    name = models.CharField(max_length=500)  # the file's name, or its path inside a folder or zip
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "name"], name="one_document_per_name")]


class DocumentVersion(TenantModel):
    """One upload. Its passages and tables never change once it is ready."""

    class Status(models.TextChoices):
        PENDING = "pending", _("Waiting")
        READING = "reading", _("Reading")
        READY = "ready", _("Read")
        UNREAD = "unread", _("Unread")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    digest = models.CharField(max_length=64, blank=True)  # empty if the file was refused unopened
    size = models.PositiveBigIntegerField()
    status = models.CharField(max_length=20, choices=Status, default=Status.PENDING)
    problem = models.TextField(blank=True)  # why it is unread
    warnings = models.JSONField(default=list)
    # Which reading the passages stored so far belong to, so that a resumed one never mixes with another.
    fingerprint = models.CharField(max_length=64, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "number"], name="one_version_per_number")]


class ReadyPassages(ScopedManager["Passage"]):
    def get_queryset(self) -> models.QuerySet["Passage"]:
        return super().get_queryset().filter(version__status=DocumentVersion.Status.READY)


class Passage(TenantModel):
    """Passages are stored in batches, and are all out of sight until their version is ready."""

    version = models.ForeignKey(DocumentVersion, on_delete=models.CASCADE, related_name="passages")
    position = models.PositiveIntegerField()
    kind = models.CharField(max_length=10)
    locator = models.CharField(max_length=300)
    page = models.PositiveIntegerField(null=True)
    heading = models.TextField(blank=True)
    text = models.TextField()

    objects: ClassVar[ReadyPassages] = ReadyPassages()
    including_unready: ClassVar[ScopedManager[Self]] = ScopedManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "position"], name="one_passage_per_place")]


class Table(TenantModel):
    version = models.ForeignKey(DocumentVersion, on_delete=models.CASCADE, related_name="tables")
    position = models.PositiveIntegerField()
    name = models.CharField(max_length=300)
    locator = models.CharField(max_length=300)
    title = models.TextField(blank=True)
    schema = models.JSONField()
    row_count = models.PositiveIntegerField()
    notes = models.JSONField(default=list)
    digest = models.CharField(max_length=64)  # of its Parquet blob

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return tuple(Column.model_validate(column) for column in self.schema)


class Segment(TenantModel):
    """The search index of a run of one version's passages. `knowledge.search.postings` gives the format."""

    version = models.ForeignKey(DocumentVersion, on_delete=models.CASCADE, related_name="segments")
    start = models.PositiveIntegerField()  # the first passage's position
    passage_ids = models.BinaryField()
    postings = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "start"], name="one_segment_per_start")]


class Embedding(TenantModel):
    """One model's vectors for a segment's passages."""

    segment = models.ForeignKey(Segment, on_delete=models.CASCADE, related_name="embeddings")
    model = models.CharField(max_length=200)
    vectors = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["model", "segment"], name="one_embedding_per_model")]
