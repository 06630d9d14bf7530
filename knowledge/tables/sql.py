"""Name the tables of some documents, and run read-only SQL over them in a child process."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from itertools import groupby
from pathlib import PurePosixPath
from uuid import UUID

from agfs.blobs import blob_path
from knowledge.child import ChildFailed, ChildOutOfMemory, ChildTimedOut, run_in_child
from knowledge.models import Table
from knowledge.tables.engine import run_batch
from knowledge.tables.headers import distinct_names
from knowledge.tables.queries import Batch, Forbidden, QueryError, QueryResult, Source

__all__ = ["Forbidden", "QueryError", "QueryResult", "catalog", "run_over", "run_queries", "run_query"]

SECONDS = 20
MEMORY_MB = 1_500


def catalog(versions: Sequence[UUID]) -> dict[str, Table]:
    """Each table by its name in SQL. The order of `versions` makes no difference."""
    tables = (
        Table.objects.filter(version_id__in=versions)
        .select_related("version__document")
        .order_by("version__created_at", "version_id", "position")
    )
    # Sorted here because the two databases collate names differently.
    ordered = sorted(tables, key=lambda table: table.version.document.name)
    named: list[tuple[str, Table]] = []
    for version, group in groupby(ordered, key=lambda table: table.version):
        own, stem = list(group), PurePosixPath(version.document.name).stem
        if len(own) == 1 or all(table.name == stem for table in own):
            named += [(stem, table) for table in sorted(own, key=lambda table: -table.row_count)]
        else:
            named += [(f"{stem}_{table.name}", table) for table in own]
    return dict(zip(distinct_names([name for name, _ in named]), (table for _, table in named), strict=True))


def run_query(sql: str, *, versions: Sequence[UUID], max_rows: int | None = 200) -> QueryResult:
    [outcome] = run_queries([sql], versions=versions, max_rows=max_rows)
    if isinstance(outcome, QueryError):
        raise outcome
    return outcome


def run_queries(
    sqls: Sequence[str],
    *,
    versions: Sequence[UUID],
    max_rows: int | None = 200,
    check: Callable[[], None] = lambda: None,
) -> list[QueryResult | QueryError]:
    """One outcome for each query. A query that fails does not harm the others. `check` may raise to stop."""
    return run_over(catalog(versions), sqls, max_rows=max_rows, check=check)


def run_over(
    tables: Mapping[str, Table],
    sqls: Sequence[str],
    *,
    max_rows: int | None = 200,
    check: Callable[[], None] = lambda: None,
) -> list[QueryResult | QueryError]:
    """As `run_queries`, over a part of a catalog."""
    text = " ".join(sqls).replace('""', '"').lower()
    with ExitStack() as files:
        sources = {
            name: Source(name=name, path=files.enter_context(blob_path(table.digest)))
            for name, table in tables.items()
            if name.lower() in text  # the others' files need not be fetched
        }
        queries = tuple(sql.encode(errors="replace").decode() for sql in sqls)
        return _run(Batch(queries=queries, sources=sources, known=tuple(tables), max_rows=max_rows), check)


def _run(batch: Batch, check: Callable[[], None]) -> list[QueryResult | QueryError]:
    if not batch.queries:
        return []
    try:
        outcomes = run_in_child(
            run_batch, batch, seconds=SECONDS, memory_mb=MEMORY_MB, reuse=True, check=check
        )
    except ChildFailed as failure:
        if len(batch.queries) == 1:
            return [QueryError(_cause(failure))]
        return [_run(batch.model_copy(update={"queries": (sql,)}), check)[0] for sql in batch.queries]
    return [
        (Forbidden if place in outcomes.forbidden else QueryError)(each) if isinstance(each, str) else each
        for place, each in enumerate(outcomes.each)
    ]


def _cause(failure: ChildFailed) -> str:
    if isinstance(failure, ChildTimedOut):
        return f"The query ran past the limit of {SECONDS} seconds. Filter earlier, or join on a key."
    if isinstance(failure, ChildOutOfMemory):
        return f"The query needs more than the limit of {MEMORY_MB:,} MB of memory. Ask for less at once."
    return "The query crashed the SQL engine. Write it another way."
