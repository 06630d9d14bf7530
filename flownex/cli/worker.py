"""`flownex worker`: a Celery worker, in cluster mode."""

import argparse
import os
import socket
import threading
import warnings

from celery import signals
from celery.exceptions import SecurityWarning
from django.conf import settings

from flownex.celery import WAKE, app
from flownex.cli.terminal import announce
from graphs.workers import worker
from tenants.refusal import Refusal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "FLOWNEX_WORKERS sets the number of nodes that it works on at once."


def run(arguments: argparse.Namespace) -> None:
    if not settings.FLOWNEX_CLUSTER:
        raise Refusal(
            "A worker needs cluster mode: set DATABASE_URL and REDIS_URL. "
            "Without them, `flownex serve` does the work itself."
        )
    threads = settings.FLOWNEX_WORKERS
    if not threads:
        raise Refusal("FLOWNEX_WORKERS must be 1 or more.")
    app.task(name=WAKE)(worker.work)
    # Celery leaves the log alone if this signal has a listener.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_ready.connect(
        lambda **_: announce(f"The worker is ready, with {threads} threads."), weak=False
    )
    asked_to_stop = threading.Event()

    # Celery waits for its threads before it returns, so they must be told to hand their nodes back first.
    @signals.worker_shutting_down.connect
    def hand_back(**_: object) -> None:
        asked_to_stop.set()
        worker.stop()

    # Its warning about root concerns pickled messages, which this worker does not accept.
    warnings.simplefilter("ignore", SecurityWarning)
    celery = app.Worker(
        hostname=f"flownex-{os.getpid()}@{socket.gethostname()}",
        pool="threads",
        concurrency=threads,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    worker.start()
    celery.start()
    if not asked_to_stop.is_set():
        raise Refusal("The worker stopped on an error, which the log above describes.")
