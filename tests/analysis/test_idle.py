"""What keeps the capacity idle that no task holds."""

from allocator.analysis import explain
from tests.analysis.stories import app, nodes, story


def test_idle_capacity_is_split_by_what_keeps_it_idle():
    agents = [nodes(2, "cpus:4;cpus(db):1;mem:4096;disk:100")]
    scenario = story(app(8), agents=agents, roles={"prod": {"guarantees": "cpus:6"}})

    idle = explain(scenario, "app", remedies=False).as_json()["idle"]

    assert idle["cpus"] == {"headroom": 6, "reserved": 2}
    assert idle["disk"] == {"no_demand": 200}


def test_idle_capacity_counts_other_frameworks_demand():
    scenario = story(app(0), app(1, name="asleep", active=False))

    assert explain(scenario, "app").as_json()["idle"]["cpus"] == {"suppressed": 8}
