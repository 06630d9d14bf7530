"""What `/healthz`, `doctor`, the metrics and the Health page report.

A `tenant_id` narrows an answer to one tenant. Without it, the answer covers the whole instance.
"""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.db import connection
from django.db.models import Max, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext as _

from agents.models import Profile
from agfs.blobs import reach_storage
from agfs.disk import free_bytes, has_room
from audit.models import Event
from graphs.models import HelpRequest, TaskNode, WorkerProcess
from graphs.states import TASK_ACTIVE, NodeStatus
from graphs.workers.roster import live_workers
from tenants.models import Tenant
from tenants.scope import Row, across_tenants

PATIENCE_SECONDS = 3


@dataclass(frozen=True)
class Check:
    name: str  # database, redis, storage or disk
    ok: bool
    summary: str  # one translated sentence. Anyone may see that of a failed check.
    cause: str = ""  # the error's own words, which may name hosts and paths: for instance admins only


@dataclass(frozen=True)
class QueuedNode:
    node: TaskNode  # with its task and tenant
    since: datetime

    @property
    def seconds(self) -> float:
        return max(0, (timezone.now() - self.since).total_seconds())


def services() -> list[Check]:
    """Never raises. The functions below the checks need the database, and raise without it."""
    return [check_database(), *services_beside_database()]


def services_beside_database() -> list[Check]:
    redis = [check_redis()] if settings.FLOWNEX_CLUSTER else []
    return [*redis, check_storage(), check_disk()]


def check_database() -> Check:
    try:
        if (pool := getattr(connection, "pool", None)) and connection.connection is None:
            # Django would wait half a minute for the pool.
            pool.open()
            pool.putconn(pool.getconn(timeout=PATIENCE_SECONDS))
        Tenant.objects.exists()
    except Exception as error:
        return Check("database", False, _("The database does not answer."), str(error))
    return Check("database", True, _("%(name)s answers.") % {"name": connection.display_name})


def check_redis() -> Check:
    from redis import Redis

    timeouts = {"socket_timeout": PATIENCE_SECONDS, "socket_connect_timeout": PATIENCE_SECONDS}
    try:
        with Redis.from_url(settings.REDIS_URL, retry=None, **timeouts) as client:
            client.ping()
    except Exception as error:
        return Check("redis", False, _("Redis does not answer."), str(error))
    return Check("redis", True, _("%(name)s answers.") % {"name": "Redis"})


def check_storage() -> Check:
    try:
        reach_storage()
    except Exception as error:
        return Check("storage", False, _("The file storage cannot be reached."), str(error))
    return Check("storage", True, _("The file storage can be reached."))


def check_disk() -> Check:
    try:
        free, room = _("%(size)s MB are free.") % {"size": f"{free_bytes() // 1_000_000:,}"}, has_room()
    except OSError as error:
        return Check("disk", False, _("The data folder cannot be reached."), str(error))
    if not room:
        return Check("disk", False, _("The disk is full, so uploads are refused and work is paused."), free)
    return Check("disk", True, free)


def workers() -> list[WorkerProcess]:
    """Those alive. They serve every tenant."""
    return list(live_workers())


def queued_nodes(tenant_id: UUID | None = None) -> QuerySet[TaskNode]:
    """The nodes that wait for nothing but a worker."""
    due = Q(ready_at=None) | Q(ready_at__lte=Now())
    nodes = _rows(TaskNode, tenant_id).filter(tenant__suspended_at=None)
    return nodes.filter(due, status=NodeStatus.READY, task__status__in=TASK_ACTIVE)


def oldest_queued(tenant_id: UUID | None = None) -> QueuedNode | None:
    nodes = queued_nodes(tenant_id).order_by()
    dispatches = Event.objects.filter(
        type="dispatch", task_id__in=nodes.values("task_id"), node_id__in=nodes.values("pk")
    )
    for node_id, since in dispatches.values_list("node_id").annotate(last=Max("time")).order_by("last")[:1]:
        if node := across_tenants(TaskNode).select_related("task", "tenant").filter(pk=node_id).first():
            return QueuedNode(node, max(since, node.ready_at or since))
    return None


def open_breakers(tenant_id: UUID | None = None) -> QuerySet[Profile]:
    """The profiles that are resting, each until its `open_until`."""
    resting = _rows(Profile, tenant_id).filter(open_until__gt=Now())
    return resting.select_related("tenant", "backup").order_by("open_until")


def admin_requests(tenant_id: UUID | None = None) -> QuerySet[HelpRequest]:
    """The open requests for help that only an admin can answer, oldest first."""
    alerts = _rows(HelpRequest, tenant_id).filter(closed_at=None, alerted_at__isnull=False)
    return alerts.select_related("tenant", "task", "node").order_by("created_at")


def _rows(model: type[Row], tenant_id: UUID | None) -> QuerySet[Row]:
    rows = across_tenants(model)
    return rows.filter(Q(tenant_id=tenant_id)) if tenant_id else rows
