from django.apps.registry import Apps
from django.db import migrations, models


def pair_logs_again(apps: Apps, schema_editor: object) -> None:
    """The first release could pair steps of unlike set-ups. The timings themselves stay."""
    from allocator.benchmarks.logs import Measurement, side_by_side

    for log in apps.get_model("benchmarks", "BenchmarkLog").objects.iterator(1):
        log.comparisons = side_by_side(Measurement(**each) for each in log.measurements)
        log.finding = next((c.findings[0] for c in log.comparisons if c.findings), "")
        log.save(update_fields=["comparisons", "finding"])


def drop_verdicts_against_deleted_runs(apps: Apps, schema_editor: object) -> None:
    runs = apps.get_model("benchmarks", "BenchmarkRun").objects
    summaries = dict(runs.values_list("pk", "summary"))
    for pk, summary in summaries.items():
        if summary and summary.get("previous") and summary["previous"] not in summaries:
            del summary["previous"], summary["change"]
            runs.filter(pk=pk).update(summary=summary)


class Migration(migrations.Migration):
    dependencies = [("benchmarks", "0001_initial")]

    operations = [
        migrations.AddField("benchmarklog", "warnings", models.JSONField(default=list)),
        migrations.RunPython(pair_logs_again, migrations.RunPython.noop),
        migrations.RunPython(drop_verdicts_against_deleted_runs, migrations.RunPython.noop),
    ]
