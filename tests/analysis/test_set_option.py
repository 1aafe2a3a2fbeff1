import json

from click.testing import CliRunner

from allocator.examples import EXAMPLES
from explorer.cli import main

[FILE] = [str(example.path) for example in EXAMPLES if example.slug == "hierarchical-drf"]


def with_hdrf(*arguments):
    done = CliRunner().invoke(main, [*arguments, "--set=allocator.sorter=hdrf", "--json"])
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


def test_a_sweep_starts_from_the_changed_scenario():
    options = [
        "--vary=roles.shop.weight=1",
        "--figure=frameworks.reports.launched",
        "--seeds=1",
        "--jobs=1",
    ]

    assert with_hdrf("sweep", FILE, *options)["best"]["mean"] == 45


def test_a_comparison_changes_both_sides():
    changes = with_hdrf("compare", FILE, FILE, "--seeds=2")["changes"]
    [launched] = [c for c in changes if (c["name"], c["figure"]) == ("reports", "launched")]

    assert (launched["before"], launched["after"]) == (45, 45)
