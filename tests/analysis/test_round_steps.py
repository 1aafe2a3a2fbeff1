import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import allocator
from allocator.analysis.steps import step_through
from allocator.examples import EXAMPLES
from allocator.scenario import from_document
from allocator.simulation import Simulation
from tests.direct import random_scenarios

DRF = allocator.load(next(each.path for each in EXAMPLES if each.slug == "drf-basics"))


def steps_of(scenario, round):
    simulation = Simulation(scenario)
    simulation.run_to(round)
    return step_through(simulation)


def cluster(frameworks, agents=1, size="cpus:4", **fields):
    agent = {"name": "n", "count": agents, "resources": size}
    return from_document({"agents": [agent], "frameworks": frameworks, **fields})


def team(name, *tasks, **fields):
    return {"name": name, "roles": [name], "tasks": list(tasks), **fields}


def cpus(amount, **fields):
    return {"resources": f"cpus:{amount}", **fields}


def test_the_team_with_the_smaller_dominant_share_goes_first_and_its_share_moves():
    offer, answer = steps_of(DRF, 3)[0].steps

    assert offer.decision == "databases is offered 5 cpus and 13 GB mem on machine."
    assert offer.reasons == [
        "databases goes before rendering, since its dominant share is smaller: 22.2% against 33.3%."
    ]
    assert [(s.name, s.before, s.after) for s in offer.shares] == [
        ("databases", 4 / 18, 17 / 18),
        ("rendering", 3 / 9, 3 / 9),
    ]
    assert answer.decision == "databases launches 1 task, and declines whatever is left."
    assert (answer.shares[0].after, answer.shares[0].resource) == (8 / 18, "mem")


def test_a_tie_says_how_it_was_broken():
    assert "its name comes first" in steps_of(DRF, 1)[0].steps[0].reasons[0]
    assert "it has had fewer offers" in steps_of(DRF, 6)[0].steps[0].reasons[0]


def test_a_weight_divides_the_share():
    running = [team("a", cpus(2, running_on="n")), team("b", cpus(1, running_on="n"))]
    offer = steps_of(cluster(running, roles={"a": {"weight": 4}}), 1)[0].steps[0]

    assert offer.reasons[0].endswith("12.5% (50% ÷ weight 4) against 25%.")


NEVER = [[{"attribute": "rack", "test": "exists"}]]


@pytest.mark.parametrize(
    ("first", "fields", "round", "reason"),
    [
        ({"constraints": NEVER}, {}, 1, "a: its constraints rule the agent out."),
        ({}, {}, 2, "a: it has declined this before, and refuses it for 4 s more."),
        ({}, {"roles": {"a": {"limits": "cpus:0"}}}, 1, "a: the limit of its role, a, leaves"),
        ({}, {"roles": {"c": {"guarantees": "cpus:4"}}}, 1, "a: what is free is kept back"),
        ({}, {"size": "cpus(b):4"}, 1, "a: what is free is reserved to other roles"),
        ({}, {"size": "cpus:4;gpus:1"}, 1, "a: the agent has GPUs"),
        ({"min_allocatable": ["cpus:5"]}, {}, 1, "a: what is free is less than the smallest"),
    ],
)
def test_one_who_is_passed_over_is_named_with_the_reason(first, fields, round, reason):
    second = team("b", cpus(1, running_on="n")) if round == 2 else team("b")
    step = steps_of(cluster([team("a", **first), second], **fields), round)[0].steps[0]

    assert step.passed_over[0].startswith(reason)


def test_a_guarantee_is_served_first():
    scenario = cluster([team("a"), team("b")], roles={"b": {"guarantees": "cpus:3"}})
    step = steps_of(scenario, 1)[0].steps[0]

    assert step.reasons[0] == "b is 3 cpus short of its guarantee, and guarantees are served first."


def test_a_direct_round_tells_of_the_head_and_of_who_may_pass_it():
    jobs = [cpus(2, duration=100), cpus(4), cpus(1, duration=500), cpus(1, duration=50)]
    settings = {"mode": "direct", "sorter": "fifo", "blocked": "backfill"}
    start, head, backfill = steps_of(cluster([team("a", *jobs)], allocator=settings), 1)[0].steps

    assert start.decision == "a's job 1 starts on n, with 2 cpus."
    assert head.decision == "a's job 2 cannot start, and becomes the head of the queue."
    assert backfill.passed_over[0].startswith("a's job 3: it fits, but would delay the head")
    assert "its estimate ends before the head can start" in backfill.reasons[-1]
    assert (backfill.shares[0].before, backfill.shares[0].after) == (0.5, 0.75)


def test_an_eviction_names_its_victim():
    scenario = cluster(
        [team("a", cpus(4)), team("b", cpus(2, arrival=5))],
        allocator={"mode": "direct", "unused_guarantees": "reclaim"},
        roles={"b": {"guarantees": "cpus:2"}},
    )
    [step] = steps_of(scenario, 2)[0].steps

    assert (step.kind, step.reasons[-1]) == ("evict", "To make room, it evicts a's job 1.")


@pytest.mark.parametrize("mode", ["offers", "direct"])
def test_a_very_large_round_gives_its_first_steps(mode):
    scenario = cluster([team("a", cpus(4, count=300))], agents=300, allocator={"mode": mode})
    told, offers = steps_of(scenario, 1)

    assert (len(told.steps), told.complete, offers) == (200, False, None)


def assert_steps_follow_the_run(scenario, rounds):
    run = Simulation(scenario)
    for round in sorted({min(round, run.rounds) for round in rounds}):
        run.run_to(round)
        told, offers = steps_of(scenario, round)
        made = run.allocate().offers

        assert offers == made or not told.complete
        assert bool(made) == any(s.kind not in ("nobody", "head", "answer") for s in told.steps)


# Its story is that of a large cluster, for which the literal rules take many seconds.
SMALLER = {
    "slow-master": {
        "agents.node.count": 40,
        "frameworks.service.count": 80,
        "roles.services.limits": "cpus:80;mem:163840",
    }
}


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.slug)
def test_the_steps_make_the_very_offers_that_the_run_makes(example):
    scenario = allocator.edit(allocator.load(example.path), SMALLER.get(example.slug, {}))

    assert_steps_follow_the_run(scenario, [1, 3])


@pytest.mark.parametrize("sorter", ["drf", "fifo", "usage", "hdrf", "random"])
@settings(max_examples=10)
@given(st.integers(0, 2**32), st.integers(2, 30))
def test_the_steps_start_the_very_jobs_that_the_run_starts(sorter, seed, round):
    assert_steps_follow_the_run(random_scenarios.scenario(seed, sorter=sorter), [round])
