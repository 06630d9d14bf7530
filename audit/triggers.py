"""The database refuses to change an event, and to delete one unless another event records its deletion."""

from django.db.backends.base.schema import BaseDatabaseSchemaEditor

MESSAGE = "'The event log is append-only.'"
# A tenant's deletion stands in the instance's chain, so that it cannot delete itself.
RECORDED = """(
    EXISTS (SELECT 1 FROM audit_event e WHERE e.erases = OLD.task_id AND e.task_id IS NULL)
    OR EXISTS (SELECT 1 FROM audit_event e WHERE e.erases = OLD.tenant_id AND e.tenant_id <> OLD.tenant_id)
)"""
ABORT = f"BEGIN SELECT RAISE(ABORT, {MESSAGE}); END"

GUARD = {
    "sqlite": [
        f"CREATE TRIGGER audit_no_update BEFORE UPDATE ON audit_event {ABORT}",
        f"CREATE TRIGGER audit_no_delete BEFORE DELETE ON audit_event WHEN NOT {RECORDED} {ABORT}",
        # REPLACE deletes the row in its way, and fires no trigger for that.
        f"""CREATE TRIGGER audit_no_replace BEFORE INSERT ON audit_event
        WHEN EXISTS (SELECT 1 FROM audit_event WHERE id = NEW.id)
            OR EXISTS (SELECT 1 FROM audit_event WHERE task_id = NEW.task_id AND seq = NEW.seq)
            OR NEW.task_id IS NULL AND EXISTS (
                SELECT 1 FROM audit_event
                WHERE task_id IS NULL AND tenant_id = NEW.tenant_id AND seq = NEW.seq
            )
        {ABORT}""",
    ],
    "postgresql": [
        # A restore truncates the table while it is empty. The function outlasts a dropped table.
        f"""CREATE OR REPLACE FUNCTION audit_guard() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            IF TG_OP = 'DELETE' THEN
                IF {RECORDED} THEN RETURN OLD; END IF;
            ELSIF TG_OP = 'TRUNCATE' THEN
                IF NOT EXISTS (SELECT 1 FROM audit_event) THEN RETURN NULL; END IF;
            END IF;
            RAISE integrity_constraint_violation USING MESSAGE = {MESSAGE};
        END $$""",
        "CREATE TRIGGER audit_no_change BEFORE UPDATE OR DELETE ON audit_event"
        " FOR EACH ROW EXECUTE FUNCTION audit_guard()",
        "CREATE TRIGGER audit_no_truncate BEFORE TRUNCATE ON audit_event EXECUTE FUNCTION audit_guard()",
    ],
}
UNGUARD = {
    "sqlite": [f"DROP TRIGGER audit_no_{change}" for change in ("update", "delete", "replace")],
    "postgresql": ["DROP FUNCTION audit_guard CASCADE"],
}


def create(editor: BaseDatabaseSchemaEditor) -> None:
    for statement in GUARD[editor.connection.vendor]:
        editor.execute(statement, params=None)


def drop(editor: BaseDatabaseSchemaEditor) -> None:
    for statement in UNGUARD[editor.connection.vendor]:
        editor.execute(statement, params=None)
