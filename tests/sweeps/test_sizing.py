"""The least value that meets a target."""

import json

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from allocator import sweep
from allocator.analysis.sweeps.search import next_ranks
from allocator.analysis.sweeps.targets import Target
from allocator.errors import InputError
from allocator.scenario import parse_scenario
from explorer.cli import main

# Twenty jobs of ten minutes, two to a node. On n nodes the last waits (ceil(10 / n) - 1) × 10 min.
POOL = """\
duration: forever
allocator: {mode: direct}
agents: [{name: gpu, count: 2, resources: "cpus:8;gpus:8"}]
frameworks:
  - {name: train, roles: [ml], tasks: [{count: 20, resources: "cpus:1;gpus:4", duration: 10m}]}
"""
NODES = {"agents.gpu.count": "1..64"}
TARGET = "roles.ml.p95_wait<=10m"


def search(misses):
    tried = {}
    while ranks := next_ranks(len(misses), tried):
        tried |= {rank: misses[rank] for rank in ranks}
    return min((rank for rank, miss in tried.items() if not miss), default=None), len(tried)


@pytest.mark.parametrize("least", range(65))
def test_a_steady_figure_is_searched_in_a_third_of_its_values(least):
    found, tried = search([max(least - rank, 0) / 100 for rank in range(64)])

    assert found == (least if least < 64 else None)
    assert tried <= 64 / 3


@given(st.integers(8, 60), st.integers(2, 4))
def test_a_value_that_is_enough_just_below_some_that_are_not_is_found(steady, gap):
    misses = [float(rank < steady and rank != steady - gap + 1) for rank in range(64)]

    assert search(misses)[0] == steady - gap + 1


@given(st.integers(5, 58))
def test_a_target_that_only_one_value_in_the_middle_meets_is_found(only):
    assert search([abs(rank - only) for rank in range(64)])[0] == only


def test_the_fewest_nodes_are_named_with_their_resources_and_the_cost_of_one_less():
    done = sweep(parse_scenario(POOL), NODES, seeds=3, target=TARGET)

    assert done.smallest.changes == {"agents.gpu.count": 5}
    assert len(done.rows()) <= 64
    assert done.sizing.answer == (
        "The least that keeps 95th-percentile wait for ml at or under 10 min on all 3 seeds "
        "is agents.gpu.count = 5."
    )
    assert done.remarks == [
        "At 5 it is 10 min. That is 5 agents with 8 cpus and 8 gpus each, "
        "in a cluster of 40 cpus and 40 gpus.",
        "One step less, 4, saves 8 cpus and 8 gpus, and leaves it at 20 min.",
    ]


def test_the_target_must_hold_on_every_seed_as_a_full_sweep_shows():
    varying = POOL.replace("10m}", "{distribution: uniform, min: 1m, max: 20m}}")
    scenario, nodes = parse_scenario(varying), {"agents.gpu.count": "1..12"}
    full = sweep(scenario, nodes, seeds=4, figure="p95_wait").settings
    bound = full[4].mean  # which some seed must miss

    found = sweep(scenario, nodes, seeds=4, target=f"p95_wait<={bound:.3f}").smallest

    assert found.changes == next(each for each in full if max(each.values) <= bound).changes
    assert found.changes["agents.gpu.count"] > 5


def test_where_more_does_harm_that_is_said():
    done = sweep(parse_scenario(POOL), NODES, target="utilisation.gpus >= 90%")

    assert done.smallest.changes == {"agents.gpu.count": 1}
    assert "More does not always help: it is missed again at 64." in done.remarks


def test_each_combination_of_other_fields_is_searched_and_the_least_wins():
    vary = NODES | {"frameworks.train.tasks[0].count": [40, 20]}

    done = sweep(parse_scenario(POOL), vary, target=TARGET)

    assert list(done.smallest.changes.values()) == [5, 20]
    assert done.remarks[-1] == "With frameworks.train.tasks[0].count = 40, it takes 10."


def test_values_are_searched_by_their_size_whatever_their_order_and_unit():
    vary = {"frameworks.train.tasks[0].duration": "1h, 90s, 5m, 30"}

    found = sweep(parse_scenario(POOL), vary, target="makespan>=10m").smallest

    assert list(found.changes.values()) == ["5m"]


def test_the_command_prints_the_smallest_or_says_that_none_is_enough(tmp_path):
    (tmp_path / "pool.yaml").write_text(POOL)

    def run(nodes, *more):
        options = ["--vary", f"agents.gpu.count={nodes}", "--target", TARGET, "--jobs=1", *more]
        return CliRunner().invoke(main, ["sweep", str(tmp_path / "pool.yaml"), *options]).stdout

    assert json.loads(run("1..64", "--json"))["smallest"]["changes"] == {"agents.gpu.count": 5}
    assert json.loads(run("1..4", "--json"))["smallest"] is None
    said = " ".join(run("1..3").split())
    assert said.startswith("No value from 1 to 3 is enough")
    assert "The closest is agents.gpu.count = 3, at 30 min. Try larger values." in said


def test_a_report_has_the_answer_and_each_value_tried_and_names_stay_text(tmp_path):
    (tmp_path / "pool.yaml").write_text(f"name: <b>Pool</b>\n{POOL}")
    options = ["--vary=agents.gpu.count=4..5", "--target", TARGET, "--jobs=1", "--seeds=1"]
    report = tmp_path / "size.html"
    CliRunner().invoke(main, ["sweep", str(tmp_path / "pool.yaml"), *options, "--report", report])

    html = report.read_text()
    assert "is agents.gpu.count = 5." in html
    assert "20 min" in html and "40 cpus and 40 gpus</td>" in html
    assert "&lt;b&gt;Pool" in html and "<b>" not in html


def test_a_setting_is_not_called_the_present_one_if_another_field_is_changed_in_all():
    def remarks(held):
        vary = {"agents.gpu.count": "1, 2", "scale.cluster": held}
        return sweep(parse_scenario(POOL), vary, seeds=1).remarks

    assert remarks("1") == ["That is what the scenario has now."]
    assert remarks("2") == ["Against agents.gpu.count = 1, it takes another 16 cpus and 16 gpus."]


def test_lending_is_said_to_have_no_effect_until_a_role_has_a_guarantee():
    scenario, vary = parse_scenario(POOL), {"allocator.unused_guarantees": "lend, reclaim"}

    assert "no role has a guarantee" in sweep(scenario, vary, seeds=1).warnings[0]
    assert sweep(scenario, vary | {"roles.ml.guarantees.gpus": "4"}, seeds=1).warnings == []


@pytest.mark.parametrize(
    ("text", "bound"),
    [("p95_wait ≤ 1h30m", 5400), ("utilisation.gpus>=92.5 %", 0.925), ("pending<1", 1)],
)
def test_a_target_is_read_as_people_type_it(text, bound):
    assert Target.parse(text).bound == bound


@pytest.mark.parametrize(
    ("vary", "target", "cause"),
    [
        (NODES, "p95_wait=10m", "Write a figure, <= or >="),
        (NODES, "p95wait<=10m", 'Did you mean "p95_wait"'),
        (NODES, "roles.mll.p95_wait<=10m", 'Did you mean "ml"'),
        (NODES, "p95_wait<=soon", "not a time"),
        (NODES, "utilisation.gpus>=90", "0.9 or 90%"),
        (NODES, "launched>=1,000", "not a number"),
        ({"allocator.sorter": "drf, fifo"}, TARGET, '"drf" is not one'),
    ],
)
def test_a_wrong_target_is_refused_with_its_cause(vary, target, cause):
    with pytest.raises(InputError, match=cause):
        sweep(parse_scenario(POOL), vary, target=target)
