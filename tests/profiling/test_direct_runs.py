import json

import pytest
import yaml

from allocator.scenario import load_scenario
from allocator.simulation import Simulation
from allocator.simulation.profiler import RunProfiler
from explorer.scenarios.editing import create
from tests.profiling.test_profile_command import offerscope_profile
from tests.profiling.test_profiles_api import calls_of, profile_of

pytestmark = pytest.mark.usefixtures("twelve_repeats")

# Rounds come at 0 s and whenever jobs end: at 10, 20 and 30 s.
DIRECT = """\
duration: 60s
allocator: {mode: direct}
agents: [{name: node, count: 2, resources: "cpus:4"}]
frameworks: [{name: batch, roles: [dev], tasks: [{count: 6, resources: "cpus:4", duration: 10s}]}]
"""
ROUND = "DirectScheduling.allocate (allocator/simulation/direct/scheduling.py)"


@pytest.fixture
def direct(tmp_path):
    path = tmp_path / "direct.yaml"
    path.write_text(DIRECT)
    return path


def test_a_direct_run_one_round_and_a_range_are_profiled_and_compared(api, work, finished_run):
    started = api.post("/api/v1/runs/", {"scenario": create(DIRECT).pk}).json()
    work()
    run = type(finished_run).objects.get(pk=started["id"])

    ranges = [{}, {"first": 2}, {"first": 2, "last": 4}]
    profiles = [profile_of(api, work, run, **rounds) for rounds in ranges]

    assert [calls_of(api, profile, ROUND) for profile in profiles] == [4, 1, 3]
    assert not [note for each in profiles for note in each["notes"] if "may differ" in note]
    query = {"before": profile_of(api, work, finished_run)["id"], "search": ROUND}
    (row,) = api.get(f"/api/v1/profiles/{profiles[0]['id']}/functions/", query).json()["results"]
    assert row["total_before"] == 0 < row["total_after"]


def test_profiling_runs_no_simulation_just_to_count_its_rounds(direct, monkeypatch):
    monkeypatch.delattr(Simulation, "rounds")

    profile = RunProfiler(load_scenario(direct), None, "fast").measure(lambda _: lambda *_: None)

    assert profile.calls.functions[ROUND].count == 4


@pytest.mark.parametrize("rounds", ["slowest", "2", "2-4"])
def test_the_command_samples_the_rounds_of_a_direct_run(direct, rounds):
    summary = json.loads(
        offerscope_profile(direct, "--round", rounds, "--json", "--top=999").stdout
    )

    assert ROUND in [function["name"] for function in summary["functions"]]


@pytest.mark.parametrize("rounds", ["5", "3-90"])
def test_a_round_past_the_end_of_a_direct_run_is_refused(direct, rounds):
    result = offerscope_profile(direct, "--round", rounds)

    assert (result.exit_code, "the run has 4" in result.stderr) == (2, True)


def test_a_scenario_in_json_is_sampled_too(tmp_path):
    path = tmp_path / "direct.json"
    path.write_text(json.dumps(yaml.safe_load(DIRECT)))

    assert ROUND in offerscope_profile(path, "--folded").stdout
