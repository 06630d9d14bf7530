"""Threads that start when there is work, and end when there is none."""

import threading
from collections.abc import Callable

SHUTDOWN_SECONDS = 10


class Pool:
    """Daemon threads, unlike an executor's, so that one stuck in a tool cannot hold up the exit."""

    def __init__(self, work: Callable[[], None], size: int) -> None:
        self._work = work
        self._size = size
        self._state = threading.Condition()
        self._alive = 0
        self._wake_ups = 0

    def wake(self, count: int) -> None:
        with self._state:
            # A wake-up that finds every thread busy is kept: one of them may just have seen an empty queue.
            self._wake_ups = min(self._wake_ups + count, self._size)
            for _ in range(min(count, self._size - self._alive)):
                self._alive += 1
                threading.Thread(target=self._serve, daemon=True).start()

    def drain(self) -> None:
        with self._state:
            self._state.wait_for(lambda: not self._alive, timeout=SHUTDOWN_SECONDS)

    def _serve(self) -> None:
        while True:
            with self._state:
                if not self._wake_ups:
                    self._alive -= 1
                    self._state.notify_all()
                    return
                self._wake_ups -= 1
            self._work()
