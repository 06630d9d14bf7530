import json
from typing import Any

from django.db import migrations, models


def fill(apps: Any, schema_editor: Any) -> None:
    events, last = apps.get_model("audit", "Event").objects, 0
    while some := list(events.filter(pk__gt=last, body__contains="@").order_by("pk")[:500]):
        for event in some:
            content = json.loads(event.body)
            event.person = content["agent"] if "@" in content["agent"] else None
            event.erases = content["data"]["tenant"] if event.type == "tenant_deleted" else None
        events.bulk_update(some, ["person", "erases"])
        last = some[-1].pk


class Migration(migrations.Migration):
    dependencies = [("audit", "0002_denials_index")]

    operations = [
        migrations.AddField("event", "person", models.TextField(null=True)),
        migrations.AddField("event", "erases", models.UUIDField(null=True)),
        migrations.RunPython(fill, migrations.RunPython.noop),
        migrations.AddIndex("event", models.Index(fields=["tenant_id", "time", "id"], name="events_by_time")),
        migrations.AddIndex(
            "event", models.Index(fields=["tenant_id", "type", "time", "id"], name="events_by_type")
        ),
        migrations.AddIndex(
            "event",
            models.Index(
                fields=["tenant_id", "person", "time", "id"],
                condition=models.Q(person__isnull=False),
                name="events_by_person",
            ),
        ),
        migrations.AddIndex(
            "event",
            models.Index(fields=["erases"], condition=models.Q(erases__isnull=False), name="erasures"),
        ),
    ]
