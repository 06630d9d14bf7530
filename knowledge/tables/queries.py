"""What passes between a caller and the process that runs its queries."""

from pathlib import Path

from pydantic import BaseModel

from tenants.refusal import Refusal

Value = bool | int | float | str | None


class QueryError(Refusal):
    """The query was not run, or failed. The message says what to change."""


class Forbidden(QueryError):
    """The query would write, or read something other than its tables."""


class QueryResult(BaseModel, frozen=True):
    columns: tuple[str, ...]
    rows: tuple[tuple[Value, ...], ...]
    truncated: bool
    tables: tuple[str, ...]  # the catalog's names of the tables that were read
    from_cells: tuple[bool, ...]  # for each column, whether it derives from cells or counts of rows
    constants: tuple[float, ...]  # the numbers written in the query that can reach the output


class Source(BaseModel, frozen=True):
    name: str  # in the catalog
    path: Path


class Batch(BaseModel, frozen=True):
    queries: tuple[str, ...]
    sources: dict[str, Source]  # by a name that the queries may use
    known: tuple[str, ...]  # the whole catalog, for messages
    max_rows: int | None


class Outcomes(BaseModel, frozen=True):
    each: tuple[QueryResult | str, ...]  # a result, or why there is none
    forbidden: tuple[int, ...] = ()  # the places of those that were `Forbidden`
