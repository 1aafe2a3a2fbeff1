import django.db.models.deletion
from django.db import migrations, models

import explorer.database.packing


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0002_request_job"),
        ("pages", "0002_round_steps"),
        ("runs", "0004_rerecording"),
    ]

    operations = [
        migrations.CreateModel(
            name="RoundCostEstimate",
            fields=[
                (
                    "job_ptr",
                    models.OneToOneField(
                        auto_created=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        parent_link=True,
                        primary_key=True,
                        serialize=False,
                        to="jobs.job",
                    ),
                ),
                ("remedies", models.BooleanField(default=False)),
                ("result", explorer.database.packing.PackedField(null=True)),
                (
                    "mismatch",
                    models.TextField(
                        blank=True, help_text="Set if the run itself made other offers."
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="round_cost_estimates",
                        to="runs.run",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "estimates of round costs",
            },
            bases=("jobs.job",),
        ),
    ]
