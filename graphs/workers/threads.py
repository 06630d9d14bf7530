"""Embedded mode: the workers are threads of this process."""

from graphs.workers.worker import start, stop
from graphs.workers.worker import wake as dispatch

__all__ = ["dispatch", "start", "stop"]
