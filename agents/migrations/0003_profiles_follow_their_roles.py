from typing import Any

from django.db import migrations

# What each role could be granted when profiles still copied the list.
COPIED = {
    "planner": {"list_sources", "read_draft"},
    "researcher": {"list_sources", "search", "search_each", "read_document", "read_draft", "read_file", "write_file"},
    "executor": {"list_sources", "sql", "read_file", "write_file"},
    "reasoner": {"read_file"},
    "reviewer": {"list_sources", "search", "search_each", "read_document", "read_file"},
    "synthesizer": {"read_file"},
}  # fmt: skip


def follow_roles(apps: Any, schema_editor: Any) -> None:
    """A profile that someone narrowed stays as narrow."""
    profiles = apps.get_model("agents", "Profile")._base_manager
    rows = profiles.filter(tools__isnull=False).values_list("pk", "role", "tools")
    for pk, role, tools in list(rows):
        if COPIED.get(role, set()) <= set(tools):
            profiles.filter(pk=pk).update(tools=None)


class Migration(migrations.Migration):
    dependencies = [("agents", "0002_grants_and_rates")]
    operations = [migrations.RunPython(follow_roles)]
