from typing import Any

from django.db import migrations, models
from django.db.models.functions import Length


def count_characters(apps: Any, editor: Any) -> None:
    revisions = apps.get_model("scenarios", "Revision").objects.using(editor.connection.alias)
    revisions.update(characters=Length("text"))


class Migration(migrations.Migration):
    dependencies = [("scenarios", "0001_initial")]

    operations = [
        migrations.AddField("revision", "characters", models.PositiveIntegerField(default=0)),
        migrations.RunPython(count_characters, migrations.RunPython.noop),
    ]
