"""Celery, in cluster mode. A message only wakes a worker, which then takes its nodes from the database."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from celery import Celery
from django.conf import settings

logger = logging.getLogger(__name__)

WAKE = "flownex.wake"  # `flownex worker` gives this task its body


def _verifying(url: str) -> str:
    """Unlike redis-py, Celery believes any certificate unless it is told otherwise."""
    if not url.startswith("rediss:") or "ssl_cert_reqs=" in url:
        return url
    return f"{url}{'&' if '?' in url else '?'}ssl_cert_reqs=required"


app = Celery("flownex", set_as_current=False, fixups=[])
app.conf.update(
    # Plain `broker_url` would give way to another program's CELERY_BROKER_URL.
    broker_read_url=_verifying(settings.REDIS_URL),
    broker_write_url=_verifying(settings.REDIS_URL),
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_default_queue="flownex",
    task_ignore_result=True,
    # Leases recover lost work. The broker's redelivery would only wake a worker an hour late.
    task_acks_late=False,
    # A busy worker leaves the messages to idle ones.
    worker_prefetch_multiplier=1,
    worker_enable_prefetch_count_reduction=False,
    # This concerns late acknowledgements only. Left unset, it warns at each reconnection.
    worker_cancel_long_running_tasks_on_connection_loss=True,
    worker_enable_remote_control=False,
)


class _Publisher:
    """Publishes from a thread of its own, so that nobody waits for a Redis that is slow or gone."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "flownex-dispatch")
        self._lock = threading.Lock()
        self._owed = 0
        self._failing = False
        self._connection = app.connection_for_write(
            transport_options={"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 2}
        )

    def add(self, count: int) -> None:
        with self._lock:
            self._owed += count
        with suppress(RuntimeError):  # the interpreter is shutting down
            self._thread.submit(self._publish)

    def _publish(self) -> None:
        with self._lock:
            count, self._owed = self._owed, 0
        try:
            for _ in range(count):
                app.send_task(WAKE, connection=self._connection, retry=False, ignore_result=True)
                self._failing = False
        except Exception as error:
            if not self._failing:
                logger.warning(
                    "Workers cannot be woken through Redis, and will look by themselves: %s", error
                )
            self._failing = True
            self._connection.collect()
            self._connection = self._connection.clone()


_publisher = _Publisher()


def dispatch(count: int) -> None:
    """Wake that many workers. Returns at once and never raises: the sweeper makes up for a lost message."""
    _publisher.add(count)
