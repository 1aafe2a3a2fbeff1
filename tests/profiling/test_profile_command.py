import itertools
import json
import re

import pytest
from click.testing import CliRunner

from explorer.cli import main
from tests.conftest import SMALL_SCENARIO


def offerscope_profile(*arguments):
    return CliRunner().invoke(main, ["profile", *map(str, arguments)])


def folded_weights(path, *options):
    result = offerscope_profile(path, "--folded", *options)
    assert result.exit_code == 0, result.stderr
    lines = (line.rpartition(" ") for line in result.stdout.splitlines())
    return {stack: float(weight) for stack, _, weight in lines}


def test_real_profiles_give_their_known_figures(shared):
    samples = json.loads((shared / "samples/facts.json").read_text())
    profiles = {name: each["facts"] for name, each in samples.items() if "profiles/" in name}

    assert profiles
    for name, facts in profiles.items():
        path = shared / "samples" / name
        weights = folded_weights(path)
        if "by_event" in facts:
            for event, samples_of_event in facts["by_event"].items():
                assert sum(folded_weights(path, "--event", event).values()) == samples_of_event
            for event, nanoseconds in facts["period_sum"].items():
                summary = json.loads(offerscope_profile(path, "--json", "--event", event).stdout)
                assert summary["total"] == pytest.approx(nanoseconds / 1e9)
        elif "rows" in facts:
            assert len(weights) == facts["rows"]
            assert sum(weights.values()) == round(100 * facts["sum_percent"])
        elif "profiles" in facts:
            assert sum(weights.values()) == facts["profiles"][0]["end"]
        else:
            assert sum(weights.values()) == facts["total"]
            assert max(stack.count(";") + 1 for stack in weights) == facts["max_depth"]


def test_the_quoted_tree_in_the_port_ranges_report_opens(shared):
    weights = folded_weights(shared / "reports/port-ranges.txt")
    deepest = max(weights, key=len)

    assert weights.pop("[rows not shown]") == 9558
    assert sum(weights.values()) == pytest.approx(442, abs=2)
    assert deepest.startswith("mesos-master;start_thread;process::schedule(void*);")
    assert weights[deepest] == round(442 * 0.3705 * 0.9107 * 0.6835 * 0.9946 * 0.9758)


@pytest.fixture
def two_events(tmp_path):
    path = tmp_path / "perf.txt"
    path.write_text("".join(f"p 1 1.000: {e}:\n\t12f main (/p)\n\n" for e in ["a", "b", "b"]))
    return path


def test_one_event_is_printed_and_the_others_are_named(two_events):
    result = offerscope_profile(two_events, "--folded")

    assert result.stdout == "p;main 2\n"
    assert "1 (b), 2 (a)" in result.stderr
    assert folded_weights(two_events, "--event", "2") == {"p;main": 1}


def test_an_unknown_event_is_an_error_that_names_the_file(two_events):
    result = offerscope_profile(two_events, "--event", "cycles")

    assert result.exit_code == 2
    assert result.stderr.startswith(f'{two_events}: There is no event "cycles"')


def test_a_difference_is_listed_and_drawn(tmp_path):
    before, after, picture = (tmp_path / name for name in ("before", "after", "change.svg"))
    before.write_text("main;scan 8\nmain;emit 2\n")
    after.write_text("main;emit 3\n")

    result = offerscope_profile(after, "--diff", before, "--svg", picture)

    assert result.stdout.split("\n")[3].split() == ["-8", "samples", "8", "samples", "gone", "scan"]
    assert "scan: 8 samples → 0 samples" in picture.read_text()


def test_a_dash_is_standard_input():
    assert CliRunner().invoke(main, ["profile", "-", "--folded"], "a;b 2").stdout == "a;b 2\n"


def test_only_one_format_goes_to_standard_output(two_events):
    result = offerscope_profile(two_events, "--folded", "--svg", "-")

    assert (result.exit_code, result.stdout) == (2, "")


@pytest.fixture
def cluster(tmp_path, twelve_repeats):
    path = tmp_path / "cluster.yaml"
    path.write_text(SMALL_SCENARIO.replace("duration: 20s", "duration: 4s"))
    return path


def test_a_scenarios_slowest_round_is_found_and_sampled(cluster, monkeypatch):
    second_is_slow = itertools.chain(range(5), range(5, 500, 100), itertools.count(500))
    monkeypatch.setattr("allocator.engine.allocator.thread_time", second_is_slow.__next__)

    summary = json.loads(offerscope_profile(cluster, "--round=slowest", "--json").stdout)

    assert (summary["event"], summary["unit"]) == ("CPU time of round 2", "seconds")
    assert summary["samples"] > 0


def test_a_scenario_is_compared_with_its_saved_profile(cluster, tmp_path):
    saved = tmp_path / "before.json"
    offerscope_profile(cluster, "--round=1", "--engine=literal", "--speedscope", saved)

    result = offerscope_profile(cluster, "--round=1", "--diff", saved, "--json", "--top=999")

    changes = json.loads(result.stdout)["changes"]
    literal = [change for change in changes if "literal.py" in change["name"]]
    assert literal
    assert all(change["total_before"] > 0 == change["total_after"] for change in literal)


@pytest.mark.parametrize("rounds", ["0", "5", "3-2", "last"])
def test_rounds_that_a_scenario_lacks_are_refused(cluster, rounds):
    result = offerscope_profile(cluster, "--round", rounds)

    assert result.exit_code == 2
    assert "within 1-4" in result.stderr


def test_a_recorded_profile_has_no_rounds(two_events):
    assert "need a scenario" in offerscope_profile(two_events, "--round=1").stderr


def test_one_sample_is_in_the_singular(tmp_path):
    path = tmp_path / "one.folded"
    path.write_text("main;work 1")

    said = offerscope_profile(path).stdout + offerscope_profile(path, "--svg", "-").stdout

    assert "1 sample" in said
    assert "1 samples" not in said


def test_a_reports_shares_are_printed_as_it_states_them(tmp_path):
    path = tmp_path / "top.txt"
    path.write_text("# Event count (approx.): 2000\n  14.85%  p  p  [.] f\n  9.57%  p  p  [.] g\n")

    assert re.search(r"14.85% +14.85% +f", offerscope_profile(path).stdout)
