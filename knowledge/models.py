"""Collections of documents, and what was read from each version of a document."""

import uuid
from functools import cached_property
from typing import ClassVar, Self
from urllib.parse import urlsplit

from django.conf import settings
from django.db import models
from django.utils import dateformat, timezone, translation
from django.utils.translation import gettext_lazy as _

from knowledge.content import Column
from tenants.models import Member, ScopedManager, TenantModel

_DATELINES = {
    "en": ("j F Y", ", ", {"draft": "draft", "final": "final"}, "retrieved {}"),
    "zh": ("Y年n月j日", "，", {"draft": "草稿", "final": "定稿"}, "{}获取"),
}


class Audience(models.TextChoices):
    PRIVATE = "private", _("Private")
    CHOSEN = "chosen", _("Chosen members")
    TENANT = "tenant", _("Everyone")


class Shared(models.Model):
    """Who may open a collection or a task, besides the person who made it."""

    audience = models.CharField(max_length=10, choices=Audience, default=Audience.PRIVATE)
    members = models.ManyToManyField(Member, related_name="+")  # empty unless the audience is chosen

    class Meta:
        abstract = True


class Collection(TenantModel, Shared):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    name = models.CharField(max_length=200)
    in_library = models.BooleanField(default=False)  # a task's own uploads are not: they go with the task
    owner = models.ForeignKey(Member, null=True, on_delete=models.SET_NULL, related_name="+")
    revision = models.PositiveBigIntegerField(default=0)  # rises with each change, for live pages
    created_at = models.DateTimeField(default=timezone.now)


class Document(TenantModel):
    class Standing(models.TextChoices):
        DRAFT = "draft", _("Draft")
        FINAL = "final", _("Final")

    class State(models.TextChoices):
        ACTIVE = "active", _("In use")
        ARCHIVED = "archived", _("Archived")
        PURGING = "purging", _("Purge unfinished")
        PURGED = "purged", _("Purged")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    collection = models.ForeignKey(Collection, on_delete=models.CASCADE, related_name="documents")
    name = models.CharField(max_length=500)  # the file's name, or its path inside a folder or zip
    date = models.DateField(null=True)
    standing = models.CharField(max_length=10, choices=Standing, blank=True)  # empty until someone says
    state = models.CharField(max_length=10, choices=State, default=State.ACTIVE)
    purged_at = models.DateTimeField(null=True)  # when its purge began
    fetched_as = models.CharField(max_length=10, blank=True)  # of a web page's snapshot: html, pdf, txt or md
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(
                fields=["tenant"], condition=models.Q(purged_at__isnull=False), name="purged_documents"
            )
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["collection", "name"],
                condition=models.Q(purged_at=None),
                name="one_document_per_name",
            )
        ]

    @property
    def is_pdf(self) -> bool:
        return self.file_name.lower().endswith(".pdf")

    @property
    def file_name(self) -> str:
        """A snapshot's name is its address, which need not say what kind of file it is."""
        return f"{urlsplit(self.name).hostname}.{self.fetched_as}" if self.fetched_as else self.name

    def dateline(self, language: str) -> str:
        """The date and standing as a citation gives them, in "en" or "zh". A snapshot adds its own day."""
        pattern, comma, standings, retrieved = _DATELINES[language]
        with translation.override(None):
            day = dateformat.format(self.date, pattern) if self.date else ""
            taken = self.fetched_as and self.created_at.astimezone(settings.FLOWNEX_TIME_ZONE)
            fetched = retrieved.format(dateformat.format(taken, pattern)) if taken else ""
        return comma.join(filter(None, (day, standings.get(self.standing), fetched)))


class DocumentVersion(TenantModel):
    """One upload. Its passages and tables never change once it is ready, unless it is purged."""

    class Status(models.TextChoices):
        PENDING = "pending", _("Waiting")
        READING = "reading", _("Reading")
        READY = "ready", _("Read")
        UNREAD = "unread", _("Unread")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    digest = models.CharField(
        max_length=64, blank=True, db_index=True
    )  # empty if refused unopened, or purged
    size = models.PositiveBigIntegerField()
    status = models.CharField(max_length=20, choices=Status, default=Status.PENDING)
    problem = models.TextField(blank=True)  # why it is unread
    warnings = models.JSONField(default=list)
    # Which reading the passages stored so far belong to, so that a resumed one never mixes with another.
    fingerprint = models.CharField(max_length=64, blank=True)
    passage_count = models.PositiveIntegerField(default=0)
    passages_stored = models.PositiveIntegerField(default=0)
    embedded_with = models.CharField(max_length=200, blank=True)  # the model, once every passage has a vector
    embedding_problem = models.TextField(blank=True)
    compared = models.BooleanField(default=False)  # with the claims that rest on the versions before it
    created_at = models.DateTimeField(default=timezone.now)

    # Work in the background: see `knowledge.background`.
    due_at = models.DateTimeField(null=True)  # when a worker may take it; while one holds it, its lease's end
    holder = models.UUIDField(null=True)
    crashes = models.PositiveIntegerField(default=0)  # turns in a row that never ended

    class Meta:
        indexes = [
            models.Index(fields=["due_at"], condition=models.Q(due_at__isnull=False), name="due_versions"),
            models.Index(
                fields=["created_at"],
                condition=models.Q(compared=False, number__gt=1, status="ready"),
                name="versions_to_compare",
            ),
        ]
        constraints = [models.UniqueConstraint(fields=["document", "number"], name="one_version_per_number")]

    @property
    def unfinished(self) -> bool:
        return self.status in (self.Status.PENDING, self.Status.READING)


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
