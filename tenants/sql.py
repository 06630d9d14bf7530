"""The statements that run for every node, made once and sent together. All hand-written SQL is here.

Building a statement and waiting for it cost several times what the database takes to run it. So `prepared`
compiles a queryset once, `insert`, `update` and the like write rows, and `batch` saves round trips.
Every statement keeps to the tenant in scope.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, wraps
from typing import Any, Generic, ParamSpec, TypeVar, cast
from uuid import UUID
from weakref import WeakKeyDictionary

from django.db import DEFAULT_DB_ALIAS, connections, models, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.base import ModelState
from django.utils.functional import cached_property  # on Python 3.11, the standard one locks all instances

from tenants.scope import ScopeError, current_tenant_id, tenant_scope

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")

_ROWS_A_STATEMENT = 10


class Text(str):
    """A string that a prepared query takes as a value, and not as a part of its SQL."""


_FIELDS: dict[type, "models.Field[Any, Any]"] = {
    UUID: models.UUIDField(),
    int: models.IntegerField(),
    Text: models.TextField(),
}


class Missed(RuntimeError):
    """An update did not find the row that it expected."""


class Rows(Generic[Row]):
    """A query's rows, fetched when first used. Queries asked for before then share the round trip."""

    def __init__(self, fetch: Callable[[], list[Row]]) -> None:
        self._fetch = fetch

    @cached_property
    def _all(self) -> list[Row]:
        return self._fetch()

    def __iter__(self) -> Iterator[Row]:
        return iter(self._all)

    def first(self) -> Row | None:
        return self._all[0] if self._all else None


def prepared(build: Callable[Arguments, "models.QuerySet[Any, Row]"]) -> Callable[Arguments, Rows[Row]]:
    """Turn a function that builds a queryset, of models or of `values_list` tuples, into one that runs it.

    `build` is given stand-ins for its UUID, int and `Text` arguments, and can only pass them on to a filter.
    Any other argument becomes part of the SQL, so it must be one of a few values that the code names.
    """
    compiled = cache(lambda shape: _Query(build, shape))

    @wraps(build)
    def run(*arguments: Any) -> Rows[Row]:
        shape: Any = tuple(type(value) if type(value) in _FIELDS else value for value in arguments)
        query: _Query = compiled(shape)
        return query.run(arguments)

    return cast("Callable[Arguments, Rows[Row]]", run)


def insert(rows: Sequence[Any]) -> None:
    """Store new rows of one model. An id that the database chooses is not read back."""
    queue, tenant_id = _queue(), current_tenant_id()
    for row in rows:
        if row.tenant_id not in (None, tenant_id):
            raise ScopeError(f"This {row._meta.model_name} belongs to another tenant.")
        row.tenant_id, row._state.adding = tenant_id, False
    for start in range(0, len(rows), _ROWS_A_STATEMENT):
        some = rows[start : start + _ROWS_A_STATEMENT]
        sql, fields = _insertion(some[0]._meta.model, len(some))
        queue.add(sql, [queue.adapt(field, getattr(row, field.attname)) for row in some for field in fields])


def update(model: type[models.Model], values: dict[str, Any], *, expected: bool = True, **where: Any) -> None:
    """Set plain values on the row whose fields equal `where`. If one is `expected`, none raises `Missed`."""
    queue, where["tenant_id"] = _queue(), current_tenant_id()
    sql, fields = _updating(model, tuple(values), tuple(where))
    queue.add(sql, list(map(queue.adapt, fields, (*values.values(), *where.values()))), expected=expected)


def add_up(row: Any, *, by: str, amounts: tuple[str, ...]) -> None:
    """Store the row, or if its tenant has one with the same `by`, add its amounts to that one's."""
    queue, row.tenant_id, table = _queue(), current_tenant_id(), row._meta.db_table
    sql, fields = _insertion(row._meta.model, 1)
    sums = ", ".join(f'"{name}" = "{table}"."{name}" + excluded."{name}"' for name in amounts)
    values = [queue.adapt(field, getattr(row, field.attname)) for field in fields]
    queue.add(f'{sql} ON CONFLICT ("tenant_id", "{by}") DO UPDATE SET {sums}', values)


def delete(model: type[models.Model], pk: int) -> None:
    """Delete a row that no other refers to."""
    queue = _queue()
    tenant_id = queue.adapt(_FIELDS[UUID], current_tenant_id())
    queue.add(f'DELETE FROM "{model._meta.db_table}" WHERE "id" = %s AND "tenant_id" = %s', [pk, tenant_id])


@contextmanager
def batch() -> Iterator[None]:
    """Inside a transaction, hold statements back until rows are used, the ORM runs one, or the block ends.

    They run in the order in which they were made, so only their errors come later.
    """
    _queue().send()
    queue = _Queue(holding=True)
    token = _batch.set(queue)
    try:
        with queue.database.execute_wrapper(queue.send_before):
            yield
        queue.send()
    finally:
        _batch.reset(token)


@contextmanager
def unflushed() -> Iterator[None]:
    """A batched transaction that does not wait for the disk. The next one that does flushes this one too."""
    database = connections[DEFAULT_DB_ALIAS]
    if database.vendor == "postgresql":
        with transaction.atomic(durable=True), batch():
            _queue().add("SELECT set_config('synchronous_commit', 'off', true)", ())
            yield
        return
    with database.cursor() as cursor:
        [(before,)] = cursor.execute("PRAGMA synchronous").fetchall()
        cursor.execute(f"PRAGMA synchronous = {min(before, 1)}")
        try:
            with transaction.atomic(durable=True), batch():
                yield
        finally:
            cursor.execute(f"PRAGMA synchronous = {before}")


def limit_idle_transactions(database: BaseDatabaseWrapper, *, seconds: float) -> None:
    """Have PostgreSQL drop this connection, and so its locks, if it falls silent inside a transaction."""
    if database.vendor == "postgresql":
        with database.cursor() as cursor:
            cursor.execute(f"SET idle_in_transaction_session_timeout = {round(seconds * 1_000)}")


def hand_back_connection() -> None:
    """Before a wait. Nobody waits for a connection to SQLite, where a new one reads the schema again."""
    database = connections[DEFAULT_DB_ALIAS]
    if database.vendor == "postgresql":
        database.close()


def reconnect() -> None:
    """Drop broken connections. The pool would find them one by one, waiting twice as long after each."""
    database = connections[DEFAULT_DB_ALIAS]
    database.close()
    if pool := getattr(database, "pool", None):
        pool.check()


# Making statements


@cache
def _insertion(model: type[models.Model], count: int) -> tuple[str, list[Any]]:
    fields = [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    places = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * count)
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES {places}', fields


@cache
def _updating(model: type[models.Model], names: tuple[str], keys: tuple[str]) -> tuple[str, list[Any]]:
    fields: list[Any] = [model._meta.get_field(name) for name in (*names, *keys)]
    terms = [f'"{field.column}" = %s' for field in fields]
    changes, conditions = ", ".join(terms[: len(names)]), " AND ".join(terms[len(names) :])
    return f'UPDATE "{model._meta.db_table}" SET {changes} WHERE {conditions}', fields


class _Slot(models.Expression):
    """Stands for the argument at `place`, or with no place, for the tenant in scope."""

    def __init__(self, kind: type, place: int | None) -> None:
        super().__init__(output_field=_FIELDS[kind])
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


class _Query:
    def __init__(self, build: Callable[..., "models.QuerySet[Any, Any]"], shape: Sequence[Any]) -> None:
        with tenant_scope(cast(UUID, _Slot(UUID, None))):
            rows = build(*(_Slot(each, n) if each in _FIELDS else each for n, each in enumerate(shape)))
        self._model = rows.model if rows.query.default_cols else None
        self._compiler: Any = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = self._compiler.as_sql()
        self._slots = [each for each in parameters if isinstance(each, _Slot)]
        # With the constants in the text, the one plan that PostgreSQL keeps can take them into account.
        quote = self._compiler.connection.schema_editor().quote_value
        parts = ("%s" if isinstance(each, _Slot) else quote(each).replace("%", "%%") for each in parameters)
        self._sql = re.sub("%[s%]", lambda found: next(parts) if found[0] == "%s" else "%%", sql)
        columns = [column for column, _, _ in self._compiler.select]
        self._converters = self._compiler.get_converters(columns)
        self._names = [alias or column.target.attname for column, _, alias in self._compiler.select]

    def run(self, arguments: Sequence[Any]) -> Rows[Any]:
        queue = _queue()
        values = [
            queue.adapt(
                slot.output_field, current_tenant_id() if slot.place is None else arguments[slot.place]
            )
            for slot in self._slots
        ]
        statement = queue.add(self._sql, values)

        def fetch() -> list[Any]:
            if statement.rows is None:
                queue.send()
            return list(map(self._row, self._compiler.apply_converters(statement.rows, self._converters)))

        return Rows(fetch)

    def _row(self, values: Sequence[Any]) -> object:
        if not self._model:
            return tuple(values)
        # As unpickling does: the constructor would take longer than the query.
        instance = object.__new__(self._model)
        vars(instance).update(zip(self._names, values, strict=True), _state=ModelState())
        instance._state.adding, instance._state.db = False, DEFAULT_DB_ALIAS
        return instance


# Sending them


@dataclass
class _Statement:
    sql: str
    values: Sequence[Any]
    expected: bool
    rows: list[Any] | None = None

    def receive(self, cursor: Any) -> None:
        if self.expected and not cursor.rowcount:
            raise Missed(self.sql)
        self.rows = cursor.fetchall() if self.sql.startswith("SELECT") else []


class _Queue:
    def __init__(self, *, holding: bool) -> None:
        self.database = connections[DEFAULT_DB_ALIAS]
        self._native = (str, int, UUID) if self.database.features.has_native_uuid_field else (str, int)
        self._holding = holding
        self._waiting: list[_Statement] = []

    def adapt(self, field: Any, value: Any) -> Any:
        if isinstance(field, models.JSONField):
            return None if value is None else json.dumps(value, cls=field.encoder)
        return value if type(value) in self._native else field.get_db_prep_save(value, self.database)

    def add(self, sql: str, values: Sequence[Any], *, expected: bool = False) -> _Statement:
        self._waiting.append(statement := _Statement(sql, values, expected))
        if not self._holding:
            self.send()
        return statement

    def send_before(self, execute: Callable[..., Any], *arguments: Any) -> Any:
        self.send()
        return execute(*arguments)

    def send(self) -> None:
        statements, self._waiting = self._waiting, []
        if not statements:
            return
        with self.database.cursor() as cursor, self.database.wrap_database_errors:
            if self.database.vendor == "postgresql":
                _send_together(cursor, statements)
                return
            for statement in statements:
                cursor.execute(statement.sql, statement.values)
                statement.receive(cursor)


_batch: ContextVar[_Queue | None] = ContextVar("batch", default=None)
_planned: WeakKeyDictionary[Any, dict[str, bytes]] = WeakKeyDictionary()  # by connection, names by SQL


def _queue() -> _Queue:
    return _batch.get() or _Queue(holding=False)


def _send_together(cursor: Any, statements: Sequence[_Statement]) -> None:
    """One round trip, of statements that the connection has parsed and planned before."""
    from psycopg.adapt import Transformer

    driver = cursor.cursor
    names, literal, calls = _planned.setdefault(driver.connection, {}), Transformer(driver).as_literal, []
    for statement in statements:
        if statement.sql not in names:
            name, places = f"flownex_{len(names)}", range(1, len(statement.values) + 1)
            cursor.execute(f"PREPARE {name} AS {statement.sql % tuple(f'${n}' for n in places)}")
            names[statement.sql] = name.encode()
        values = b",".join([b"NULL" if value is None else literal(value) for value in statement.values])
        calls.append(b"EXECUTE " + names[statement.sql] + (b"(%b)" % values if values else b""))
    cursor.execute(b";".join(calls))
    for statement in statements:
        statement.receive(driver)
        driver.nextset()
