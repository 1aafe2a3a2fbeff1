"""Each cause of waiting: how it is told, who is blamed, and the remedy that comes first."""

import pytest

from allocator.analysis import explain
from allocator.analysis.causes import DESCRIPTIONS
from allocator.analysis.judge import Cause
from allocator.errors import InputError
from tests.analysis.stories import TASK, app, app_that_fills_node_1, hog, nodes, story

IDLE = {"name": "idle", "count": 6}
RACK_B = [[{"attribute": "rack", "test": "equals", "value": "b"}]]


def told(scenario, round=None):
    """The agents by cause, the foremost culprit, and the best remedy with its launches."""
    found = explain(scenario, "app", round)
    assert found.cause == next(iter(found.agents))
    best = found.remedies[0]
    return found.agents, found.culprits[0].text, (best.change, best.launched)


def test_a_task_larger_than_every_agent_never_fits():
    assert told(story(app(resources="cpus:6;mem:512"))) == (
        {"never_fits": 2},
        "Even empty, node-1 lacks 2 cpus, and it comes nearest of the 2 that are too small.",
        ("Add 2 agents with 6 cpus and 4 GB mem", 2),
    )


def test_full_agents_are_blamed_on_the_tasks_that_fill_them():
    assert told(story(app(), hog())) == (
        {"agent_full": 2},
        "Tasks of hog hold 8 cpus on these 2 agents.",
        ("Add 1 agent with 4 cpus and 4 GB mem", 2),
    )


def test_deactivated_agents_are_unavailable():
    scenario = story(app(arrival=5), events=[{"at": 2, "deactivate_agent": "node"}])

    assert told(scenario) == (
        {"agent_unavailable": 2},
        "Nobody is offered the deactivated node-1 and node-2, with 8 cpus and 8 GB mem free.",
        ("Reactivate node-1", 2),
    )


def test_constraints_rule_out_agents_that_have_room():
    assert told(story(app(constraints=RACK_B), agents=[nodes(attributes="rack:a")])) == (
        {"constraints": 2},
        "The constraints of app rule out node-1 and node-2, with 8 cpus and 8 GB mem free.",
        ("Drop the constraints of app", 2),
    )


def test_a_gpu_agent_is_withheld_without_the_capability():
    assert told(story(app(), agents=[nodes(1, "cpus:4;mem:4096;gpus:1")])) == (
        {"gpu_agent": 1},
        "Without GPU_RESOURCES, app is never offered node, with 4 cpus and 4 GB mem free.",
        ("Give app the GPU_RESOURCES capability", 2),
    )


def test_a_remote_agent_is_withheld_without_the_capability():
    assert told(story(app(), agents=[nodes(1, region="far")], allocator={"region": "near"})) == (
        {"remote_region": 1},
        "Without REGION_AWARE, app is never offered node, with 4 cpus and 4 GB mem free.",
        ("Give app the REGION_AWARE capability", 2),
    )


def test_another_role_s_reservations_leave_too_little():
    assert told(story(app(), agents=[nodes(2, "cpus:0.5;cpus(db):3;mem:4096")])) == (
        {"reserved": 2},
        "Reservations for db leave 6 cpus unused.",
        ("Unreserve 1.5 cpus of db on node-1", 2),
    )


def test_resources_stripped_from_an_offer_count_as_reserved():
    spare = nodes(1, ["mem:4096", {"amounts": "cpus:4", "revocable": True}])

    assert told(story(app(), agents=[spare])) == (
        {"reserved": 1},
        "Without REVOCABLE_RESOURCES, app cannot see 4 cpus.",
        ("Give app the REVOCABLE_RESOURCES capability", 2),
    )


def test_a_framework_that_never_revives_stays_suppressed():
    behavior = {"suppress_when_idle": True, "revive_on_demand": False}

    assert told(story(app(arrival=5, behavior=behavior))) == (
        {"suppressed": 2},
        "app suppressed its offers when idle, and does not revive when tasks arrive; "
        "2 agents could take the task.",
        ("Have app revive when tasks arrive", 2),
    )


def test_an_inactive_framework_counts_as_suppressed():
    assert told(story(app(arrival=5), events=[{"at": 1, "deactivate_framework": "app"}])) == (
        {"suppressed": 2},
        "app is inactive; 2 agents could take the task.",
        ("Keep app connected and active", 2),
    )


def test_a_hoarder_holds_the_cluster_in_offers():
    hoarder = {"name": "hoarder", "behavior": {"hold_offers": "forever"}}

    assert told(story(app(joins=1), hoarder)) == (
        {"held_in_offers": 2},
        "Unanswered offers to hoarder hold 8 cpus and 8 GB mem, the oldest for 19 s.",
        ("Set the master's offer timeout to 6 s", 2),
    )


def test_a_role_at_its_limit_is_offered_no_more():
    assert told(story(app(5, roles=["eng"]), roles={"eng": {"limits": "cpus:3;mem:9000"}})) == (
        {"quota_limit": 2},
        "eng's limit is 3 cpus, and it is already charged 3 cpus.",
        ("Raise eng's limit to 5 cpus and 9,000 MB mem", 5),
    )


def test_an_unused_guarantee_keeps_back_headroom():
    assert told(story(app(4), roles={"prod": {"guarantees": "cpus:7"}})) == (
        {"headroom": 2},
        "prod's unused guarantee keeps back 7 cpus.",
        ("Lower prod's guarantee to 4 cpus", 4),
    )


def test_an_offer_below_the_minimum_is_not_made():
    assert told(story(app(), allocator={"min_allocatable": ["cpus:6"]})) == (
        {"below_minimum": 2},
        "The master's min_allocatable is 6 cpus, and the offer on node-1 would be "
        "4 cpus and 4 GB mem.",
        ("Lower the master's min_allocatable to allow offers as small as 1 cpu and 512 MB mem", 2),
    )


def test_a_framework_s_own_refusal_filters_the_agents():
    assert told(story(app(arrival=5, behavior={"refuse": 60, "revive_on_demand": False}))) == (
        {"filtered": 2},
        "app declined node-1 and node-2, and its refusal holds for another 41 s.",
        ("Have app revive when tasks arrive", 2),
    )


def test_idle_frameworks_outrank_a_busy_one():
    assert told(story(app_that_fills_node_1(), IDLE)) == (
        {"outranked": 1, "agent_full": 1},
        "These 6 idle frameworks are ahead of it, and refuse for only 5 s: "
        "idle-1, idle-2, idle-3 and 3 more.",
        ("Have all 6 idle frameworks suppress offers when idle", 2),
    )


def test_a_round_that_offers_enough_needs_no_remedy():
    found = explain(story(app()), "app", 1)

    assert (found.cause, found.agents, found.remedies) == ("offered", {"offered": 2}, ())
    assert (
        found.sentence == "This round offers app enough on 2 agents. It launches 2 of its 2 tasks."
    )


def test_with_nothing_pending_there_is_no_cause():
    found = explain(story(app()), "app").as_json()

    assert (found["cause"], found["agents"], found["remedies"]) == (None, {}, [])
    assert found["idle"] == {"cpus": {"no_demand": 6}, "mem": {"no_demand": 7168}}


def test_an_agent_gets_the_first_cause_and_the_headline_is_the_last():
    agents = [
        nodes(1, "cpus:0.5;mem:4096;gpus:1", name="tiny-gpu"),
        nodes(1, "cpus(db):4;mem:4096;gpus:1", name="reserved-gpu"),
        nodes(1, "cpus(db):4;mem:4096", name="reserved"),
        nodes(1, name="plain"),
    ]
    found = explain(story(app(active=False), agents=agents), "app", remedies=False)

    assert [(verdict.agent, verdict.cause) for verdict in found.verdicts] == [
        ("plain", "suppressed"),
        ("reserved", "reserved"),
        ("reserved-gpu", "gpu_agent"),
        ("tiny-gpu", "never_fits"),
    ]


def test_a_framework_is_not_outranked_by_using_up_its_own_limit():
    found = explain(story(app(8, roles=["eng"]), roles={"eng": {"limits": "cpus:4"}}), "app", 1)

    assert found.agents == {"offered": 1, "quota_limit": 1}


def test_its_own_guarantee_takes_a_role_past_the_headroom_test():
    roles = {"eng": {"guarantees": TASK}, "prod": {"guarantees": "cpus:8;mem:8192"}}

    assert explain(story(app(1, roles=["eng"]), roles=roles), "app", 1).cause == "offered"


def test_an_ancestor_s_limit_is_named_under_hierarchical_quota():
    scenario = story(
        app(4, roles=["eng/ml"]),
        roles={"eng": {"limits": "cpus:4"}, "eng/web": {"guarantees": "cpus:3"}},
        allocator={"quota_model": "hierarchical"},
    )

    assert told(scenario)[1:] == (
        "eng's limit is 4 cpus, and it is already charged 1 cpu, of which eng/ml has 1 cpu; "
        "3 cpus more is promised to its subroles.",
        ("Raise eng's limit to 7 cpus", 4),
    )


def test_a_limit_that_idle_reservations_use_up_names_them():
    agents = [nodes(1), nodes(1, "cpus(eng):2", name="db")]
    scenario = story(app(roles=["eng"]), agents=agents, roles={"eng": {"limits": "cpus:2"}})

    assert told(scenario)[1].endswith("(counting its reservations of 2 cpus, used or not).")


def test_wrong_names_and_rounds_are_errors_with_advice():
    with pytest.raises(InputError, match='Did you mean "app"'):
        explain(story(app()), "apps")
    with pytest.raises(InputError, match="no round 21"):
        explain(story(app()), "app", 21)


def test_every_cause_is_described_in_a_colour_of_its_own():
    assert len({DESCRIPTIONS["offers"][cause].colour for cause in Cause}) == len(Cause)
