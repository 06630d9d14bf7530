"""The database's schema as a set of migrations, which may be older or newer than this code."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from django.apps import apps
from django.apps.registry import Apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.graph import MigrationGraph
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from audit import triggers
from tenants.refusal import Refusal

Migration = tuple[str, str]  # its app and its name


@dataclass(frozen=True)
class Schema:
    migrations: Collection[Migration]

    @property
    def pending(self) -> set[Migration]:
        return set(_graph().nodes).difference(self.migrations)

    def refuse_if_newer(self, subject: str) -> None:
        if unknown := set(self.migrations).difference(_graph().nodes):
            raise Refusal(
                f"{subject} has a newer schema than this FlowNex knows ({'.'.join(min(unknown))}). "
                "Upgrade FlowNex."
            )

    @cached_property
    def _apps(self) -> Apps:
        return _graph().make_state(nodes=sorted(self.migrations)).apps

    def tables(self) -> dict[str, Any]:
        """Every model as these migrations leave it, by its label. None is kept to a tenant."""
        models = self._apps.get_models(include_auto_created=True)
        return {m._meta.label_lower: m for m in models if m._meta.managed and not m._meta.proxy}

    def holds_data(self) -> bool:
        """All else that matters belongs to a person or a tenant."""
        tables = self.tables()
        roots = (tables[label] for label in ("tenants.user", "tenants.tenant") if label in tables)
        return any(model._base_manager.exists() for model in roots)


def applied() -> Schema:
    return Schema(set(MigrationRecorder(connection).applied_migrations()))


def migrate() -> None:
    present = applied()
    if not present.migrations:
        _create()
    elif present.pending:
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def _create() -> None:
    """What the migrations would make of an empty database, straight from the models and seconds sooner."""
    recorder = MigrationRecorder(connection)
    recorder.ensure_schema()
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            editor.create_model(model)
        triggers.create(editor)
        recorder.migration_qs.bulk_create(
            recorder.Migration(app=app, name=name) for app, name in sorted(_graph().nodes)
        )


def rebuild(schema: Schema) -> None:
    """Drop FlowNex's tables, and make those of `schema`. Migrating backwards is not always possible."""
    if (present := applied()).migrations:
        with connection.schema_editor() as editor:
            for model in present.tables().values():
                if not model._meta.auto_created:  # such a table goes with its owner
                    editor.delete_model(model)
            MigrationRecorder(connection).flush()
    if not schema.pending:
        _create()
        return
    executor = MigrationExecutor(connection)
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [step for step in everything if (step[0].app_label, step[0].name) in schema.migrations]
    executor.migrate(targets=[], plan=plan)


@cache
def _graph() -> MigrationGraph:
    graph: MigrationGraph = MigrationLoader(None).graph
    return graph
