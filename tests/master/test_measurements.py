"""What is read from awkward logs and from metrics, and what it does to a scenario."""

import json

import pytest

from allocator.errors import InputError
from allocator.scenario.times import FOREVER
from tests.importers import dumps
from tests.importers.dumps import imported
from tests.master.logs import MasterLog, dump_of, idle_log, read

SNAPSHOT = {
    "allocator/mesos/allocation_run_ms": 900.0,
    "allocator/mesos/allocation_run_ms/p50": 2300.0,
    "allocator/mesos/allocation_run_ms/max": 4100.0,
    "allocator/mesos/allocation_run_latency_ms/p50": 1500.0,
    "allocator/mesos/allocation_runs": 412.0,
    "allocator/mesos/event_queue_dispatches": 3000.0,
    "allocator/mesos/offer_filters/roles/eng/dev/active": 70.0,
    "master/elected": 1.0,
    "master/uptime_secs": 1400.0,
    "master/frameworks/my%20app%2Fv2/f-1/offers/sent": 900.0,
    "master/frameworks/my%20app%2Fv2/f-1/offers/declined": 890.0,
    "master/frameworks/my%20app%2Fv2/f-1/calls/revive": 140.0,
    "master/frameworks/my%20app%2Fv2/f-1/roles/eng/dev/suppressed": 0.0,
    "master/frameworks/web/f-2/calls/suppress": 2.0,
    "master/frameworks/web/f-2/roles/eng/dev/suppressed": 1.0,
    "master/frameworks/web/f-2/roles/ops/suppressed": 0.0,
}


def behavior(log, name):
    frameworks = imported(dump_of(log), str(log)).scenario.frameworks
    return next(group.behavior for group in frameworks if group.name == name)


def holds(log):
    return {name: row["hold_seconds"] for name, row in read(log)["frameworks"].items()}


def busy_log(version, lost=()):
    """`quick` answers after 10 ms and `slow` after 7 s. Each gets offers every second."""
    log, held = MasterLog(version), {}
    for time in range(60):
        held[time + 7] = log.send(time, "slow", 1 + time % 3)
        ids = log.send(time, "quick", 2)
        if time in held:
            log.decline(time, "slow", held[time])
        if time not in lost:
            log.decline(time + 0.01, "quick", ids)
    return log


@pytest.mark.parametrize("version", ["1.6", "1.11"])
def test_holds_survive_rescinded_offers_and_a_log_that_starts_in_the_middle(version):
    log = busy_log(version, lost=(0, 11, 12))
    assert holds(log) == holds("\n".join(log.lines[31:])) == {"slow": 7, "quick": 0.01}


def test_a_log_that_was_cut_down_to_one_framework_still_gives_its_hold():
    lines = [line for line in busy_log("1.6").lines if "(slow)" in line]
    assert holds("\n".join(lines)) == {"slow": 7}


def test_rounds_over_one_agent_do_not_hide_slow_ones():
    log = MasterLog("1.0", verbose=True)
    for time in range(20):
        log.round(time, *((0.0004, 1) if time % 4 else (3, 500)))
    master = read(log)

    assert (master["rounds"], master["round_seconds"]["p50"]) == (20, 0.0004)
    assert master["headline"] == "This master is slow: a round takes 3 s."


@pytest.mark.parametrize("version", ["1.0", "1.6", "1.11"])
def test_the_allocators_late_lines_show_its_backlog_without_verbose_logging(version):
    log = MasterLog(version)
    log.write(0, f"Processing REVIVE call for framework {log.who('invalid')}")
    for time in range(0, 100, 10):
        log.call(time, "REVIVE", "web", backlog=4)
    log.call(100, "REVIVE", "invalid", backlog=4)
    master = read(log)

    assert (master["backlog_seconds"]["max"], master["revives"]) == (4, 12)
    assert master["headline"].startswith("This master is slow: its allocator is 4 s behind.")


@pytest.mark.parametrize(
    ("revives", "every"),
    [
        ([*range(3, 600, 20)], 20),
        ([*range(3, 600, 20), 11, 150, 157, 400], 20),
        ([100, 105, 110], FOREVER),
        ([100, 105, 110, 400, 405, 410], FOREVER),
        ([], FOREVER),
    ],
)
def test_only_a_pace_that_lasts_is_a_timer(revives, every):
    log = MasterLog()
    log.decline(0, "web", log.send(0, "web"))
    for time in sorted(revives):
        log.call(time, "REVIVE", "web")
    log.send(600, "web")

    assert behavior(log, "web").revive_every == every


def test_declines_after_verbose_logging_was_switched_off_are_no_refusals_of_zero():
    log = idle_log(version="1.6", verbose=True)
    log.verbose = False
    for time in range(60, 600, 5):
        log.decline(time, "idle (dev) [2]", log.send(time, "idle (dev) [2]"))

    assert behavior(log, "idle (dev) [2]").refuse == 5


@pytest.mark.parametrize(("stated", "seconds"), [(1e9, 365 * 86400), (-1, 5), (0.25, 0.25)])
def test_a_stated_refusal_is_bounded_as_mesos_bounds_it(stated, seconds):
    log = MasterLog()
    log.decline(0, "web", log.send(0, "web"), stated)
    assert behavior(log, "web").refuse == seconds


def test_only_the_roles_that_stay_suppressed_are_suppressed():
    log = MasterLog()
    log.call(0, "SUPPRESS", "web", ["a", "b/c"])
    log.call(9, "REVIVE", "web", ["a"])
    dump = dumps.state([dumps.agent()], [dumps.framework(log.ids["web"], roles=["a", "b/c"])])

    assert imported(dump, str(log)).scenario.frameworks[0].suppressed == ["b/c"]


def test_the_worst_framework_comes_first_with_its_concern():
    log = MasterLog()
    log.send(0, "hoarder", 4)
    for time in range(0, 100, 5):
        log.accept(time, "busy", log.send(time, "busy")[0])
        log.decline(time, "idle", log.send(time, "idle", 3))
        log.call(time, "REVIVE", "idle")
    rows = read(log)["frameworks"].values()

    assert [(row["framework"], row["concerns"]) for row in rows] == [
        ("idle", "revives often, never suppresses"),
        ("hoarder", "never answers"),
        ("busy", ""),
    ]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(SNAPSHOT).replace("/", "\\/"),
        "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n" + json.dumps(SNAPSHOT, indent=1),
        json.dumps({
            "type": "GET_METRICS",
            "get_metrics": {"metrics": [{"name": k, "value": v} for k, v in SNAPSHOT.items()]},
        }),
    ],
)  # fmt: skip
def test_metrics_give_rounds_backlog_and_counts(text):
    master = imported(text).report.as_json()["master"]
    worst, web = master["frameworks"]

    assert (master["rounds"], master["round_seconds"]["p50"]) == (412, 2.3)
    assert (master["round_seconds"]["max"], master["backlog_seconds"]["p50"]) == (4.1, 1.5)
    assert (master["metrics"]["queued_calls"], master["metrics"]["filters"]) == (
        3000,
        {"eng/dev": 70},
    )
    assert (worst["framework"], worst["declines"], worst["revive_every_seconds"]) == (
        "my app/v2",
        890,
        10,
    )
    assert web["suppressed"] == "eng/dev"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps(SNAPSHOT | {"master/elected": 0}), "standby"),
        (json.dumps({"slave/cpus_total": 4}), "an agent's metrics"),
        (json.dumps(SNAPSHOT | {"master/uptime_secs": "long"}), "uptime_secs: must be a number"),
        (json.dumps(SNAPSHOT)[:200], "truncated.*/metrics/snapshot"),
    ],
)
def test_metrics_that_cannot_be_used_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        imported(text)


def test_a_stored_scenario_gains_from_each_file_and_loses_nothing():
    log = MasterLog()
    log.ids |= {"web": "f-2", "twin": "f-3"}
    log.decline(0, "web", log.send(0, "web"), 60)
    log.decline(0, "twin", log.send(0, "twin"), 9)
    named = {"f-2": "web", "f-3": "web", "f-4": "absent"}
    frameworks = [dumps.framework(id, name=name, role="eng/dev") for id, name in named.items()]
    dump, text = dumps.state([dumps.agent()], frameworks), str(log).replace("(twin)", "(web)")

    stored = imported(dump).scenario
    stored = imported(SNAPSHOT, base=imported(text, base=stored).scenario).scenario

    assert [(g.name, g.behavior.refuse, g.suppressed) for g in stored.frameworks] == [
        ("web", 60, ["eng/dev"]),
        ("web@3", 9, []),
        ("absent", 5, []),
    ]
    assumed = [path for each in stored.assumptions for path in each.fields]
    assert [p for p in assumed if p.endswith("refuse")] == ["frameworks.absent.behavior.refuse"]
    assert stored.assumptions == imported(SNAPSHOT, base=stored).scenario.assumptions
    assert stored.frameworks == imported(dump, text, SNAPSHOT).scenario.frameworks


def test_a_log_of_another_cluster_changes_nothing_and_says_so():
    dump = dumps.state([dumps.agent()], [dumps.framework()])
    result = imported(dump, str(idle_log(verbose=True)))

    assert result.scenario.assumptions == imported(dump).scenario.assumptions
    assert any("same cluster" in warning for warning in result.report.warnings)
