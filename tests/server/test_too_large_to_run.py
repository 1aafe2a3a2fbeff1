"""A few lines whose counts multiply to more than a run may hold."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from allocator.scenario import expand, parse_scenario
from allocator.scenario.footprint import too_large_to_run
from explorer.cli import main
from explorer.jobs.queue import submit
from explorer.runs.models import Run
from explorer.scenarios.editing import create

HEAVY = Path(__file__).with_name("heavy")
CAUSES = {
    "events-times-scale.yaml": "100,000,000 events",
    "roles-times-copies.yaml": "5,000,000 subscriptions",
    "tasks-random.yaml": "5,000,000 jobs",
}


@pytest.mark.parametrize(("name", "cause"), CAUSES.items())
def test_the_command_refuses_it_once_and_names_what_is_too_many(name, cause):
    ran = CliRunner().invoke(main, ["run", str(HEAVY / name)])

    assert ran.exit_code == 2
    assert ran.stderr.count(cause) == 1


def test_it_is_stored_opened_edited_and_downloaded_and_only_a_run_is_refused(api, work):
    text = (HEAVY / "tasks-random.yaml").read_text()
    scenario = create(text)
    path = f"/api/v1/scenarios/{scenario.pk}/"

    contents = api.get(f"{path}revisions/1/contents/").json()
    assert contents["arriving"] == 5_000_000
    assert "too large to run" in contents["warnings"][0]["message"]
    assert api.get(f"{path}download/").content.decode() == text
    assert api.post(f"{path}revisions/", {"changes": {"seed": 2}}).status_code == 201
    assert api.post("/api/v1/runs/", {"scenario": scenario.pk}).status_code == 400
    submit(run := Run.of(scenario.latest))
    work()
    assert "too large to run" in api.get(f"/api/v1/jobs/{run.pk}/").json()["error"]

    smaller = {"scenario": scenario.pk, "changes": {"frameworks[0].count": 1}}
    assert api.post("/api/v1/runs/", smaller).status_code == 201


def test_a_busy_cluster_of_fifty_thousand_agents_is_well_within_the_limit():
    scenario = parse_scenario("""
        agents: [{name: n, count: 50000, resources: "cpus:32;mem:65536;disk:9;ports:[1-9999]"}]
        role_trees: [{name: t, levels: [{name: org, count: 100}, {name: team, count: 100}]}]
        frameworks:
          - name: f
            count: 10000
            role_tree: t
            tasks:
              - {count: 100, resources: "cpus:1", duration: {distribution: exponential, mean: 1h}}
        """)

    assert too_large_to_run(scenario) is None


def test_copies_of_a_framework_share_their_constraints():
    first, second = expand(
        parse_scenario("""
        agents: []
        frameworks:
          - {name: f, count: 2, roles: [a, b], constraints: [[{attribute: x, test: exists}]]}
        """)
    ).frameworks

    assert first.constraints is second.constraints
    assert first.constraints["a"] is first.constraints["b"]
