"""Scenarios whose outcome on Mesos's own allocator is known."""

import json
from pathlib import Path

import pytest

from allocator.analysis import explain
from allocator.scenario import load_scenario
from allocator.simulation import simulate

CASES = Path(__file__).with_name("cases")
EXPECTED = json.loads((CASES / "expected.json").read_text())


def part_of(actual, expected):
    if not isinstance(expected, dict):
        return actual
    return {key: part_of(actual[key], value) for key, value in expected.items()}


@pytest.mark.parametrize("case", EXPECTED)
def test_a_case_runs_as_it_did_on_the_allocator_of_mesos(case):
    summary = simulate(load_scenario(CASES / f"{case}.yaml")).summary()

    assert part_of(summary, EXPECTED[case]["run"]) == EXPECTED[case]["run"]


@pytest.mark.parametrize("case", [case for case in EXPECTED if "why" in EXPECTED[case]])
def test_a_case_s_waiting_has_its_known_cause(case):
    why = EXPECTED[case]["why"]
    curable = why.get("remedy", False)

    found = explain(load_scenario(CASES / f"{case}.yaml"), why["framework"], remedies=curable)

    assert (found.cause, bool(found.remedies)) == (why["cause"], curable)
