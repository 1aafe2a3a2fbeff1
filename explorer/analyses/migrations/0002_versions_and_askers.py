from django.db import migrations, models

MODELS = ("comparison", "explanation")


class Migration(migrations.Migration):
    dependencies = [("analyses", "0001_initial")]

    operations = [
        # What is stored already gets version 1, and what is made from now on, 2.
        *(
            migrations.AddField(model, "version", models.PositiveIntegerField(default=1))
            for model in MODELS
        ),
        *(
            migrations.AlterField(model, "version", models.PositiveIntegerField(default=2))
            for model in MODELS
        ),
        migrations.AddField(
            "explanation",
            "askers",
            models.IntegerField(default=1, help_text="Who asked, and have not left since."),
        ),
    ]
