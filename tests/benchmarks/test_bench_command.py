import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from explorer.cli import main

SMALL = ["suppress-offers", "--agents=30", "--frameworks=60"]


def bench(*arguments):
    return CliRunner().invoke(main, ["bench", *map(str, arguments)])


def report(*arguments):
    return json.loads(bench(*arguments, "--json").stdout)


def baseline(folder, factor):
    """A file that says each phase took `factor` times as long as it does."""
    saved = report(*SMALL, "--warmups=0")
    for phase in saved["results"][0]["phases"]:
        phase["samples"] = [sample * factor for sample in phase["samples"]]
    (folder / "baseline.json").write_text(json.dumps(saved), "utf-16")
    return folder / "baseline.json"


def test_the_table_has_each_phase_the_cost_of_an_offer_and_memory():
    printed = bench(*SMALL, "--repeats=2").stdout

    for words in ("add agents", "add frameworks", "round 4", "spread", "per offer", "peak memory"):
        assert words in printed


def test_json_holds_the_samples_the_version_and_the_machine():
    saved = report(*SMALL, "ranges", "--roles=2", "--resources=50", "--repeats=2")

    workload, ranges = saved["results"]
    assert workload["size"] == {"agents": 30, "frameworks": 60, "roles": 2}
    assert workload["seconds_per_offer"] == workload["median"] / 120
    assert [phase["name"] for phase in ranges["phases"]] == [
        "add",
        "subtract",
        "contains",
        "filter",
    ]
    assert len(ranges["phases"][0]["samples"]) == 2
    assert saved["version"] and saved["machine"]["python"]


@pytest.mark.parametrize(("factor", "status", "verdict"), [(1e-6, 1, "slower"), (1e6, 0, "faster")])
def test_against_a_file_fails_only_on_a_regression(tmp_path, factor, status, verdict):
    result = bench("--against", baseline(tmp_path, factor), "--warmups=0")

    assert result.exit_code == status
    assert result.stdout.startswith(f"suppress-offers: {verdict} than the saved results")
    assert "different sizes" not in result.stdout


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ('"1"', 'format: This must be the number 1, not "1".'),
        ("0", "format: This must be the number 1, not 0."),
        ("true", "format: This must be the number 1, not true."),
        ("2", "These results are in format 2. Upgrade Offerscope to read them."),
    ],
)
def test_only_a_baseline_in_a_later_format_asks_for_an_upgrade(tmp_path, stated, message):
    path = tmp_path / "baseline.json"
    path.write_text(f'{{"format": {stated}}}')

    assert bench("--against", path).stderr == f"{path}: {message}\n"


def test_versus_an_engine_compares_interleaved_repeats():
    saved = report(*SMALL, "--versus=literal", "--repeats=2")

    assert [saved[side][0]["engine"] for side in ("baselines", "results")] == ["literal", "fast"]
    assert saved["comparisons"][0]["interleaved"]


def test_versus_another_installation_runs_its_command():
    other = Path(sys.executable).with_name("offerscope")

    saved = report(*SMALL, "--versus", other, "--repeats=1")

    assert saved["baselines"][0]["offers"] == saved["results"][0]["offers"] == 120


def test_a_growth_curve_has_four_sizes_and_an_exponent():
    (growth,) = report(*SMALL, "--grow=frameworks", "--repeats=1")["growth"]

    assert growth["sizes"] == [8, 15, 30, 60]
    assert all(isinstance(curve["exponent"], float) for curve in growth["curves"])


def test_folded_stacks_show_the_timed_work_alone(tmp_path):
    bench("reservations", "--resources=500", "--repeats=1", "--folded", tmp_path / "stacks")

    assert "Bundle.filter" in (stacks := (tmp_path / "stacks").read_text())
    assert "Kind.of" not in stacks


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["port-range"], 'Did you mean "port-ranges"'),
        (["scalars", "--agents=3"], "scalars has no agents"),
        (["scalars", "--grow=roles"], "no roles to grow"),
        (["scalars", "--versus=literal"], "does not use an engine"),
        (["--agents=3", "--grow=resources"], "No benchmark suits"),
        (["--scale=1000"], "is not from 1 to"),
        (["--scale=nan"], "--scale"),
        (["--versus=nothing-here"], "not fast, literal, or a command"),
        (["scalars", "--versus=false"], "ended with status 1"),
        (["--against", __file__], "test_bench_command.py, line 1: This is not JSON"),
        (["--against=missing.json"], "missing.json: cannot be read"),
        (["--against=x", "--grow=all"], "only one of"),
        (["--against=x", "--repeats=1"], "One repeat"),
    ],
)
def test_a_mistake_ends_with_status_2_and_its_cause(arguments, message):
    result = bench(*arguments)

    assert result.exit_code == 2
    assert message in result.stderr


def test_the_commands_do_not_load_django():
    code = "import sys, explorer.cli.bench, explorer.cli.bench_log; exit('django' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
