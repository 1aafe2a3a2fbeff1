"""Measured round times scale the estimate to the machine that they were measured on."""

import json

import pytest

from allocator.simulation import simulate
from tests.importers.dumps import imported
from tests.master.slow_master import slow_master


@pytest.mark.parametrize(("measured", "round_time"), [(0.004, 0), (2.3, "mesos")])
def test_a_settled_run_is_estimated_at_what_the_master_measured(measured, round_time):
    scenario = imported(*slow_master(round_seconds=measured)).scenario

    assert scenario.allocator.round_time == round_time
    assert simulate(scenario).round_costs[-1].seconds == pytest.approx(measured, rel=0.03)


def test_a_dump_runs_until_every_idle_framework_has_refused():
    scenario = imported(*slow_master(agents=2, idle=70, round_seconds=0.001)).scenario
    assert scenario.duration == 140


def test_a_second_measurement_replaces_the_first():
    first = imported(*slow_master(round_seconds=0.004)).scenario
    snapshot = json.dumps({"allocator/mesos/allocation_run_ms/p50": 8})
    second = imported(snapshot, base=first).scenario

    ratio = second.allocator.round_cost_factor / first.allocator.round_cost_factor
    assert ratio == pytest.approx(2, rel=0.03)
    assert [each.topic for each in second.assumptions].count("round_cost") == 1


def test_a_dump_of_part_of_the_cluster_gets_its_part_of_the_time_and_a_warning():
    (state, _), (_, log) = slow_master(agents=10), slow_master(agents=40, round_seconds=0.2)
    result = imported(state, log)

    assert simulate(result.scenario).round_costs[-1].seconds == pytest.approx(0.05, rel=0.03)
    assert "over 40 agents, and the scenario has 10" in result.report.warnings[0]
    assert "more of a difference than machines make" in result.report.warnings[1]
