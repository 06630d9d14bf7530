"""An empty database is set up from the models. It must end as the migrations would have left it."""

import sys

import pytest

from tests.support.product import Product
from tests.support.servers import postgres

DESCRIBE = """
import django, gc
gc.disable()
django.setup()
from django.core.management import call_command
from django.db import connection
from flownex.operations import schema

def describe():
    look, cursor = connection.introspection, connection.cursor()
    found = {("migration", *each) for each in schema.applied().migrations}
    # Django's own migration gives that table, which FlowNex leaves empty, a smaller id than its model has.
    for table in set(look.table_names()) - {"auth_group_permissions"}:
        for column in look.get_table_description(cursor, table):
            found.add((table, column.name, column.type_code, column.null_ok, column.default))
        for name, rule in look.get_constraints(cursor, table).items():
            named = name if table.startswith(OURS) and not name.startswith((table[:20], "_", "fk_")) else ""
            found.add((table, named, *(str(rule.get(part)) for part in PARTS)))
    cursor.execute(TRIGGERS[connection.vendor])
    return found | set(cursor.fetchall())

OURS = ("audit", "tenants", "agfs", "knowledge", "agents", "graphs", "operations")
PARTS = ("columns", "primary_key", "unique", "foreign_key", "check", "index", "orders")
TRIGGERS = {
    "sqlite": "SELECT name, sql FROM sqlite_master WHERE type = 'trigger'",
    "postgresql": "SELECT tgname, pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal",
}
call_command("migrate", verbosity=0, skip_checks=True)
migrated = describe()
schema.rebuild(schema.applied())
assert "audit_no_" in str(migrated)
print(*sorted(migrated ^ describe(), key=str), sep="\\n", end="")
"""


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    if request.param == "sqlite":
        yield {}
        return
    with postgres() as server:
        yield {"DATABASE_URL": server.url, "REDIS_URL": "redis://127.0.0.1:1/unused"}


def test_the_models_and_the_migrations_make_the_same_schema(database, tmp_path):
    with Product(tmp_path, command=[sys.executable], **database) as python:
        done = python.run("-c", DESCRIBE, DJANGO_SETTINGS_MODULE="flownex.settings")

    assert (done.returncode, done.stdout) == (0, ""), done.stderr
