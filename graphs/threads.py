"""Embedded mode: the workers are threads of this process."""

from graphs.worker import start, stop
from graphs.worker import wake as dispatch

__all__ = ["dispatch", "start", "stop"]
