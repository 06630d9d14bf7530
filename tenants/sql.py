"""The statements that run for every node, made once instead of on each call. All hand-written SQL is here.

Building a statement costs the ORM several times what the database takes to run it. `prepared` compiles a
queryset once; `insert` and `update` write rows of any model. Each keeps to the tenant in scope, and on
PostgreSQL each is planned once for a connection.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar, cast
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.base.base import BaseDatabaseWrapper

from tenants.scope import ScopeError, current_tenant_id, tenant_scope

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")

_ROWS_A_STATEMENT = 20
_FIELDS: dict[type, "models.Field[Any, Any]"] = {UUID: models.UUIDField(), int: models.IntegerField()}


def prepared(build: Callable[Arguments, "models.QuerySet[Any, Row]"]) -> Callable[Arguments, list[Row]]:
    """Turn a function that builds a queryset, of models or of `values_list` tuples, into one that runs it.

    `build` is given stand-ins for its UUID and int arguments, so it can only pass them on to a filter.
    Any other argument becomes part of the SQL, so it must be one of a few values that the code names.
    """
    compiled = cache(lambda shape: _Query(build, shape))

    @wraps(build)
    def run(*arguments: Any) -> list[Row]:
        shape = tuple(type(value) if type(value) in _FIELDS else value for value in arguments)
        return compiled(shape).run(arguments)

    return cast("Callable[Arguments, list[Row]]", run)


def insert(rows: Sequence[models.Model]) -> None:
    """Store new rows of one model. An id that the database chooses is not read back."""
    if not rows:
        return
    database, meta, tenant_id = connections[DEFAULT_DB_ALIAS], rows[0]._meta, current_tenant_id()
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    for row in cast("Sequence[Any]", rows):
        if row.tenant_id not in (None, tenant_id):
            raise ScopeError(f"This {meta.model_name} belongs to another tenant.")
        row.tenant_id, row._state.adding = tenant_id, False
    for start in range(0, len(rows), _ROWS_A_STATEMENT):
        batch = rows[start : start + _ROWS_A_STATEMENT]
        places = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(batch))
        values = [f.get_db_prep_save(getattr(row, f.attname), database) for row in batch for f in fields]
        _execute(database, f'INSERT INTO "{meta.db_table}" ({columns}) VALUES {places}', values)


def update(model: type[models.Model], values: dict[str, Any], /, **where: Any) -> int:
    """Set plain values on the rows whose fields equal `where`, and say how many there were."""
    database, meta = connections[DEFAULT_DB_ALIAS], model._meta
    where["tenant_id"] = current_tenant_id()
    pairs = [(cast(Any, meta.get_field(name)), value) for name, value in (*values.items(), *where.items())]
    terms = [f'"{field.column}" = %s' for field, _ in pairs]
    changes, conditions = ", ".join(terms[: len(values)]), " AND ".join(terms[len(values) :])
    parameters = [field.get_db_prep_save(value, database) for field, value in pairs]
    return _execute(database, f'UPDATE "{meta.db_table}" SET {changes} WHERE {conditions}', parameters)[0]


def limit_idle_transactions(database: BaseDatabaseWrapper, *, seconds: float) -> None:
    """Have PostgreSQL drop this connection, and so its locks, if it falls silent inside a transaction."""
    if database.vendor == "postgresql":
        with database.cursor() as cursor:
            cursor.execute(f"SET idle_in_transaction_session_timeout = {round(seconds * 1_000)}")


def reconnect() -> None:
    """Drop broken connections. The pool would find them one by one, waiting twice as long after each."""
    database = connections[DEFAULT_DB_ALIAS]
    database.close()
    if pool := getattr(database, "pool", None):
        pool.check()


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
        self._model = None if rows.query.values_select or not rows.query.default_cols else rows.model
        self._annotations = list(rows.query.annotation_select)
        self._compiler = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = self._compiler.as_sql()
        self._slots = [each for each in parameters if isinstance(each, _Slot)]
        # With the constants in the text, the one plan that PostgreSQL keeps can take them into account.
        quote = self._compiler.connection.schema_editor().quote_value
        parts = ("%s" if isinstance(each, _Slot) else quote(each).replace("%", "%%") for each in parameters)
        self._sql = re.sub("%[s%]", lambda found: next(parts) if found[0] == "%s" else "%%", sql)
        self._converters = self._compiler.get_converters([column for column, _, _ in self._compiler.select])

    def run(self, arguments: Sequence[Any]) -> list[Any]:
        database = connections[DEFAULT_DB_ALIAS]
        values = [
            slot.output_field.get_db_prep_value(
                current_tenant_id() if slot.place is None else arguments[slot.place], database
            )
            for slot in self._slots
        ]
        rows = self._compiler.apply_converters(_execute(database, self._sql, values)[1], self._converters)
        return [self._instance(row) if self._model else tuple(row) for row in rows]

    def _instance(self, row: Sequence[Any]) -> models.Model:
        assert self._model
        width = len(row) - len(self._annotations)
        instance: models.Model = self._model.from_db(DEFAULT_DB_ALIAS, (), row[:width])
        vars(instance).update(zip(self._annotations, row[width:], strict=True))
        return instance


def _execute(database: BaseDatabaseWrapper, sql: str, values: Sequence[Any]) -> tuple[int, list[Any]]:
    """The number of rows changed, and the rows read."""
    with _cursor(database) as cursor:
        cursor.execute(sql, values)
        return cursor.rowcount, cursor.fetchall() if sql.startswith("SELECT") else []


def _cursor(database: BaseDatabaseWrapper) -> Any:
    if database.vendor != "postgresql":
        return database.cursor()
    from psycopg import Cursor

    database.ensure_connection()
    # Django's own cursors put the values into the text, and are never prepared whatever this says.
    database.connection.prepare_threshold = 0
    with database.wrap_database_errors:
        return database._prepare_cursor(Cursor(database.connection))  # type: ignore[attr-defined]
