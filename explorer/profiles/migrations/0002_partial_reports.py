from django.apps.registry import Apps
from django.db import migrations


def restore_stated_shares(apps: Apps, schema_editor: object) -> None:
    """The first release took the rows of a partial `perf report` for all that was recorded."""
    reports = apps.get_model("profiles", "Profile").objects.filter(format="perf report")
    for profile in reports.iterator(1):
        missing = 100 - sum(profile.tree["weights"])
        if missing > max(0.05, 0.005 * profile.stacks):  # more than perf's rounding explains
            profile.tree["weights"][0] += missing
            profile.total = 100 * profile.tree["scale"]
            profile.save(update_fields=["tree", "total"])


class Migration(migrations.Migration):
    dependencies = [("profiles", "0001_initial")]

    operations = [migrations.RunPython(restore_stated_shares, migrations.RunPython.noop)]
