"""Tell the servers that a task has changed, through the channel layer.

The message only wakes them: they read the database, and look by themselves each second. So one may be lost.
"""

import asyncio
import logging
import threading
from uuid import UUID

from channels import DEFAULT_CHANNEL_LAYER
from channels.layers import channel_layers
from django.conf import settings

GROUP = "task-changes"

logger = logging.getLogger(__name__)


class _Sender:
    """Sends one message at a time from an event loop, so callers never wait and a burst is sent once."""

    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._waiting: set[tuple[UUID, UUID]] = set()
        self._sending = False
        self._lock = threading.Lock()

    def send(self, change: tuple[UUID, UUID]) -> None:
        with self._lock:
            if self._loop is None and settings.FLOWNEX_CLUSTER:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=self._loop.run_forever, name="flownex-live", daemon=True).start()
            if self._loop is None:
                return
            self._waiting.add(change)
            if not self._sending:
                self._sending = True
                asyncio.run_coroutine_threadsafe(self._deliver(), self._loop)

    def move_to(self, loop: asyncio.AbstractEventLoop | None) -> None:
        with self._lock:
            self._loop, self._waiting, self._sending = loop, set(), False

    async def _deliver(self) -> None:
        while changes := self._take():
            try:
                for tenant_id, task_id in changes:
                    message = {"type": "changed", "tenant": str(tenant_id), "task": str(task_id)}
                    await channel_layers[DEFAULT_CHANNEL_LAYER].group_send(GROUP, message)
            except Exception as error:
                logger.debug("A change was not announced: %s", error)

    def _take(self) -> set[tuple[UUID, UUID]]:
        with self._lock:
            changes, self._waiting = self._waiting, set()
            self._sending = bool(changes)
            return changes


_sender = _Sender()


def notify(*, tenant_id: UUID, task_id: UUID) -> None:
    """Returns at once, from any thread of any process."""
    _sender.send((tenant_id, task_id))


def listen_on(loop: asyncio.AbstractEventLoop | None) -> None:
    """Name the loop on which this process listens, or None. The in-process layer works on that one only."""
    if not settings.FLOWNEX_CLUSTER:
        _sender.move_to(loop)
