import django.db.models.deletion
from django.db import migrations, models

import explorer.database.packing


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("scenarios", "0002_revision_characters"),
    ]

    operations = [
        migrations.CreateModel(
            name="MasterReport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("headline", models.TextField()),
                (
                    "evidence",
                    explorer.database.packing.PackedField(
                        help_text="A MasterEvidence, with the version of its format."
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        help_text="The last one that got its measurements.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="master_reports",
                        to="scenarios.revision",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
    ]
