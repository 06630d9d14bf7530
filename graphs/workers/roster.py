"""Which workers are alive, what each can do, and whether any fits a waiting task."""

import os
import socket
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext as _

from agents.versions import common_version, spoken
from agfs.disk import DiskFull, has_room
from graphs.models import TaskGraph, TaskNode, WorkerProcess
from graphs.states import TASK_ACTIVE, NodeStatus


def worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def own_roles() -> list[str]:
    return list(settings.FLOWNEX_WORKER_ROLES or TaskNode.Role.values)


def register() -> None:
    """A worker repeats this several times a lease, and is presumed dead when it stops."""
    oldest, newest = spoken()
    offer = {"roles": own_roles(), "oldest_protocol": oldest, "newest_protocol": newest}
    offer |= {"threads": settings.FLOWNEX_WORKERS, "seen_at": Now()}
    if not WorkerProcess.objects.filter(name=worker_name()).update(**offer):
        WorkerProcess.objects.filter(seen_at__lt=Now() - timedelta(days=1)).delete()
        WorkerProcess.objects.create(name=worker_name(), **offer)


def unregister() -> None:
    WorkerProcess.objects.filter(name=worker_name()).delete()


def live_workers() -> QuerySet[WorkerProcess]:
    lately = Now() - timedelta(seconds=settings.FLOWNEX_LEASE_SECONDS)
    return WorkerProcess.objects.filter(seen_at__gte=lately, threads__gt=0).order_by("name")


def why_unserved(task: TaskGraph) -> str:
    """Why no worker will take the task's ready nodes, or nothing if one will."""
    if task.status not in TASK_ACTIVE or (task.reserved_until and task.reserved_until > timezone.now()):
        return ""
    if not has_room():
        return str(DiskFull())  # with no byte left, not even the pause can be stored
    roles = set(task.nodes.filter(status=NodeStatus.READY).values_list("role", flat=True))
    workers = list(live_workers())
    if roles and not workers:
        return _("No worker is running. The task goes on as soon as one is started.")
    versions = (task.oldest_protocol, task.newest_protocol)
    fitting = [w for w in workers if common_version(versions, (w.oldest_protocol, w.newest_protocol))]
    if roles and not fitting:
        message = _("No running worker speaks this task's agent protocol (version %(version)s). Upgrade one.")
        return message % {"version": task.newest_protocol}
    if missing := sorted(roles.difference(*(worker.roles for worker in fitting))):
        return _("No running worker takes the role %(role)s. Start one that does.") % {"role": missing[0]}
    return ""
