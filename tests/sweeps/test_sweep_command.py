import csv
import json
import re
import signal
import subprocess

import psutil
import pytest
from click.testing import CliRunner

from allocator.analysis.sweeps.running import sweep
from allocator.scenario import parse_scenario
from explorer.cli import main
from tests.conftest import SMALL_SCENARIO
from tests.server.faults import ENDLESS
from tests.servers import OFFERSCOPE
from tests.services import wait_until

WEIGHTS = ["--vary", "roles.dev.weight=1,2,4", "--figure", "roles.dev.launched"]


@pytest.fixture
def offerscope(tmp_path):
    scenario = tmp_path / "teams.yaml"
    scenario.write_text(SMALL_SCENARIO)
    return lambda *options: CliRunner().invoke(
        main, ["sweep", str(scenario), "--jobs", "1", *map(str, options)]
    )


def test_a_sweep_says_which_setting_is_best(offerscope):
    assert offerscope(*WEIGHTS).stdout.startswith(
        "The best setting is roles.dev.weight = 2, with tasks launched for dev at 8."
    )


def test_a_held_field_keeps_its_digits_and_is_not_part_of_the_answer(offerscope):
    said = offerscope(*WEIGHTS, "--vary", "scale.cluster=0.9975").stdout

    assert said.startswith("The best setting is roles.dev.weight = 2, with")
    assert "0.9975" in said


def test_settings_that_all_tie_have_no_best(offerscope):
    said = offerscope("--vary", "roles.dev.weight=1,2", "--figure", "launched").stdout

    assert said.startswith("These settings make no difference to tasks launched: 12.")
    assert "best" not in said


def test_settings_that_resize_the_cluster_show_the_totals_that_differ(offerscope):
    agents = (
        parse_scenario(SMALL_SCENARIO),
        {"agents.node.resources": ["cpus:4;mem:9", "cpus:8;mem:9"]},
    )

    assert sweep(*agents, seeds=2).totals == {"cpus": [12, 24]}
    assert re.search(r"\n +2 +24 +24,576 ", offerscope("--vary", "scale.cluster=1,2").stdout)


def test_the_points_show_who_pays_for_a_weight():
    rows = sweep(parse_scenario(SMALL_SCENARIO), {"roles.dev.weight": "1, 4"}).rows()

    assert [(r["roles.dev.launched"], r["roles.prod.launched"]) for r in rows] == [(4, 8), (8, 4)]


@pytest.mark.parametrize(
    ("victim", "ending", "status", "message"),
    [
        (0, signal.SIGINT, 130, ""),
        (0, signal.SIGKILL, -signal.SIGKILL, ""),
        (-1, signal.SIGKILL, 2, "One of its processes was killed"),
    ],
    ids=["interrupted", "killed", "a process killed"],
)
def test_a_sweep_that_is_ended_leaves_no_process_behind(tmp_path, victim, ending, status, message):
    (tmp_path / "endless.yaml").write_text(ENDLESS)
    running = psutil.Popen(
        [OFFERSCOPE, "sweep", tmp_path / "endless.yaml", "--vary=scale.cluster=1,2", "--jobs=2"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )

    def at_work():
        return [child for child in running.children(recursive=True) if child.num_threads() > 1]

    wait_until(lambda: len(at_work()) == 2)
    [running, *at_work()][victim].send_signal(ending)
    _, errors = running.communicate(timeout=60)  # which waits for all that hold the pipe

    assert (running.returncode, errors.partition(",")[0]) == (status, message)


def test_two_processes_give_what_one_does():
    scenario, vary = parse_scenario(SMALL_SCENARIO), {"allocator.sorter": ["drf", "random"]}

    alone, shared = (sweep(scenario, vary, seeds=3, processes=n).rows() for n in (1, 2))

    assert alone == shared
    assert [row["seed"] for row in alone] == [0, 1, 2, 0, 1, 2]


def test_a_stopped_sweep_resumes_where_it_was(offerscope, tmp_path):
    kept = tmp_path / "points.jsonl"
    whole = json.loads(offerscope(*WEIGHTS, "--resume", kept, "--json").stdout)
    kept.write_bytes(kept.read_bytes()[:-20])

    resumed = json.loads(offerscope(*WEIGHTS, "--resume", kept, "--json").stdout)

    assert resumed == whole | {"reused": 8}
    assert json.loads(offerscope(*WEIGHTS, "--resume", kept, "--json").stdout)["reused"] == 9


def test_resume_leaves_a_file_of_another_kind_alone(offerscope, tmp_path):
    refused = offerscope(*WEIGHTS, "--resume", tmp_path / "teams.yaml")

    assert (refused.exit_code, (tmp_path / "teams.yaml").read_text()) == (2, SMALL_SCENARIO)


def test_the_csv_has_a_row_for_each_point_and_no_formula(offerscope, tmp_path):
    offerscope("--vary", "name==1+1", "--seeds", 2, "--csv", tmp_path / "points.csv")

    rows = list(csv.DictReader((tmp_path / "points.csv").read_text().splitlines()))

    assert [(row["name"], row["seed"], row["launched"]) for row in rows] == [
        ("'=1+1", "0", "12"),
        ("'=1+1", "1", "12"),
    ]


def test_a_wrong_combination_fails_only_its_own_points():
    vary = {"duration": "5s, 200d", "allocator.interval": "10d, 1s"}

    rows = sweep(parse_scenario(SMALL_SCENARIO), vary).rows()

    assert [bool(row["error"]) for row in rows] == [False, False, False, True]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--vary", "roles.dev.weight"], "FIELD=VALUES"),
        (["--vary", "roles.dev.wieght=1"], '"weight"'),
        (["--vary", "roles.devv.weight=1,2"], 'no role "devv". Did you mean "dev"?'),
        (["--vary", "roles.dev.weight=1,0"], "roles.dev.weight"),
        (["--vary", "seed=1,2"], "number of seeds"),
        (["--vary", "roles.dev.limits.cpu=1,2"], 'Did you mean "cpus"'),
        ([*WEIGHTS, "--vary", "roles.dev.weight=3"], "varied twice"),
        ([*WEIGHTS, "--figure", "lanched"], 'Did you mean "launched"'),
        ([*WEIGHTS, "--figure", "frameworks.wbe.launched"], 'Did you mean "web"'),
        ([*WEIGHTS, "--seeds", 4000], "at most 10,000"),
        ([*WEIGHTS, "--csv", "no/such/folder.csv"], "folder is missing"),
        (["--vary", "duration=200d", "--vary", "allocator.interval=1s"], "rounds"),
    ],
)
def test_a_wrong_sweep_is_refused_with_its_cause(offerscope, options, cause):
    refused = offerscope(*options)

    assert (refused.exit_code, refused.stdout) == (2, "")
    assert cause in refused.stderr


@pytest.mark.parametrize(
    ("field", "values", "event", "warning"),
    [
        (
            "roles.dev.weight",
            [1, 2],
            "{at: 5, set_weight: {role: dev, weight: 4}}",
            "only until 5 s.* sweep events.0..set_weight.weight",
        ),
        (
            "roles.dev.limits.cpus",
            [1, 2],
            "{at: 0, set_quota: {role: dev}}",
            "no effect.* sweep events.0..set_quota.limits.cpus",
        ),
        ("agents[*].active", [True], "{at: 3, deactivate_agent: node-2}", "only until 3 s"),
    ],
)
def test_a_field_that_an_event_replaces_gets_a_warning(field, values, event, warning):
    scenario = parse_scenario(f"{SMALL_SCENARIO}events: [{event}]")

    (told,) = sweep(scenario, {field: values}).warnings

    assert re.search(warning, told)
    assert sweep(scenario, {"roles.prod.weight": [1]}).warnings == []


def test_a_guarantee_above_its_limit_fails_only_that_setting():
    vary = {"roles.dev.guarantees.cpus": "2, 6", "roles.dev.limits.cpus": "4, 8"}

    errors = [row["error"] for row in sweep(parse_scenario(SMALL_SCENARIO), vary).rows()]

    assert [bool(error) for error in errors] == [False, False, True, False]
    assert "above its limit" in errors[2]
