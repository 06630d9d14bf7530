"""Run queries on a locked-down DuckDB. This is the child process's side, without Django."""

import datetime
import json
import math
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING

from knowledge.tables.guard import TOTALS_SCHEMA, Node, check_doubts, tables_read
from knowledge.tables.lineage import trace
from knowledge.tables.parquet import DOUBTS_KEY, TOTAL_COLUMN
from knowledge.tables.queries import Batch, Forbidden, Outcomes, QueryError, QueryResult, Source, Value
from knowledge.tables.quoting import literal, quoted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "threads": 1,  # with more, the order of groups and the last digits of sums vary from run to run
    "memory_limit": "1GB",
    "temp_directory": "",
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}
_LONGEST_QUERY = 20_000
_MOST_CHARACTERS = 2_000_000


@dataclass(frozen=True)
class _View:
    source: Source
    columns: list[str]
    doubts: dict[str, str]


def run_batch(batch: Batch) -> Outcomes:
    import duckdb  # the server imports this module only to name the function

    outcomes: list[QueryResult | str] = []
    forbidden = []
    with duckdb.connect(config=_SETTINGS) as connection:
        connection.execute(f"CREATE SCHEMA {TOTALS_SCHEMA}")
        views = {
            name.lower(): _create_views(connection, name, source) for name, source in batch.sources.items()
        }
        paths = ", ".join(literal(source.path) for source in batch.sources.values())
        connection.execute(
            f"SET allowed_paths = [{paths}]; SET enable_external_access = false;"
            " SET lock_configuration = true"
        )
        for sql in batch.queries:
            try:
                outcomes.append(_answer(connection, sql, views, batch))
            except QueryError as error:
                if isinstance(error, Forbidden):
                    forbidden.append(len(outcomes))
                outcomes.append(str(error))
            except RecursionError:
                outcomes.append("The query is nested too deeply. Write it more simply.")
            except duckdb.OutOfMemoryException:
                outcomes.append("The query needs more memory than the limit. Ask for less at once.")
            except duckdb.Error as error:
                outcomes.append(_one_line(str(error)))
    return Outcomes(each=tuple(outcomes), forbidden=tuple(forbidden))


def _create_views(connection: "DuckDBPyConnection", name: str, source: Source) -> _View:
    file = f"read_parquet({literal(source.path)}, hive_partitioning = false)"
    described = connection.execute(f"SELECT * FROM {file} LIMIT 0").description
    types = {column: str(type_) for column, type_, *_ in described if column != TOTAL_COLUMN}
    # Eighteen digits are quick to store, but a product of two such numbers would overflow.
    columns = ", ".join(
        f"{quoted(column)}::{type_.replace('(18,', '(38,')} AS {quoted(column)}"
        for column, type_ in types.items()
    )
    label = quoted(TOTAL_COLUMN)
    connection.execute(
        f"CREATE VIEW {quoted(name)} AS SELECT {columns} FROM {file} WHERE {label} IS NULL;"
        f"CREATE VIEW {TOTALS_SCHEMA}.{quoted(name)} AS"
        f" SELECT {columns}, {label} AS total_label FROM {file} WHERE {label} IS NOT NULL"
    )
    metadata = dict(
        connection.execute(f"SELECT key, value FROM parquet_kv_metadata({literal(source.path)})").fetchall()
    )
    return _View(source, list(types), json.loads(metadata[DOUBTS_KEY.encode()]))


def _answer(connection: "DuckDBPyConnection", sql: str, views: dict[str, _View], batch: Batch) -> QueryResult:
    query = _parse(connection, sql)
    read = [views[name] for name in tables_read(query, allowed=views.keys(), known=batch.known)]
    for view in read:
        check_doubts(query, view.doubts)
    cursor = connection.execute(sql)
    columns = tuple(column[0] for column in cursor.description)
    fetched = cursor.fetchall() if batch.max_rows is None else cursor.fetchmany(batch.max_rows + 1)
    rows = tuple(tuple(map(_plain, row)) for row in fetched[: batch.max_rows])
    if batch.max_rows is not None and sum(len(str(cell)) for row in rows for cell in row) > _MOST_CHARACTERS:
        raise QueryError(f"The result is longer than {_MOST_CHARACTERS:,} characters. Select less.")
    from_cells, constants = trace(query, {name: view.columns for name, view in views.items()}, len(columns))
    return QueryResult(
        columns=columns,
        rows=rows,
        truncated=len(fetched) > len(rows),
        tables=tuple(dict.fromkeys(view.source.name for view in read)),
        from_cells=from_cells,
        constants=constants,
    )


def _parse(connection: "DuckDBPyConnection", sql: str) -> Node:
    if len(sql) > _LONGEST_QUERY:
        raise QueryError(f"The query is longer than the limit of {_LONGEST_QUERY:,} characters.")
    if "\0" in sql:
        raise QueryError("The query holds a NUL character. Remove it.")
    [(text,)] = connection.execute(f"SELECT json_serialize_sql({literal(sql)})").fetchall()
    parsed = json.loads(text)
    if parsed["error"] and parsed["error_type"] == "parser":
        raise QueryError(
            f"The query is not valid SQL: {_one_line(parsed['error_message'])}."
            " Put names that hold spaces or signs in double quotes."
        )
    if parsed["error"] or len(parsed["statements"]) != 1:
        raise Forbidden("Only one read-only SELECT statement can be run. A PIVOT needs its IN list.")
    query: Node = parsed["statements"][0]["node"]
    return query


def _one_line(message: str) -> str:
    """It leaves out the advice to install an extension, which no query may do."""
    tail = r"\n\s*(?:LINE \d+:|Candidate functions:)|Please try installing"
    return " ".join(re.split(tail, message)[0].split())[:600]


def _plain(value: object) -> Value:
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            return None
        rounded = float(f"{value:.15g}")
        return int(rounded) if rounded.is_integer() and abs(rounded) < 1e15 else rounded
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, default=_plain, ensure_ascii=False, skipkeys=True)
    return str(value)
