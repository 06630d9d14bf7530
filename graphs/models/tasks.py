"""A task, its sources, and the nodes and edges of its graph."""

import uuid
from typing import TYPE_CHECKING

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from agfs.models import Checkpoint, Space
from audit import log
from audit.models import Chain, Event
from graphs.states import TASK_ENDED, NodeStatus, PauseReason, TaskStatus
from knowledge.models import Collection, DocumentVersion, Shared
from tenants.models import TenantModel, User

if TYPE_CHECKING:
    from graphs.models.reports import Report


class Conversation(TenantModel):
    """A task and its follow-ups."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    created_at = models.DateTimeField(default=timezone.now)


class Caps(models.Model):
    """Null is no cap."""

    max_tokens = models.PositiveBigIntegerField(null=True)
    max_cost = models.DecimalField(max_digits=14, decimal_places=4, null=True)
    max_seconds = models.PositiveIntegerField(null=True)

    class Meta:
        abstract = True


class TaskGraph(TenantModel, Chain, Caps, Shared):
    """One goal and its DAG. Every change to the task or its nodes locks this row first."""

    class Engine(models.TextChoices):
        EXTRACTIVE = "extractive", _("Extractive engine")
        MODEL = "model", _("Model")

    class Review(models.TextChoices):
        NONE = "none", _("No human review")
        FINAL = "final", _("Review the report")
        EACH = "each", _("Review each node")

    class WeakClaims(models.TextChoices):
        APART = "apart", _("List them apart, as unconfirmed")
        IN_PLACE = "in_place", _("Mark them in place")
        LEFT_OUT = "left_out", _("Leave them out")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    conversation = models.ForeignKey(Conversation, on_delete=models.CASCADE, related_name="tasks")
    follows = models.ForeignKey("self", null=True, on_delete=models.SET_NULL, related_name="follow_ups")
    creator = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="+")
    idempotency_key = models.CharField(max_length=200, blank=True)
    goal = models.TextField()
    language = models.CharField(max_length=10)
    engine = models.CharField(max_length=20, choices=Engine)
    model = models.CharField(max_length=200, blank=True, db_default="")  # as `agents.endpoints` reads it
    review = models.CharField(max_length=10, choices=Review, default=Review.NONE)
    collections = models.ManyToManyField(Collection, related_name="tasks")  # the Library's, that it draws on
    # The snapshots of the web pages that it has read. Without one, it keeps off the web.
    pages = models.ForeignKey(Collection, null=True, on_delete=models.RESTRICT, related_name="+")
    # The versions of the agent protocol that the process which accepted it speaks.
    oldest_protocol = models.PositiveIntegerField(default=1)
    newest_protocol = models.PositiveIntegerField(default=1)
    weak_claims = models.CharField(max_length=20, choices=WeakClaims, default=WeakClaims.APART)
    space = models.ForeignKey(Space, on_delete=models.RESTRICT, related_name="+")
    root_checkpoint = models.ForeignKey(Checkpoint, on_delete=models.RESTRICT, related_name="+")

    # From the plan. Before it, `playbook` holds the analyst's choice, if there was one.
    playbook = models.CharField(max_length=100, blank=True)
    title = models.TextField(blank=True)
    outline = models.JSONField(default=list)
    acceptance_criteria = models.JSONField(default=list)
    planned = models.BooleanField(default=False)
    hold_plan = models.BooleanField(default=False)  # until a person starts the plan
    brief = models.JSONField(default=dict)  # an agents.protocol.Brief

    status = models.CharField(max_length=20, choices=TaskStatus, default=TaskStatus.PENDING)
    pause_reason = models.CharField(max_length=20, choices=PauseReason, blank=True)
    problem = models.TextField(blank=True)  # why it is paused, or why it failed
    resume_at = models.DateTimeField(null=True)  # when a pause is tried again by itself
    outages = models.PositiveIntegerField(default=0)  # pauses since the model last answered
    reserved_until = models.DateTimeField(null=True)  # while a command runs it, other workers keep off

    model_calls = models.PositiveIntegerField(default=0)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    cost = models.DecimalField(max_digits=18, decimal_places=8, default=0)
    seconds = models.FloatField(default=0)  # of working time
    estimate = models.JSONField(null=True)  # as made before the start

    causes = models.JSONField(default=list)  # of the repair under way; see `Report.causes`
    refresh_days = models.PositiveSmallIntegerField(null=True)  # between scheduled refreshes
    refresh_at = models.DateTimeField(null=True)

    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    reopened_at = models.DateTimeField(null=True)  # when it last went on after having ended

    class Meta:
        indexes = [
            models.Index(fields=["tenant", "-created_at"], name="tasks_newest_first"),
            models.Index(
                fields=["resume_at"], condition=models.Q(resume_at__isnull=False), name="tasks_to_resume"
            ),
            models.Index(
                fields=["refresh_at"], condition=models.Q(refresh_at__isnull=False), name="tasks_to_refresh"
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["tenant", "creator", "idempotency_key"],
                condition=~models.Q(idempotency_key=""),
                name="one_task_per_idempotency_key",
            )
        ]

    def events(self, *, after: int = 0) -> models.QuerySet[Event]:
        return log.read(tenant_id=self.tenant_id, task_id=self.pk, after=after)

    def latest_report(self) -> "Report | None":
        return self.reports.order_by("version").last()

    @property
    def web(self) -> bool:
        return self.pages_id is not None

    @property
    def ended(self) -> bool:
        return self.status in TASK_ENDED


class Preferences(TenantModel):
    weak_claims = models.CharField(
        max_length=20, choices=TaskGraph.WeakClaims, default=TaskGraph.WeakClaims.APART
    )
    minimum_review = models.CharField(max_length=10, choices=TaskGraph.Review, default=TaskGraph.Review.NONE)
    self_approval = models.BooleanField(default=True)  # whether a task's creator may approve its work

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_set_of_preferences")]


class Source(TenantModel):
    """A document version that the task may read."""

    class Use(models.TextChoices):
        SOURCE = "source", _("Source")
        POLICY = "policy", _("Policy")
        TEMPLATE = "template", _("Template")
        DRAFT = "draft", _("Draft to check")
        WEB = "web", _("Web page")  # added as it is fetched
        TOOL = "tool", _("Tool’s answer")  # added as it is given
        REPLACED = "replaced", _("Replaced by a newer version")

    task = models.ForeignKey(TaskGraph, on_delete=models.CASCADE, related_name="sources", db_index=False)
    version = models.ForeignKey(DocumentVersion, on_delete=models.RESTRICT, related_name="+")
    use = models.CharField(max_length=20, choices=Use, default=Use.SOURCE)
    since = models.PositiveIntegerField(default=1)  # the first version of the report that could draw on it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "version"], name="one_use_per_source")]


class TaskNode(TenantModel):
    class Role(models.TextChoices):
        PLANNER = "planner", _("Planner")
        RESEARCHER = "researcher", _("Researcher")
        EXECUTOR = "executor", _("Executor")
        REASONER = "reasoner", _("Reasoner")
        REVIEWER = "reviewer", pgettext_lazy("agent", "Reviewer")
        SYNTHESIZER = "synthesizer", _("Synthesizer")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    task = models.ForeignKey(TaskGraph, on_delete=models.CASCADE, related_name="nodes", db_index=False)
    parent = models.ForeignKey("self", null=True, on_delete=models.CASCADE, related_name="children")
    key = models.CharField(max_length=60)  # names it in plans, paths and claim ids
    position = models.PositiveIntegerField()  # a dependency always stands earlier
    role = models.CharField(max_length=20, choices=Role)
    title = models.TextField()
    intent = models.TextField(blank=True)
    queries = models.JSONField(default=list)

    skills = models.JSONField(default=list)  # built-in procedures
    skill = models.CharField(max_length=64, blank=True)  # the name of one of the tenant's own
    tools = models.JSONField(null=True)  # narrows the profile's; null for all of them
    knowledge_access = models.JSONField(null=True)  # narrows the task's document versions; null for all
    failure_policy = models.JSONField(default=dict)  # kind of failure to remedies, over the defaults
    critical = models.BooleanField(default=True)
    needs_review = models.BooleanField(default=False)  # a person must approve it, whatever the task's mode

    status = models.CharField(max_length=20, choices=NodeStatus, default=NodeStatus.PENDING)
    problem = models.TextField(blank=True)  # the last failure, or why it was skipped
    ready_at = models.DateTimeField(null=True)  # set while it backs off
    fence = models.PositiveIntegerField(default=0)  # rises with each attempt; an older one commits nothing
    lease_until = models.DateTimeField(null=True)

    # What recovery has done so far, and what it asks of the next attempt.
    failures = models.JSONField(default=dict)  # for each kind, the rungs of its ladder used up
    rework_rounds = models.PositiveIntegerField(default=0)
    feedback = models.JSONField(default=list)
    profile = models.CharField(max_length=50, blank=True)  # empty for the role's first
    context_share = models.FloatField(default=1)
    earlier = models.JSONField(null=True)  # its work before a repair; see `graphs.repair.invalidation`

    checkpoint = models.ForeignKey(
        Checkpoint, null=True, on_delete=models.RESTRICT, related_name="+", db_index=False
    )
    input_manifest = models.JSONField(default=list)  # [{"path", "digest"}]
    output_manifest = models.JSONField(default=list)

    class Meta:
        ordering = ["position"]
        indexes = [models.Index(fields=["status", "task"], name="nodes_by_status")]
        constraints = [models.UniqueConstraint(fields=["task", "key"], name="one_node_per_key")]

    @property
    def folder(self) -> str:
        return f"nodes/{self.key}"


class TaskEdge(TenantModel):
    class Kind(models.TextChoices):
        REQUIRES = "requires"
        OPTIONAL = "optional"  # the target goes on if the source is skipped
        STREAMS = "streams"

    task = models.ForeignKey(TaskGraph, on_delete=models.CASCADE, related_name="edges")
    source = models.ForeignKey(TaskNode, on_delete=models.CASCADE, related_name="outgoing", db_index=False)
    target = models.ForeignKey(TaskNode, on_delete=models.CASCADE, related_name="incoming")
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.REQUIRES)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["source", "target"], name="one_edge_per_pair"),
            models.CheckConstraint(condition=~models.Q(source=models.F("target")), name="no_edge_to_itself"),
        ]
