"""A run's calls, written as a master's log, import back to the behaviour that made them."""

from functools import cache

import pytest

from allocator.scenario import from_document
from allocator.scenario.frameworks import Behavior
from tests.importers.dumps import imported
from tests.master.logs import dump_of, log_of_run

TASK = {"resources": "cpus:1;mem:128", "duration": "4s"}
SCENARIO = from_document({
    "duration": "240s",
    "allocator": {"offer_timeout": "20s"},
    "agents": [{"name": "node", "count": 12, "resources": "cpus:4;mem:4096"}],
    "frameworks": [
        {"name": "default"},
        {"name": "chronos 2.4 (old)", "behavior": {"refuse": "2m", "revive_every": "30s"}},
        {"name": "slow", "behavior": {"refuse": "12s", "hold_offers": "3s"}},
        {"name": "hoarder", "joins": 50, "leaves": 75, "behavior": {"hold_offers": "forever"}},
        {"name": "eager", "joins": "200s", "behavior": {"refuse": 0}},
        {
            "name": "marathon",
            "behavior": {"refuse": "500ms", "suppress_when_idle": True},
            "tasks": [TASK | {"arrival": arrival} for arrival in (7, 90, 101, 160)],
        },
    ],
})  # fmt: skip
TRUTH = {group.name: group.behavior for group in SCENARIO.frameworks}
FIELDS = ("refuse", "hold_offers", "suppress_when_idle", "revive_every", "revive_on_demand")

every_log = pytest.mark.parametrize(
    ("version", "verbose"), [(v, verbose) for v in ("1.0", "1.6", "1.11") for verbose in (0, 1)]
)


@cache
def round_trip(version, verbose):
    log = log_of_run(SCENARIO, version, verbose)
    return imported(dump_of(log), str(log))


def is_assumed(scenario, name, field):
    owners = ("[*]", f".{name}", f'["{name}"]')
    paths = {f"frameworks{owner}.behavior.{field}" for owner in owners}
    return any(paths & set(assumption.fields) for assumption in scenario.assumptions)


@every_log
def test_each_field_is_the_true_one_or_a_listed_assumption(version, verbose):
    scenario = round_trip(version, verbose).scenario

    assert {group.name for group in scenario.frameworks} == TRUTH.keys()
    for group in scenario.frameworks:
        for field in FIELDS:
            found = getattr(group.behavior, field)
            if found != getattr(TRUTH[group.name], field):
                assert is_assumed(scenario, group.name, field), (group.name, field, found)
                assert found == getattr(Behavior(), field)


@every_log
def test_holds_timers_and_suppression_are_measured_in_every_log(version, verbose):
    scenario = round_trip(version, verbose).scenario
    groups = {group.name: group for group in scenario.frameworks}

    for name, truth in TRUTH.items():
        for field in ("hold_offers", "revive_every", "suppress_when_idle"):
            assert getattr(groups[name].behavior, field) == getattr(truth, field), (name, field)
    assert {name for name in TRUTH if is_assumed(scenario, name, "hold_offers")} == {"hoarder"}
    assert {name for name in TRUTH if is_assumed(scenario, name, "revive_every")} == {"marathon"}
    assert {name for name, group in groups.items() if group.suppressed} == {"marathon"}


@every_log
def test_refusals_are_measured_from_1_8_or_with_verbose_logging(version, verbose):
    scenario = round_trip(version, verbose).scenario
    assumed = {name for name in TRUTH if is_assumed(scenario, name, "refuse")}

    assert assumed == ({"hoarder"} if verbose or version == "1.11" else TRUTH.keys())


@every_log
def test_round_times_are_there_or_the_flag_is_named(version, verbose):
    master = round_trip(version, verbose).report.as_json()["master"]
    names_the_flag = any(
        "round times" in each["advice"] and "GLOG_v=1" in each["advice"]
        for each in master["findings"]
    )

    assert master["rounds"] == (240 if verbose else None)
    assert (master["round_seconds"] or {}).get("p50") == (0.002 if verbose else None)
    assert names_the_flag != verbose
