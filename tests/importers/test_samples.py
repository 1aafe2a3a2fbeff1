"""Real files, against the figures that were recorded for them."""

import json
from itertools import permutations

import pytest

from allocator.errors import InputError
from allocator.importers import import_files
from allocator.scenario import parse_scenario, value_at
from allocator.simulation import simulate

CLUSTERS = [
    "docs-v1-get-state.json",
    "slaves-0.27.1-capgemini.json",
    "state-0.19.1-mesos-dns.json",
    "state-0.22.0-dcos-ui-large.json",
    "state-0.26.0-empty.json",
    "state-0.27.1-reservations.json",
    "state-1.0.0-dcos.json",
    "state-1.9.1-bun-inactive-agents.json",
    "summary-cassandra.json",
    "v1-subscribe-volumes.ndjson",
]
WITH_TASKS = [name for name in CLUSTERS if not name.startswith(("slaves-", "summary-"))]


@pytest.fixture
def sample(shared):
    """Imports the named samples, and gives the result and the first one's facts."""
    facts = json.loads((shared / "samples/facts.json").read_text())

    def read(*names):
        files = [(name, (shared / "samples" / name).read_bytes()) for name in names]
        return import_files(files), facts[names[0]]["facts"]

    return read


@pytest.mark.parametrize("name", CLUSTERS)
def test_a_dump_gives_its_figures_and_runs(sample, name):
    (scenario, text, report), facts = sample(f"mesos-state/{name}")
    figures = report.as_json()
    kinds = [kind for agent in scenario.agents for kind, _ in agent.resources.items()]
    offered = facts.get("offered_by_frameworks", {})

    assert (figures["agents"], figures["frameworks"]) == (
        facts["agents"],
        facts.get("frameworks", 0),
    )
    assert figures["inactive_agents"] == facts.get("agents_active_flag", {}).get("False", 0)
    assert figures["total"] == facts["total"]
    assert figures["allocated"] == (facts["used_by_agents"] or facts["used_by_frameworks"])
    assert {name: figures["offered"][name] for name in offered} == offered
    assert sorted({kind.role for kind in kinds} - {None}) == facts.get("reservation_roles", [])
    assert sum(bool(kind.volume) for kind in kinds) == facts.get("persistent_volumes", 0)
    assert parse_scenario(text) == scenario
    for assumption in scenario.assumptions:
        assert all(value_at(scenario, path) is not None for path in assumption.fields)
    assert simulate(scenario).rounds == 60


@pytest.mark.parametrize("name", WITH_TASKS)
def test_frameworks_keep_their_roles_and_running_tasks(sample, name):
    result, facts = sample(f"mesos-state/{name}")
    roles = {role for framework in result.scenario.frameworks for role in framework.roles}

    assert sorted(roles) == facts["framework_roles"]
    if "0.19" not in name:  # whose frameworks report less than their tasks add up to
        assert result.report.figures["tasks"] == facts["task_states"].get("TASK_RUNNING", 0)


@pytest.mark.parametrize(
    "name",
    [
        "docs-roles-1.9",
        "docs-v1-get-quota",
        "docs-v1-get-roles",
        "docs-v1-get-weights",
        "docs-weights",
        "roles-quota-dcos-ui",
    ],
)
def test_a_roles_file_gives_its_weights_and_quota(sample, name):
    result, facts = sample(f"mesos-state/{name}.json")
    expected = facts.get("roles", {})
    expected |= {role: {"weight": weight} for role, weight in facts.get("weights", {}).items()}
    expected |= {role: {"limit": limit} for role, limit in facts.get("limits", {}).items()}

    assert result.report.figures["roles"] == {
        role: {
            "weight": each.get("weight", 1),
            "guarantees": {name: n for name, n in each.get("guarantee", {}).items() if n},
            "limits": each.get("limit", {}),
        }
        for role, each in expected.items()
    }


def test_the_order_of_a_clusters_files_does_not_matter(sample):
    names = ["state-1.0.0-dcos.json", "docs-v1-get-quota.json", "docs-weights.json"]
    scenarios = [
        sample(*(f"mesos-state/{n}" for n in order))[0].scenario for order in permutations(names)
    ]

    assert all(each.roles == scenarios[0].roles for each in scenarios)
    assert all(each.frameworks == scenarios[0].frameworks for each in scenarios)


def test_an_agents_state_is_named(sample):
    with pytest.raises(InputError, match=r"state of one agent.*leading master"):
        sample("mesos-state/agent-state-not-master.json")


def test_the_alibaba_trace_keeps_every_pod_and_node(sample):
    names = ("openb_pod_list_default.csv", "openb_node_list_all_node.csv")
    (scenario, _, report), facts = sample(*(f"traces/{name}" for name in names))
    tasks = [each.resources.quantities for f in scenario.frameworks for each in f.tasks]

    assert report.figures["agents"] == 1523
    assert report.figures["total"] == {"cpus": 125514, "mem": 612028416, "disk": 0, "gpus": 6212}
    assert {f.roles[0]: len(f.tasks) for f in scenario.frameworks} == facts["qos"]
    assert sum(each["cpus"] for each in tasks) == facts["sum_cpu_milli"]
    assert sum(each.get("mem", 0) for each in tasks) == facts["sum_memory_mib"] * 1000
    assert sum(each.get("gpus", 0) for each in tasks) / 1000 == facts["sum_fractional_gpus"]
    assert [w.split(":")[0] for w in report.warnings] == ["Nothing contends"]


def test_the_swf_log_keeps_every_job_and_processor(sample):
    result, facts = sample("traces/hpc2n-excerpt.swf")
    figures = result.report.figures

    assert (figures["jobs"], figures["frameworks"]) == (facts["jobs"], facts["users"])
    assert (figures["tasks"], figures["total"]["cpus"]) == (facts["sum_allocated_procs"], 240)
