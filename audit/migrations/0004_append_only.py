from django.db import migrations

from audit import triggers


class Migration(migrations.Migration):
    dependencies = [("audit", "0003_look_up_columns")]

    operations = [
        migrations.RunPython(
            lambda apps, editor: triggers.create(editor), lambda apps, editor: triggers.drop(editor)
        )
    ]
