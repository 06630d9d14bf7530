"""The faults that the chaos run deals to its own cluster, and the model calls in flight at each."""

import signal
import time
from collections.abc import Callable, Sequence
from random import Random
from uuid import uuid4

from django.conf import settings
from django.db.models import F, QuerySet
from redis import Redis

from benchmarks.cluster import Cluster
from benchmarks.promises import case_of
from flownex.celery import WAKE, app
from graphs.models import Ticket
from graphs.states import NODE_LEASED
from tenants.scope import across_tenants
from tenants.sql import reconnect
from tests.support.product import Process

DUPLICATES = 40


def calls_of(workers: Sequence[Process]) -> QuerySet[Ticket]:
    """A call holds a ticket from just before it is sent until just after its reply is stored."""
    pids = "|".join(str(worker.popen.pid) for worker in workers)
    return across_tenants(Ticket).filter(
        node__status__in=NODE_LEASED,
        node__fence=F("fence"),
        node__attempts__fence=F("fence"),
        node__attempts__worker__regex=f":({pids})$",
    )


class Faults:
    """Only a worker that is hit has calls in flight to lose. A fault of Redis excuses no repeat."""

    def __init__(self, servers: Cluster, random: Random) -> None:
        self._servers, self._random = servers, random
        self.workers = [servers.product.worker() for _ in range(2)]
        self.in_flight: dict[int, str] = {}  # each call once, by its ticket, with its case
        self.kinds: list[Callable[[], None]] = [
            self.kill_worker,
            self.freeze_worker,
            self.flush_redis,
            self.restart_redis,
            self.restart_postgres,
            self.duplicate_messages,
        ]

    def kill_worker(self) -> None:
        victim = self._busy_worker()
        victim.kill()
        self._count([victim])
        self.workers[self.workers.index(victim)] = self._servers.product.worker()

    def freeze_worker(self) -> None:
        victim = self._busy_worker()
        victim.popen.send_signal(signal.SIGSTOP)
        self._count([victim])
        time.sleep(settings.FLOWNEX_LEASE_SECONDS + self._random.uniform(1, 2))
        victim.popen.send_signal(signal.SIGCONT)

    def flush_redis(self) -> None:
        with Redis.from_url(self._servers.broker.url) as client:
            client.flushall()

    def restart_redis(self) -> None:
        self._servers.broker.stop()
        time.sleep(self._random.uniform(0, 2))
        self._servers.broker.start()

    def restart_postgres(self) -> None:
        # The workers stand still for the count, so that it is of the very calls that the stop hits.
        self._signal_workers(signal.SIGSTOP)
        self._count(self.workers)
        self._servers.database.stop()
        self._signal_workers(signal.SIGCONT)
        time.sleep(self._random.uniform(0, 2))
        self._servers.database.start()
        reconnect()

    def duplicate_messages(self) -> None:
        same = str(uuid4())
        with app.connection_for_write() as broker:
            for _ in range(DUPLICATES):
                app.send_task(WAKE, task_id=same, connection=broker, ignore_result=True)

    def _busy_worker(self) -> Process:
        return self._random.choice([each for each in self.workers if calls_of([each])] or self.workers)

    def _signal_workers(self, sent: signal.Signals) -> None:
        for worker in self.workers:
            worker.popen.send_signal(sent)

    def _count(self, workers: Sequence[Process]) -> None:
        calls = calls_of(workers).values_list("pk", "node__task__goal")
        self.in_flight |= {ticket: case_of(goal) for ticket, goal in calls}
