"""A worker process: threads that take ready nodes, beside one heartbeat and one sweeper."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from uuid import UUID

from django.conf import settings
from django.db import Error, connection

from graphs import roster
from graphs.attempts import run_attempt
from graphs.changes import wake_workers
from graphs.heartbeat import beat
from graphs.inbox import alert_admins
from graphs.leases import Lease
from graphs.models import TaskNode
from graphs.scheduler import claim_next
from graphs.sweeper import sweep
from knowledge.background import tend_library
from tenants.refusal import Refusal
from tenants.scope import tenant_scope

HEARTBEAT_SECONDS = 0.5
SWEEP_SECONDS = 1

logger = logging.getLogger(__name__)


class Worker:
    """With a `task_id`, it touches that task alone."""

    def __init__(self, *, wake: Callable[[int], None] = wake_workers, task_id: UUID | None = None) -> None:
        self._wake = wake
        self._task_id = task_id
        self._leases: set[Lease] = set()
        self._stopping = threading.Event()
        self._chores = [
            threading.Thread(target=self._repeat, args=(self._beat, HEARTBEAT_SECONDS), daemon=True),
            threading.Thread(target=self._repeat, args=(self._sweep, SWEEP_SECONDS), daemon=True),
        ]
        if not task_id:
            self._chores.append(threading.Thread(target=tend_library, args=(self._stopping,), daemon=True))
            seconds = settings.FLOWNEX_LEASE_SECONDS / 3
            self._chores.append(
                threading.Thread(target=self._repeat, args=(_report_in, seconds), daemon=True)
            )

    def start(self) -> None:
        for chore in self._chores:
            chore.start()

    def stop(self) -> None:
        """Take no more work, and make running attempts hand their nodes back."""
        self._stopping.set()
        for lease in self._leases.copy():
            lease.lost.set()
        for chore in self._chores:
            chore.join(timeout=5)
        if not self._task_id:
            with suppress(Error):
                roster.unregister()

    def work(self) -> None:
        """Run ready nodes in the calling thread until there is none."""
        try:
            while not self._stopping.is_set() and (lease := claim_next(task_id=self._task_id)):
                self._run(lease)
        except Exception:
            logger.exception("A worker thread gave up; the sweeper will recover its node.")
        finally:
            connection.close()

    def _run(self, lease: Lease) -> None:
        self._leases.add(lease)
        if self._stopping.is_set():
            lease.lost.set()
        try:
            with tenant_scope(lease.task.tenant_id):
                run_attempt(lease)
        finally:
            self._leases.discard(lease)

    def _beat(self) -> None:
        if leases := self._leases.copy():
            beat(leases)

    def _sweep(self) -> None:
        if count := max(0, min(sweep(task_id=self._task_id), settings.FLOWNEX_WORKERS - len(self._leases))):
            self._wake(count)

    def _repeat(self, chore: Callable[[], None], seconds: float) -> None:
        while not self._stopping.is_set():
            try:
                chore()
            except Exception:
                logger.exception("A background chore failed, and will be tried again.")
                connection.close()
            self._stopping.wait(seconds)
        connection.close()


def _report_in() -> None:
    roster.register()
    alert_admins()


_process: Worker | None = None


def start() -> None:
    """Make this process a worker. Whatever receives wake-up messages then calls `work`."""
    global _process
    if unknown := set(roster.own_roles()) - set(TaskNode.Role.values):
        raise Refusal(
            f"FLOWNEX_WORKER_ROLES names {min(unknown)!r}; the roles are {', '.join(TaskNode.Role.values)}."
        )
    _process = Worker()
    _process.start()


def work() -> None:
    if _process:
        _process.work()


def stop() -> None:
    if _process:
        _process.stop()
