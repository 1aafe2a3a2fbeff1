import json
import os
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from allocator.scenario import dump_scenario
from explorer.cli import main
from tests.simulation import random_scenarios

WEIGHTS = str(Path(__file__).with_name("cases") / "weights.yaml")


def offerscope(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_the_summary_leads_with_a_sentence():
    lines = offerscope("run", WEIGHTS).stdout.splitlines()

    assert lines[0] == (
        "Weights of 3, 2 and 1: 60 tasks launched and 120 still pending, "
        "after 20 rounds and 6 offers."
    )
    assert any(line.split()[:3] == ["prod", "30", "30"] for line in lines)


def test_replaying_the_trace_gives_an_answer_for_each_round(tmp_path):
    trace = tmp_path / "calls.jsonl"
    summary = json.loads(offerscope("run", WEIGHTS, "--trace", trace, "--json").stdout)

    answers = [json.loads(line) for line in offerscope("replay", trace).stdout.splitlines()]

    assert [len(answer["offers"]) for answer in answers] == [summary["offers"], *[0] * 19]


def test_a_trace_never_replaces_the_scenario_and_a_bad_place_for_it_is_named(tmp_path):
    scenario = tmp_path / "cluster.yaml"
    scenario.write_text(Path(WEIGHTS).read_text())

    replacing = offerscope("run", scenario, "--trace", scenario)
    nowhere = offerscope("run", scenario, "--trace", tmp_path / "absent" / "calls.jsonl")

    assert (replacing.exit_code, scenario.read_text()) == (2, Path(WEIGHTS).read_text())
    assert nowhere.exit_code == 2
    assert "calls.jsonl: Cannot write it" in nowhere.stderr


def test_every_process_gives_the_same_run_and_trace_without_django(tmp_path):
    scenario = tmp_path / "rich.yaml"
    scenario.write_text(dump_scenario(random_scenarios.rich(7)))
    script = (
        "import sys; from explorer.cli import main; main(standalone_mode=False); "
        "assert 'django' not in sys.modules"
    )

    def run(hash_seed):
        trace = tmp_path / f"{hash_seed}.jsonl"
        command = [sys.executable, "-c", script, "run", scenario, "--json", "--trace", trace]
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        return subprocess.check_output(command, env=environment), trace.read_text()

    assert run("1") == run("2")


def test_another_seed_shuffles_the_agents_differently(tmp_path):
    scenario = tmp_path / "shuffled.yaml"
    scenario.write_text(Path(WEIGHTS).read_text().replace("agent_order: id", ""))

    runs = [json.loads(offerscope("run", scenario, "--seed", n, "--json").stdout) for n in (1, 2)]

    assert runs[0]["digest"] != runs[1]["digest"]


def test_a_direct_run_is_summed_up_by_its_jobs():
    printed = offerscope("run", Path(__file__).parents[1] / "pages/scenarios/lending.yaml").stdout

    assert "4 jobs scheduled directly in 7 rounds" in printed
    assert "Restarts: 2, of which 2 by eviction. Work lost: 1,400 gpu-seconds." in printed
    assert "shorter than the recorded ones" in printed
    assert "offers" not in printed.lower()
