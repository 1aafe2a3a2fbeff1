from pathlib import Path

import pytest

from allocator.analysis import compare, explain
from allocator.scenario import load_scenario
from tests.analysis.stories import app, app_that_fills_node_1, nodes, story

CASES = Path(__file__).parent / "cases"


def remedies(scenario, round=None):
    return {remedy.change: remedy for remedy in explain(scenario, "app", round).remedies}


def test_both_the_least_that_helps_and_the_least_that_is_enough_are_given():
    found = remedies(story(app(6, roles=["eng"]), roles={"eng": {"limits": "cpus:2"}}))

    assert {change: remedy.launched for change, remedy in found.items()} == {
        "Raise eng's limit to 6 cpus": 6,
        "Raise eng's limit to 3 cpus": 3,
    }


def test_rivals_need_refuse_only_until_all_have_had_a_turn():
    assert "Have all 8 idle frameworks refuse for 9 s" in remedies(
        story(app_that_fills_node_1(), {"name": "idle", "count": 8})
    )


def test_a_remedy_says_who_loses():
    scenario = story(app(8, roles=["a"]), app(8, name="other", roles=["b"]), agents=[nodes(2)])

    remedy = remedies(scenario)["Guarantee a 5 cpus and 2.5 GB mem"]

    assert (remedy.launched, remedy.losers) == (8, ("other",))
    assert remedy.cost.startswith("other launches 4 fewer tasks.")


def test_a_quota_that_an_event_set_is_changed_in_that_event():
    events = [{"at": 1, "set_quota": {"role": "eng", "limits": "cpus:0"}}]

    remedy = remedies(story(app(arrival=5, roles=["eng"]), events=events))[
        "Raise eng's limit to 2 cpus"
    ]

    assert remedy.edits == {"events[0].set_quota.limits": "cpus:2"}


def test_guarantees_that_overcommit_the_cluster_are_lowered_together():
    roles = {"a": {"guarantees": "cpus:8"}, "b": {"guarantees": "cpus:8"}}

    assert "Lower a's guarantee to nothing and b's guarantee to 6 cpus" in remedies(
        story(app(), roles=roles)
    )


def test_a_guarantee_that_overcommits_the_cluster_says_so():
    found = remedies(story(app(roles=["eng"]), roles={"prod": {"guarantees": "cpus:8"}}))

    assert "so the master refuses" in found["Guarantee eng 2 cpus and 1 GB mem"].cost
    assert next(iter(found)).startswith("Lower prod's guarantee")


def test_before_mesos_1_9_a_limit_is_raised_with_its_guarantee():
    roles = {"eng": {"guarantees": "cpus:2", "limits": "cpus:2"}}
    scenario = story(app(6, roles=["eng"]), roles=roles, source={"mesos_version": "1.4.1"})

    assert remedies(scenario)["Raise eng's limit to 6 cpus"].edits == {
        "roles.eng.guarantees": "cpus:6",
        "roles.eng.limits": "cpus:6",
    }


def test_a_cause_behind_another_gets_one_remedy_for_both():
    scenario = story(app(1, "cpus:1;gpus:1"))

    assert list(remedies(scenario)) == [
        "Add 1 agent with 4 cpus, 1 gpu and 4 GB mem; and give app the GPU_RESOURCES capability"
    ]


def test_three_causes_in_a_row_are_remedied_together():
    scenario = story(
        app(roles=["eng"], active=False),
        roles={"eng": {"limits": "cpus:0"}},
        allocator={"min_allocatable": ["cpus:6"]},
    )

    (remedy,) = remedies(scenario).values()

    assert (remedy.launched, remedy.change.count("; and ")) == (2, 2)


def test_in_the_middle_of_a_run_launching_sooner_is_help():
    scenario = story(app(arrival=2, behavior={"refuse": 10, "revive_on_demand": False}))

    found = explain(scenario, "app", 5)

    assert (found.launched, found.left_waiting) == (2, 2)
    assert (found.remedies[0].launched, found.remedies[0].left_waiting) == (2, 0)


def test_when_nothing_helps_what_was_tried_is_listed():
    # Only the owner of the volume could give up the disk, and no new agent can have that name.
    volume = {"amounts": "disk:10", "reservations": [{"role": "db"}], "volume": "data"}
    pinned = [[{"attribute": "@hostname", "test": "equals", "value": "node"}]]
    scenario = story(app(1, "disk:10", constraints=pinned), agents=[nodes(1, [volume])])

    found = explain(scenario, "app")

    assert (found.cause, found.remedies) == ("reserved", ())
    assert found.tried == ("Add 2 agents with 10 MB disk",)


def test_a_cluster_without_agents_needs_some():
    found = explain(story(app(), agents=[]), "app")

    assert found.sentence.endswith("because the cluster has no agents.")
    assert found.remedies[0].change == "Add 2 agents with 1 cpu and 512 MB mem"


@pytest.mark.parametrize(("refuse", "cause"), [(5, "filtered"), (0, "offered")])
def test_a_framework_that_stays_off_agents_for_maintenance_has_three_ways_out(refuse, cause):
    leaving = app(4, behavior={"inverse_offers": "accept", "refuse": refuse})

    found = explain(story(leaving, agents=[nodes(maintenance=100)]), "app")

    assert found.cause == cause
    assert found.sentence.endswith("so maintenance keeps it off node-1 and node-2.")
    assert [(remedy.change, remedy.launched) for remedy in found.remedies] == [
        ("Put off the maintenance of node-1", 4),
        ("Have app decline inverse offers", 4),
        ("Add 1 agent with 4 cpus and 4 GB mem", 4),
    ]


def test_maintenance_that_an_event_announced_is_put_off_then():
    events = [{"at": 3, "set_maintenance": {"agent": "node", "start": 100}}]
    scenario = story(app(4, behavior={"inverse_offers": "accept"}), events=events)

    fixed = remedies(scenario)["Put off the maintenance of node-1"].apply(scenario)

    assert (fixed.events[1].at, fixed.events[1].set_maintenance.start) == (3, None)


def test_a_partial_fix_that_needs_no_hardware_comes_before_more_agents():
    scenario = story(app(8), agents=[nodes(1), nodes(1, "cpus:2;mem:4096", "off", active=False)])

    assert [(change, remedy.launched) for change, remedy in remedies(scenario).items()] == [
        ("Reactivate off", 6),
        ("Add 1 agent with 4 cpus and 4 GB mem", 8),
    ]


def test_two_changes_that_need_no_hardware_are_found_though_more_agents_would_do():
    scenario = story(app(), agents=[nodes(1, "cpus:4;mem:4096;gpus:1", active=False)])

    assert list(remedies(scenario)) == [
        "Reactivate node; and give app the GPU_RESOURCES capability",
        "Add 1 agent with 4 cpus and 4 GB mem",
    ]


def test_a_combined_remedy_names_every_agent_that_it_changes():
    scenario = story(app(1), agents=[nodes(2, "cpus(db):4;mem:4096", active=False)])

    remedy = explain(scenario, "app").remedies[0]

    activated = [event.activate_agent for event in remedy.apply(scenario).events]
    assert activated == ["node-1", "node-2", None]
    assert remedy.change == "Reactivate node-1 and node-2; and unreserve 1 cpu of db on node-1"


def test_a_framework_can_join_the_role_that_everything_is_reserved_for():
    found = explain(load_scenario(CASES / "join-the-role.yaml"), "launcher")

    assert {one.change: one.launched for one in found.remedies}["Give launcher the role fast"] == 2


def test_tasks_that_already_run_stay_in_their_role_when_the_waiting_ones_move():
    reserved = nodes(1, "cpus(db):4;mem(db):4096", "kept")
    scenario = story(app_that_fills_node_1(), agents=[nodes(1, name="node-1"), reserved])

    moved = remedies(scenario)["Give app the role db"].apply(scenario)

    assert [tasks.role for tasks in moved.frameworks[0].tasks] == ["db", None]


def test_a_missing_port_is_added_to_the_agents_before_any_agent_is():
    agents = [nodes(2, "cpus:4;mem:4096;ports:[31000-32000]")]

    first, *_ = remedies(story(app(2, "cpus:1;ports:[80-80]"), agents=agents)).values()

    assert (first.change, first.launched) == ("Add ports:[80-80] to both node agents", 2)


def test_resources_that_would_do_in_sum_are_not_called_full():
    found = explain(load_scenario(CASES / "frag.yaml"), "train", remedies=False).as_json()

    assert (
        "because enough is free for 64 cpus, 8 gpus and 256 GB mem, but on no" in found["sentence"]
    )
    assert "25 gpus and 1.45 TB mem free between them" in found["sentence"]
    assert found["idle_sentence"].endswith("(enough for a waiting task, but on no one agent).")


def test_before_mesos_1_9_a_raise_that_the_cluster_cannot_cover_is_taken_from_an_unused_quota():
    quotas = {"eng": "cpus:2", "idle": "cpus:6"}
    roles = {role: {"guarantees": quota, "limits": quota} for role, quota in quotas.items()}
    scenario = story(app(5, roles=["eng"]), roles=roles, source={"mesos_version": "1.7.2"})

    first = explain(scenario, "app").remedies[0]

    assert first.change == "Raise eng's limit to 5 cpus; and lower idle's guarantee to 3 cpus"
    assert compare(scenario, first.apply(scenario), seeds=2).requests
