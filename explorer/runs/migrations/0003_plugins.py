from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0002_tried_changes"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="plugins",
            field=models.JSONField(
                default=dict, help_text="Digests of the source of those it used."
            ),
        ),
    ]
