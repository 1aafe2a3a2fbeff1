import json

from hypothesis import example, given, settings
from hypothesis import strategies as st

from allocator.engine import replay
from allocator.resources import dump_resources
from allocator.simulation import Recording, Simulation, simulate
from tests.simulation import random_scenarios
from tests.simulation.naive import NaiveRun

SEEDS = st.integers(0, 2**32)
CORE = SEEDS.map(random_scenarios.core)
RICH = SEEDS.map(random_scenarios.rich) | SEEDS.map(random_scenarios.live)


def everything_in(result):
    recording = Recording.of(result.chunks)
    rounds = [
        (
            recording.roles_at(round),
            recording.frameworks_at(round),
            recording.cluster_at(round)._replace(seconds=0, stages={}),
        )
        for round in range(1, result.rounds + 1)
    ]
    periods = [recording.guarantee_periods(role) for role in recording.roles]
    return result, result.digests, rounds, recording.episodes(), periods


@given(CORE)
def test_a_run_is_the_seven_steps_taken_task_by_task(scenario):
    result, naive = simulate(scenario), NaiveRun(scenario)

    assert result.digests == naive.digests
    for name, outcome in result.frameworks.items():
        assert outcome.launched == naive.launched[name]
        assert outcome.pending == len(naive.pending[name])


@given(CORE | RICH)
def test_jumping_equals_ticking(scenario):
    jumping = Simulation(scenario, record=True).finish()
    ticking = Simulation(scenario, record=True, jump=False).finish()

    assert everything_in(jumping) == everything_in(ticking)


@settings(max_examples=10)
@given(RICH)
def test_both_engines_give_the_same_run(scenario):
    assert simulate(scenario, engine="literal").summary() == simulate(scenario).summary()


@settings(max_examples=10)
@given(RICH)
def test_replaying_the_trace_gives_the_offers_of_every_round(scenario):
    lines, offers = [], []
    simulate(scenario, trace=lambda call: lines.append(json.dumps(call)))
    simulation = Simulation(scenario)
    for round in range(1, simulation.rounds + 1):
        simulation.run_to(round)
        made = simulation.allocate().offers
        offers.append([(*offer[:3], dump_resources(offer.resources)) for offer in made])

    replayed = [[tuple(offer.values()) for offer in each["offers"]] for each in replay(lines)]

    assert replayed == offers


@settings(max_examples=10)
@given(RICH)
@example(random_scenarios.live(51))
def test_the_recording_says_what_the_allocator_said_after_each_round(scenario):
    recording = Recording.of(simulate(scenario, record=True).chunks)
    simulation = Simulation(scenario)
    allocator = simulation.allocator
    for round in range(1, simulation.rounds + 1):
        simulation.run_to(round)
        simulation.finish_round()
        roles = recording.roles_at(round)
        nested = {path: state._replace(rank=None) for path, state in roles.items() if "/" in path}
        assert recording.some_roles_at(round, nested.__contains__) == nested
        for path, state in roles.items():
            status = allocator.role_status(path)._asdict()
            assert status == {name: getattr(state, name) for name in status}
        if recording.sorter != "random":
            ranked = sorted((state.rank, path) for path, state in roles.items() if state.rank)
            assert [path for _, path in ranked] == allocator.role_order()
        for state in recording.frameworks_at(round):
            scheduler = simulation.schedulers[state.framework]
            assert state.pending == scheduler.workloads[state.role].pending
            if scheduler.present:
                status = allocator.framework_status(state.framework, state.role)
                assert (state.allocated, state.offered) == (status.allocated, status.offered)
                assert (state.status == "active") == status.eligible
        cluster = recording.cluster_at(round)
        assert (cluster.headroom, cluster.required) == allocator.headroom()
        assert cluster.pending == sum(each.pending for each in simulation.schedulers.values())
