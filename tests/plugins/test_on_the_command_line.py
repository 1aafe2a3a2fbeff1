"""`--plugin` and `--set`."""

import json

import pytest
from click.testing import CliRunner

from explorer.cli import main
from tests import commands
from tests.conftest import SMALL_SCENARIO

MINE = ["--set", "allocator.sorter=mine"]


@pytest.fixture
def teams(tmp_path):
    path = tmp_path / "teams.yaml"
    path.write_text(SMALL_SCENARIO)
    return path


def offerscope(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def launched(*words):
    done = offerscope("run", *words, "--json")
    assert done.exit_code == 0, done.stderr
    return {name: each["launched"] for name, each in json.loads(done.stdout)["frameworks"].items()}


@pytest.mark.parametrize("engine", ["fast", "literal"])
def test_a_plugin_decides_who_launches(teams, plugin_file, engine):
    assert launched(teams) == {"web": 8, "batch": 4}
    mine = launched(teams, "--plugin", plugin_file(), *MINE, "--engine", engine)
    assert mine == {"web": 0, "batch": 12}


def test_an_explanation_shows_the_plugins_order(teams, plugin_file):
    asked = ["--framework", "web", "--agent", "node-2", "--round", "1", "--no-remedies", "--json"]
    found = json.loads(
        offerscope("explain", teams, "--plugin", plugin_file(), *MINE, *asked).stdout
    )

    assert found["cause"] == "outranked"
    assert [turn["framework"] for turn in found["order"]] == ["batch", "web"]


def test_a_plugin_shows_in_the_flamegraph(teams, plugin_file):
    slow = plugin_file("sum(range(200_000))")

    folded = offerscope("profile", teams, "--plugin", slow, *MINE, "--folded").stdout

    assert "richest_first (mine.py)" in folded


def test_a_resumed_sweep_runs_only_an_edited_plugins_points_again(teams, plugin_file, tmp_path):
    def sweep(key):
        done = commands.offerscope(
            *("sweep", teams, "--plugin", plugin_file(key), "--vary", "allocator.sorter=drf,mine"),
            *("--seeds", 1, "--jobs", 2, "--resume", tmp_path / "points.jsonl", "--json"),
        )
        found = json.loads(done.stdout)
        return found["reused"], [point["offers"] for point in found["points"]]

    assert sweep("-claimant.dominant_share")[0] == 0
    reused, offers = sweep("claimant.dominant_share / claimant.weight")
    assert (reused, offers[1]) == (1, offers[0])


@pytest.mark.parametrize(
    ("key", "fault"),
    [
        ("claimant.held['gpus']", "line 6: The sorter \"mine\" raised KeyError: 'gpus'. It was"),
        ("__import__('json').loads('')", 'line 6: The sorter "mine" raised JSONDecodeError'),
        ("__import__('sys').exit(0)", 'line 6: The sorter "mine" raised SystemExit'),
        ("claimant.usage", 'line 6: The sorter "mine" raised AttributeError: usage is kept only'),
        ("setattr(claimant, 'weight', 9)", 'line 6: The sorter "mine" raised AttributeError'),
        ("float('nan')", 'line 4: The sorter "mine" returned nan, not a number'),
        ("None", 'line 4: The sorter "mine" returned None, not a number'),
        ("'1'", "line 4: The sorter \"mine\" returned '1', not a number"),
        ("1 +", "line 6: This plug-in cannot be loaded: SyntaxError"),
        ("1\nimport absent", "line 7: This plug-in cannot be loaded: ModuleNotFoundError"),
        ("1\nallocator.sorter(richest_first)", "line 7: This plug-in cannot be loaded: A sorter"),
        ("1\nallocator.sorter('drf')(richest_first)", "line 7: This plug-in cannot be loaded: The"),
        ("1\nallocator.sorter('mine')(lambda _: 0)", "line 7: This plug-in cannot be loaded: The"),
    ],
)
def test_a_faulty_plugin_gets_an_error_with_its_line(teams, plugin_file, key, fault):
    done = offerscope("run", teams, "--plugin", plugin_file(key), *MINE)

    assert done.exit_code == 2
    assert f"mine.py, {fault}" in " ".join(done.stderr.split())


def test_an_absent_plugin_is_named(teams):
    done = offerscope("run", teams, *MINE)

    assert done.exit_code == 2
    assert 'allocator.sorter: There is no sorter "mine".' in done.stderr


def test_an_installed_plugin_needs_no_option(teams, plugin_file, tmp_path, monkeypatch):
    plugin_file().rename(tmp_path / "installed_policies.py")
    (package := tmp_path / "policies-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: policies\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[offerscope.plugins]\nmine = installed_policies\n")
    monkeypatch.syspath_prepend(tmp_path)

    assert launched(teams, *MINE) == {"web": 0, "batch": 12}


@pytest.mark.parametrize(
    ("settings", "web"),
    [
        (["roles.dev.weight=4"], 4),
        (["roles.dev.weight=4", " roles.dev.weight = default"], 8),
        (["roles.prod.limits=cpus:3;mem:9999"], 3),
        (["roles.prod.limits={cpus: 2}"], 2),
        (["frameworks.web.roles=*", "frameworks.batch.roles=[prod]"], 4),
    ],
)
def test_set_changes_fields_in_the_order_given(teams, settings, web):
    assert launched(teams, *(f"--set={each}" for each in settings))["web"] == web


def test_set_can_mend_a_file_that_names_an_absent_plugin(teams):
    teams.write_text(SMALL_SCENARIO.replace("agent_order: id", "sorter: gone"))

    assert launched(teams, "--set", "allocator.sorter=drf") == {"web": 8, "batch": 4}


@pytest.mark.parametrize(
    ("setting", "fault"),
    [
        ("seed", "Write PATH=VALUE"),
        ("seed=", "Write PATH=VALUE"),
        ("allocator.sortr=drf", 'Did you mean "sorter"'),
        ("roles.dev.weight=-1", "roles.dev.weight: "),
        ("frameworks.web.roles=[a", "frameworks.web.roles: This is not valid YAML"),
    ],
)
def test_a_bad_setting_is_refused(teams, setting, fault):
    done = offerscope("run", teams, "--set", setting)

    assert (done.exit_code, done.stdout) == (2, "")
    assert fault in " ".join(done.stderr.split())
