"""The estimate of Mesos's rounds in a run, a remedy, a comparison, a sweep and the API."""

import pytest

import allocator
from allocator.analysis.slow_rounds import find_round_remedies
from allocator.scenario import dump_scenario, parse_scenario
from allocator.simulation import Recording

AT_THEIR_LIMIT = """
duration: 20s
allocator: {agent_order: id}
roles: {services: {limits: "cpus:30;mem:30720"}}
agents: [{name: node, count: 20, resources: "cpus:4;mem:4096"}]
frameworks:
  - name: service
    count: 30
    roles: [services]
    tasks: [{resources: "cpus:1;mem:1024", running_on: node}]
"""
SCENARIO = parse_scenario(AT_THEIR_LIMIT)
SUPPRESS = "frameworks.service.behavior.suppress_when_idle"


def test_a_run_estimates_only_when_asked_and_counts_jumped_rounds():
    asked = allocator.run(allocator.edit(SCENARIO, {"allocator.estimate_cost": True}))

    assert allocator.run(SCENARIO).cluster.mesos_round is None
    assert [(each.first, each.rounds) for each in asked.round_costs] == [(1, 20)]
    by_cause = asked.round_costs.mean_by_cause()
    assert max(by_cause, key=by_cause.get) == "quota"
    assert asked.cluster.mesos_round == pytest.approx(sum(by_cause.values()), abs=1e-9)


def test_with_round_time_mesos_the_next_round_waits_for_the_estimate():
    changes = {"allocator.round_time": "Mesos", "allocator.round_cost_factor": 1000}
    slow = allocator.edit(SCENARIO, changes)

    result = allocator.run(slow, record=True)

    assert result.cluster.mesos_round > 1
    assert Recording.of(result.chunks).time_of(3) == pytest.approx(
        2 + 2 * result.cluster.mesos_round
    )
    assert parse_scenario(dump_scenario(slow)) == slow


def test_suppressing_is_the_first_remedy_and_a_comparison_confirms_it():
    remedy = find_round_remedies(SCENARIO).remedies[0]

    assert remedy.change == "Have 30 frameworks suppress offers while idle"
    assert remedy.after < remedy.before / 10
    after = allocator.edit(SCENARIO, remedy.edits | {"allocator.estimate_cost": True})
    changes = allocator.compare(SCENARIO, after, seeds=2).changes
    [change] = [each for each in changes if each.figure == "mesos_round"]
    assert (change.verdict, change.after) == ("better", pytest.approx(remedy.after, abs=1e-9))


def test_a_sweep_by_the_estimate_asks_for_it():
    found = allocator.sweep(SCENARIO, {SUPPRESS: [False, True]}, figure="mesos_round")

    assert found.verdict.best.changes[SUPPRESS] is True


def test_a_sweep_of_the_interval_warns_that_rounds_take_no_time():
    [warning] = allocator.sweep(SCENARIO, {"allocator.interval": ["1s", "2s"]}).facts.warnings

    assert "Set allocator.round_time to mesos" in warning


@pytest.mark.parametrize(
    ("grow", "frameworks", "tasks"), [("agents", 30, 30), ("tasks", 30, 75), ("frameworks", 75, 75)]
)
def test_frameworks_or_tasks_can_grow_with_the_agents(grow, frameworks, tasks):
    changes = {"scale.cluster": 2.5, "scale.grow": grow, "roles.services.limits": None}
    grown = allocator.edit(SCENARIO, changes)

    result = allocator.run(grown)

    assert (grown.counts()["frameworks"], grown.counts()["tasks"]) == (frameworks, tasks)
    assert len(result.frameworks) == frameworks
    assert len({(row["framework"], row["job"]) for row in result.job_rows()}) == tasks
    assert (result.cluster.launched, result.cluster.pending) == (tasks - 30, 0)


def test_the_api_leads_from_a_run_to_the_cause_and_to_a_quicker_run(api, work):
    def post(route, body=None):
        reply = api.post(f"/api/v1/{route}/", body or {})
        assert reply.status_code in (200, 201), reply.content
        work()
        return reply.json()

    run = post("runs", {"scenario": post("scenarios", {"text": AT_THEIR_LIMIT})["id"]})["id"]
    costs = f"runs/{run}/round-cost"
    assert api.get(f"/api/v1/{costs}/").status_code == 404
    assert post(f"{costs}/jobs")["id"] == post(f"{costs}/jobs")["id"]
    found = api.get(f"/api/v1/{costs}/", {"round": 7}).json()
    assert (found["parts"][0]["label"], found["mismatch"]) == ("roles at their limit", "")
    assert api.get(f"/benchmarks/cases/{found['parts'][0]['case_study']}/").status_code == 200

    post(f"{costs}/jobs", {"remedies": True})
    assert "suppress" in api.get(f"/api/v1/{costs}/remedies/").json()["remedies"][0]["change"]
    quicker = api.get(f"/api/v1/runs/{post(f'{costs}/remedies/0')['run']}/").json()
    assert quicker["summary"]["cluster"]["mesos_round"] < found["mean"] / 10
    assert api.post(f"/api/v1/{costs}/remedies/9/").status_code == 404
