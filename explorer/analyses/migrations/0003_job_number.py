from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("analyses", "0002_versions_and_askers")]

    operations = [
        migrations.AddField(
            "explanation",
            "job_number",
            models.PositiveIntegerField(null=True, help_text="Or the framework's oldest."),
        ),
    ]
