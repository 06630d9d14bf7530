"""Run a script on the best engine that works here. There is no way to run one unconfined."""

import logging
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import cache

from django.conf import settings

from agents.scripts.jobs import MOST_CELLS, Engine, Job, Run
from agents.scripts.supervisor import supervise
from agents.scripts.text import strings_in
from agfs.blobs import blob_path
from knowledge.child import ChildFailed, run_in_child
from knowledge.models import Table
from knowledge.tables.queries import Source
from tenants.refusal import Refusal

SUPERVISOR_MB = 1_500  # beside the script's own
SUPERVISOR_SECONDS = 60
RUNS_IN_A_TRACE = 3

logger = logging.getLogger(__name__)


def engine() -> Engine:
    return "bubblewrap" if settings.FLOWNEX_SCRIPT_ENGINE != "monty" and bubblewrap_works() else "monty"


@cache
def bubblewrap_works() -> bool:
    """Being installed is not enough: containers often forbid the namespaces that it needs."""
    trial = Job(script="result = 6 * 7", engine="bubblewrap", seconds=30, memory_mb=200)
    return sys.platform == "linux" and _supervised(trial, lambda: None).rows == ((42,),)


def tables_named(script: str, tables: Mapping[str, Table]) -> dict[str, Table]:
    """A script gets the tables whose names it spells out, so its text alone says what it rests on."""
    strings = strings_in(script)
    return {name: table for name, table in tables.items() if name in strings}


def run_script(
    script: str,
    *,
    tables: Mapping[str, Table],
    files: Mapping[str, str] = {},
    trace: bool = False,
    check: Callable[[], None] = lambda: None,
) -> Run:
    if sum(table.row_count * len(table.schema) for table in tables.values()) > MOST_CELLS:
        return Run(error=f"A script takes tables of at most {MOST_CELLS:,} cells in all. Use SQL for these.")
    with ExitStack() as blobs:
        job = Job(
            script=script,
            engine=engine(),
            seconds=settings.FLOWNEX_SCRIPT_SECONDS,
            memory_mb=settings.FLOWNEX_SCRIPT_MEMORY_MB,
            tables={
                name: Source(name=name, path=blobs.enter_context(blob_path(table.digest)))
                for name, table in tables.items()
            },
            files=dict(files),
            trace=trace,
        )
        return _supervised(job, check)


def _supervised(job: Job, check: Callable[[], None]) -> Run:
    seconds = SUPERVISOR_SECONDS + job.seconds * (RUNS_IN_A_TRACE if job.trace else 1)
    memory_mb = SUPERVISOR_MB + settings.FLOWNEX_SCRIPT_MEMORY_MB
    try:
        return run_in_child(supervise, job, seconds=seconds, memory_mb=memory_mb, reuse=True, check=check)
    except Refusal as refusal:
        return Run(error=str(refusal))
    except ChildFailed as failure:
        logger.info("A script's supervisor on %s failed: %s", job.engine, type(failure).__name__)
        return Run(error="The script, or what it returned, was too much to handle. Ask for less at once.")
