"""Tell the servers that a task has changed, through the channel layer.

The message only wakes them: they read the database, and look by themselves each second. So one may be lost.
"""

import asyncio
import logging
import threading
from uuid import UUID

from channels.layers import get_channel_layer
from django.conf import settings

GROUP = "task-changes"

logger = logging.getLogger(__name__)


class _Sender:
    """Sends from one event loop, so that callers never wait, and sends a burst for one task once."""

    def __init__(self) -> None:
        self.loop: asyncio.AbstractEventLoop | None = None
        self._waiting: set[tuple[UUID, UUID]] = set()
        self._lock = threading.Lock()

    def send(self, change: tuple[UUID, UUID]) -> None:
        with self._lock:
            if self.loop is None and settings.FLOWNEX_CLUSTER:
                self.loop = asyncio.new_event_loop()
                threading.Thread(target=self.loop.run_forever, name="flownex-live", daemon=True).start()
            if self.loop is not None and change not in self._waiting:
                self._waiting.add(change)
                asyncio.run_coroutine_threadsafe(self._deliver(change), self.loop)

    def move_to(self, loop: asyncio.AbstractEventLoop | None) -> None:
        with self._lock:
            self.loop = loop
            self._waiting.clear()

    async def _deliver(self, change: tuple[UUID, UUID]) -> None:
        message = {"type": "changed", "tenant": str(change[0]), "task": str(change[1])}
        try:
            await get_channel_layer().group_send(GROUP, message)
        except Exception as error:
            logger.debug("A change was not announced: %s", error)
        finally:
            with self._lock:
                self._waiting.discard(change)


_sender = _Sender()


def notify(*, tenant_id: UUID, task_id: UUID) -> None:
    """Returns at once, from any thread of any process."""
    _sender.send((tenant_id, task_id))


def listen_on(loop: asyncio.AbstractEventLoop | None) -> None:
    """Name the loop on which this process listens, or None. The in-process layer works on that one only."""
    if not settings.FLOWNEX_CLUSTER:
        _sender.move_to(loop)
