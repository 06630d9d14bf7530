"""The child process's side, without Django: load a script's tables, confine it, and check what it gave."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from agents.scripts import bubblewrap, monty
from agents.scripts.jobs import MOST_FILES, MOST_OUTPUT, MOST_PRINTED, MOST_ROWS, Ending, Inputs, Job, Run
from agents.scripts.text import is_year, numbers_compared
from knowledge.storable import storable
from knowledge.tables.engine import run_batch
from knowledge.tables.queries import Batch, Value
from knowledge.tables.quoting import quoted
from tenants.refusal import Refusal

_ENGINES = {"monty": monty.run, "bubblewrap": bubblewrap.run}
_BARRED = re.compile(r"OSError|PermissionError|FileNotFoundError")
# Where a module is missing, asking for it is as far as the attempt gets.
_WAYS_OUT = re.compile(
    r"No module named '(socket|subprocess|ctypes|urllib|http|requests|multiprocessing|threading|shutil)\b"
    r"|not supported in this environment|not implemented with standard execution"
)
_TOO_MUCH = f"It printed, wrote or returned more than {MOST_OUTPUT:,} characters, or {MOST_FILES} files."


def supervise(job: Job) -> Run:
    inputs = Inputs.model_construct(tables=_load(job), files=job.files)
    run = _once(job, inputs)
    if not job.trace or run.error:
        return run
    probes = [probe for changed in _changed(job, inputs) if not (probe := _once(job, changed)).error]
    moved = (any(_values(probe, name) != _values(run, name) for probe in probes) for name in run.columns)
    return run.model_copy(update={"from_cells": tuple(moved)})


def _load(job: Job) -> dict[str, list[dict[str, Value]]]:
    tables = {}
    for name, source in job.tables.items():
        everything = f"SELECT * FROM {quoted(source.name)}"
        batch = Batch(queries=(everything,), sources={source.name: source}, known=(), max_rows=None)
        [table] = run_batch(batch).each
        if isinstance(table, str):
            raise Refusal(table)
        tables[name] = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    return tables


def _once(job: Job, inputs: Inputs) -> Run:
    try:
        ending = _ENGINES[job.engine](job, inputs)
    except (ValueError, RecursionError):
        return Run(error="What it left cannot be read. write(name, text) takes two strings.")
    printed = storable(ending.printed[:MOST_PRINTED])
    if ending.exception:
        limit = _limit_met(job, ending)
        return Run(printed=printed, error=limit or storable(ending.error[-600:]), confined=bool(limit))
    try:
        columns, rows = _as_table(ending.result)
    except TypeError as error:
        return Run(printed=printed, error=str(error))
    size = len(json.dumps([columns, rows[:MOST_ROWS], ending.written, ending.printed], ensure_ascii=False))
    if size > MOST_OUTPUT or len(ending.written) > MOST_FILES:
        return Run(error=_TOO_MUCH, confined=True)
    return Run(
        columns=columns,
        rows=rows[:MOST_ROWS],
        truncated=len(rows) > MOST_ROWS,
        from_cells=(False,) * len(columns),
        written={storable(name): storable(text) for name, text in ending.written.items()},
        printed=printed,
    )


def _limit_met(job: Job, ending: Ending) -> str:
    """In our own words: the script's may quote a source, and these go to the log."""
    if ending.exception == "TooMuchOutput":
        return _TOO_MUCH
    if ending.exception == "TimeoutError":
        return f"It ran past the limit of {job.seconds:g} seconds."
    if ending.exception == "MemoryError":
        return f"It needs more than the limit of {job.memory_mb:,} MB of memory."
    if _BARRED.fullmatch(ending.exception) or _WAYS_OUT.search(ending.error):
        return "A script has no file system, network or other processes. Use tables, files and write()."
    return ""


def _as_table(result: Any) -> tuple[tuple[str, ...], tuple[tuple[Value, ...], ...]]:
    """A list of dicts is rows, one dict is a row, and a bare value is a cell."""
    if result is None:
        return (), ()
    listed = result[: MOST_ROWS + 1] if isinstance(result, list | tuple) else [result]
    rows = [row if isinstance(row, dict) else {"result": row} for row in listed]
    keys = list(dict.fromkeys(key for row in rows for key in row))
    if len(keys) > MOST_ROWS:
        raise TypeError(f"The result has more than {MOST_ROWS} columns.")
    columns = tuple(storable(str(key)) for key in keys)
    return columns, tuple(tuple(_cell(row.get(key)) for key in keys) for row in rows)


def _cell(value: Any) -> Value:
    if isinstance(value, dict | list | tuple | set):
        raise TypeError("`result` must be a list of dicts whose values are numbers or text.")
    if value is None or isinstance(value, bool) or (isinstance(value, int) and value.bit_length() < 1_000):
        return value
    if isinstance(value, int):
        raise TypeError("The result holds a number that is too large.")
    if not hasattr(value, "__float__"):
        return storable(str(value))
    rounded = float(f"{float(value):.15g}")
    if not math.isfinite(rounded):
        return None
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e15 else rounded


def _changed(job: Job, inputs: Inputs) -> Iterator[Inputs]:
    """The tables with other amounts and more rows, and then with one row. A true figure moves with one."""
    kept = numbers_compared(job.script)

    def other(cell: Value, place: int) -> Value:
        if cell is None or isinstance(cell, str | bool) or is_year(cell) or cell in kept:
            return cell
        return cell * (2 + place % 5) + 1

    grown = {
        name: [
            {key: other(cell, n) for key, cell in row.items()} for n, row in enumerate([*rows, *rows[:5_000]])
        ]
        for name, rows in inputs.tables.items()
    }
    yield Inputs.model_construct(tables=grown, files={})
    yield Inputs.model_construct(tables={name: rows[:1] for name, rows in inputs.tables.items()}, files={})


def _values(run: Run, column: str) -> set[Value]:
    return {row[run.columns.index(column)] for row in run.rows} if column in run.columns else set()
