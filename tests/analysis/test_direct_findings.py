import pytest

from allocator.analysis import find_findings
from allocator.analysis.recorded_waits import judge_waits
from allocator.scenario import parse_scenario
from allocator.simulation import Recording, simulate
from tests.analysis.stories import app, nodes, story
from tests.pages.stories import scenario_text


def texts(scenario):
    found = find_findings(Recording.of(simulate(scenario, record=True).chunks))
    return {finding.kind: finding.text for finding in reversed(found)}


def direct(*frameworks, duration="forever", **sections):
    return story(*frameworks, allocator={"mode": "direct"}, duration=duration, **sections)


def jobs(name, *tasks, **fields):
    return {"name": name, "tasks": list(tasks), **fields}


def test_a_job_that_is_evicted_again_is_named():
    found = texts(parse_scenario(scenario_text("lending")))

    assert found["evicted_again"] == (
        "Job 2 of train was evicted 2 times, last for serve, and lost 5.83 min of running."
    )
    assert "missed_guarantee" not in found
    assert "offer" not in " ".join(found.values())


def test_one_eviction_is_no_finding():
    once = scenario_text("lending").replace("arrival: 400s", "arrival: 4000s")

    assert "evicted_again" not in texts(parse_scenario(once))


def test_a_job_that_can_never_start_is_a_problem_however_short_the_run():
    assert texts(direct(app(1, "cpus:5")))["starved"] == "app had 1 job that could never start."


def test_a_wait_is_measured_in_time_and_not_in_rounds():
    hog = jobs("hog", {"count": 2, "resources": "cpus:4", "duration": "5h"})
    late = jobs("late", {"resources": "cpus:2", "arrival": "1h", "duration": "1h"}, roles=["prod"])

    found = texts(direct(hog, late, roles={"prod": {"guarantees": "cpus:2"}}))

    assert found["longest_wait"].endswith("job 1 of late waited longest: 4 h for 2 cpus.")
    assert found["missed_guarantee"].endswith("with tasks waiting, for 4 h after round 2.")


def test_free_pieces_that_no_waiting_job_fits_are_fragmentation():
    filler = jobs("filler", {"count": 2, "resources": "cpus:3"})

    found = texts(
        direct(filler, app(1, "cpus:2", arrival=1), duration="1h", agents=[nodes(2, "cpus:4")])
    )

    assert found["fragmented"].startswith("On average, 25% of the cpus lay free in pieces")
    assert found["starved"].endswith("Job 1, of 2 cpus, had waited 60 min.")


@pytest.mark.parametrize(
    ("simulated", "says"),
    [
        ((900, 0, 5000), "fair idea of real waits"),
        ((400, 30, 4000), "shorter than the recorded ones: the mean is 6.67 min against 16.7 min."),
        ((3000, 30, 1000), "unlike the recorded ones"),
    ],
)
def test_waits_are_trusted_within_a_factor_of_two_or_a_minute(simulated, says):
    ours, real = (
        dict(zip(("mean", "median", "p95"), each, strict=True))
        for each in (simulated, (1000, 30, 4000))
    )

    assert says in judge_waits({"jobs": 9, "recorded": real, "simulated": ours})


def test_a_guarantee_that_is_missed_in_a_run_of_one_round_is_found():
    scenario = direct(
        app(1, "cpus:5", roles=["prod"]), duration="1h", roles={"prod": {"guarantees": "cpus:5"}}
    )

    assert texts(scenario)["missed_guarantee"].endswith("for the whole run (60 min).")


def test_further_breaches_of_a_role_that_is_named_are_counted():
    hog = jobs("hog", {"count": 5, "resources": "cpus:4", "every": "1h", "duration": "30m"})
    late = {"count": 5, "resources": "cpus:1", "arrival": "10m", "every": "1h", "duration": "1m"}
    scenario = direct(
        hog,
        jobs("late", late, roles=["prod"]),
        roles={"prod": {"guarantees": "cpus:1"}},
        agents=[nodes(1)],
    )

    found = find_findings(Recording.of(simulate(scenario, record=True).chunks))

    missed = [each.text for each in found if each.kind == "missed_guarantee"]
    assert missed[3:] == ["That happened at least 2 more times to prod."]
