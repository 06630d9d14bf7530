"""A worker process: threads that take ready nodes, beside one heartbeat and one sweeper."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from uuid import UUID

from django.conf import settings
from django.db import Error, InterfaceError, OperationalError, connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created

from graphs.attempts import run_attempt
from graphs.changes import Change
from graphs.inbox.help import alert_admins
from graphs.inbox.mailing import send_notices
from graphs.leases import Lease
from graphs.models import TaskNode
from graphs.removal.tidying import tidy_up
from graphs.repair.refresh import refresh_due
from graphs.repair.staleness import compare_new_versions
from graphs.scheduler import claim_next, claim_within
from graphs.workers import roster
from graphs.workers.heartbeat import beat
from graphs.workers.log_context import logging_for
from graphs.workers.pool import Pool
from graphs.workers.sweeper import sweep
from knowledge.background import tend_library
from tenants import sql
from tenants.refusal import Refusal
from tenants.scope import tenant_scope

HEARTBEAT_SECONDS = 0.5
SWEEP_SECONDS = 1
MAIL_SECONDS = 5
FRESH_SECONDS = 3
TIDY_SECONDS = 6 * 3_600
FIRST_TIDY_SECONDS = 600

logger = logging.getLogger(__name__)


class Worker:
    """With a `task_id`, it touches that task alone."""

    def __init__(self, *, task_id: UUID | None = None) -> None:
        self.pool = Pool(self.work, settings.FLOWNEX_WORKERS)
        # Celery's threads call `work` too, and share the limit with the pool's.
        self._places = threading.Semaphore(settings.FLOWNEX_WORKERS)
        self._task_id = task_id
        self._leases: set[Lease] = set()
        self._stopping = threading.Event()
        chores: list[Callable[[], None]] = [
            partial(self._repeat, self._beat, HEARTBEAT_SECONDS),
            partial(self._repeat, self._sweep, SWEEP_SECONDS),
        ]
        if not task_id:
            chores += [
                partial(tend_library, self._stopping),
                self._tidy,
                partial(self._repeat, _keep_fresh, FRESH_SECONDS),
                partial(self._repeat, _report_in, settings.FLOWNEX_LEASE_SECONDS / 3),
            ]
            if settings.FLOWNEX_EMAIL:
                chores.append(partial(self._repeat, send_notices, MAIL_SECONDS))
        self._chores = [threading.Thread(target=chore, daemon=True) for chore in chores]

    def start(self) -> None:
        connection_created.connect(_let_go_when_frozen)
        for chore in self._chores:
            chore.start()

    def stop(self) -> None:
        """Take no more work, and make running attempts hand their nodes back."""
        self._stopping.set()
        for lease in self._leases.copy():
            lease.lost.set()
        for chore in self._chores:
            chore.join(timeout=5)
        self.pool.drain()
        if not self._task_id:
            with suppress(Error):
                roster.unregister()

    def work(self) -> None:
        """Run ready nodes in the calling thread until there is none."""
        with self._places, _surviving("A worker thread gave up; the sweeper will recover its node"):
            lease = self._claim(served=None)
            while lease:
                lease = self._run(lease) or self._claim(served=lease.task.tenant_id)
        connection.close()

    def _claim(self, *, served: UUID | None) -> Lease | None:
        return None if self._stopping.is_set() else claim_next(task_id=self._task_id, served=served)

    def _go_on(self, change: Change) -> Lease | None:
        return None if self._stopping.is_set() else claim_within(change, task_id=self._task_id)

    def _run(self, lease: Lease) -> Lease | None:
        self._leases.add(lease)
        if self._stopping.is_set():
            lease.lost.set()
        try:
            with tenant_scope(lease.task.tenant_id), logging_for(lease):
                return run_attempt(lease, then=self._go_on)
        finally:
            self._leases.discard(lease)

    def _beat(self) -> None:
        if leases := self._leases.copy():
            beat(leases)

    def _sweep(self) -> None:
        # It wakes its own threads, so work goes on while the broker is away.
        waiting = sweep(task_id=self._task_id)
        self.pool.wake(max(0, min(waiting, settings.FLOWNEX_WORKERS - len(self._leases))))

    def _tidy(self) -> None:
        self._stopping.wait(FIRST_TIDY_SECONDS)
        self._repeat(_tidy_and_let_go, TIDY_SECONDS)

    def _repeat(self, chore: Callable[[], None], seconds: float) -> None:
        while not self._stopping.is_set():
            with _surviving("A background chore failed, and will be tried again"):
                chore()
            self._stopping.wait(seconds)
        connection.close()


@contextmanager
def _surviving(consequence: str) -> Iterator[None]:
    try:
        yield
    except (OperationalError, InterfaceError) as error:
        logger.warning("%s. The database said: %s", consequence, error)
        sql.reconnect()
    except Exception:
        logger.exception("%s.", consequence)
        sql.reconnect()


def _let_go_when_frozen(connection: BaseDatabaseWrapper, **_: object) -> None:
    """A worker that froze inside a transaction would keep its task locked, even against the sweeper."""
    sql.limit_idle_transactions(connection, seconds=settings.FLOWNEX_LEASE_SECONDS / 2)


def _tidy_and_let_go() -> None:
    if (tidied := tidy_up()).blobs or tidied.uploads:
        logger.info("Deleted %s unneeded blobs and %s abandoned uploads.", tidied.blobs, tidied.uploads)
    connection.close()


def _keep_fresh() -> None:
    compare_new_versions()
    refresh_due()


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
    if process := _process:
        process.work()


def dispatch(count: int) -> None:
    """Embedded mode's. In a process with no workers it does nothing, and the server's sweeper steps in."""
    if process := _process:
        process.pool.wake(count)


def stop() -> None:
    global _process
    stopping, _process = _process, None
    if stopping:
        stopping.stop()
