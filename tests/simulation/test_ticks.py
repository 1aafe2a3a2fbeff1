from copy import deepcopy
from pathlib import Path

import pytest

from allocator.errors import InputError
from allocator.examples import EXAMPLES
from allocator.scenario import load_scenario, parse_scenario
from allocator.simulation import Simulation, simulate
from tests.simulation.story import Story

CASES = Path(__file__).with_name("cases")


def one_agent(framework, duration=20, resources="cpus:2;mem:1024", more="", **allocator):
    lines = [
        f"duration: {duration}",
        f'agents: [{{name: node, resources: "{resources}"}}]',
        f"frameworks: [{{name: app, {framework}}}]",
        more,
    ]
    return Story("\n".join(lines), **allocator)


def test_decimal_times_fall_on_their_round():
    story = one_agent(
        "behavior: {suppress_when_idle: true}, tasks: [{resources: 'cpus:1', arrival: 300ms}]",
        duration=0.7,
        interval=0.1,
    )

    assert (story.result.rounds, story.launches()) == (7, {4: 1})


def test_a_finished_task_frees_its_place_for_the_same_round():
    story = one_agent("tasks: [{count: 3, resources: 'cpus:2;mem:1024', duration: 2.5s}]")

    assert story.launches() == {1: 1, 4: 1, 7: 1}


def test_a_task_that_does_not_fit_does_not_hold_up_a_younger_one():
    story = one_agent("tasks: [{resources: 'cpus:3'}, {resources: 'cpus:1'}]")

    assert story.placed(1, "app") == [("node", "cpus:1")]
    assert story.after(1).schedulers["app"].oldest().demand.quantities == {"cpus": 3000}


def test_offers_are_answered_in_byte_order_of_agents():
    story = Story("""
        duration: 1
        agents: [{name: node, count: 10, resources: "cpus:1"}]
        frameworks: [{name: app, tasks: [{count: 3, resources: "cpus:1"}]}]
    """)

    assert [agent for agent, _ in story.placed(1, "app")] == ["node-1", "node-10", "node-2"]


def test_reserved_resources_are_taken_before_unreserved_ones():
    story = one_agent(
        "roles: [eng/ml], tasks: [{resources: 'cpus:2.5;ports:[80-81]'}]",
        resources="cpus:4;cpus(eng):2;ports:[81-90];ports(eng):[80-80]",
    )

    assert story.placed(1, "app") == [
        ("node", "cpus(eng):2;cpus:0.5;ports(eng):[80-80];ports:[81-81]")
    ]


def test_only_one_task_on_an_agent_gets_a_fixed_port():
    story = one_agent(
        "tasks: [{count: 2, resources: 'cpus:1;ports:[80-80]'}]", resources="cpus:4;ports:[80-90]"
    )

    assert story.launches() == {1: 1}


def test_a_capped_framework_refuses_the_rest_until_its_filter_ends():
    story = one_agent(
        "behavior: {max_tasks_per_offer: 1}, tasks: [{count: 2, resources: 'cpus:1'}]"
    )

    assert story.launches() == {1: 1, 6: 1}


def test_an_offer_is_answered_once_it_has_been_held():
    story = one_agent("behavior: {hold_offers: 3s}, tasks: [{resources: 'cpus:1', arrival: 2s}]")

    assert story.launches() == {4: 1}


def test_an_offer_that_times_out_comes_back_at_once_and_is_never_answered():
    story = one_agent(
        "behavior: {hold_offers: 4s}, tasks: [{resources: 'cpus:1'}]", duration=10, offer_timeout=4
    )

    assert (story.offer_rounds(), story.launches()) == ([1, 5, 9], {})


def test_reviving_now_and_then_drops_a_long_refusal():
    story = one_agent("joins: 2s, behavior: {refuse: 1h, revive_every: 7s}")

    assert story.offer_rounds() == [3, 10, 17]


def test_an_idle_framework_that_revives_suppresses_again_before_the_round():
    story = one_agent("behavior: {suppress_when_idle: true, revive_every: 2s}")

    assert story.offer_rounds() == []


def test_tasks_wait_for_their_framework_to_join():
    story = one_agent("joins: 5s, tasks: [{resources: 'cpus:1'}]")

    assert story.launches() == {6: 1}
    assert story.result.frameworks["app"].median_wait == 0


def test_tasks_on_a_removed_agent_arrive_anew_and_run_in_full():
    story = Story("""
        duration: 30
        agents: [{name: node, count: 2, resources: "cpus:2"}]
        frameworks:
          - name: app
            behavior: {suppress_when_idle: true}
            tasks: [{count: 2, resources: "cpus:1", duration: 10s, running_on: [node-1]}]
        events: [{at: 4s, remove_agent: node-1}]
    """)

    assert story.placed(5, "app") == [("node-2", "cpus:2")]
    assert (story.result.cluster.launched, story.result.cluster.makespan) == (2, 14)


def test_an_offer_on_a_removed_agent_is_not_answered():
    story = one_agent(
        "behavior: {hold_offers: 5s}, tasks: [{resources: 'cpus:1'}]",
        more="events: [{at: 2s, remove_agent: node}]",
    )

    assert story.result.frameworks["app"].pending == 1
    assert story.after(3).schedulers["app"].held == []


def test_tasks_running_at_the_start_count_as_one_grant_on_each_agent():
    story = one_agent(
        "tasks: [{resources: 'cpus:1', running_on: node}, {resources: 'mem:1', running_on: node}]"
    )
    simulation = Simulation(story.scenario)
    simulation.run_to(1)

    assert simulation.allocator.framework_status("app", "*").grants == 1
    assert story.result.frameworks["app"].launched == 0


def test_a_quiet_month_is_jumped():
    story = one_agent(
        "behavior: {suppress_when_idle: true}, "
        "tasks: [{resources: 'cpus:1', arrival: 20d, duration: 1d}]",
        duration="30d",
    )

    # The start; the launch, the suppression and the filter's end; the task's end; the last round.
    executed = [1, 1_728_001, 1_728_002, 1_728_006, 1_814_401, 2_592_000]
    assert story.recording.cluster().round == executed
    assert story.recording.roles_at(1_800_000)["*"].running == 1


def test_a_simulation_cannot_go_back_or_past_its_end():
    simulation = one_agent("tasks: []").after(5)

    with pytest.raises(InputError, match="already past the start of round 5"):
        simulation.run_to(5)
    with pytest.raises(InputError, match="no round 21: the run has 20"):
        simulation.run_to(21)


def test_each_step_does_one_stage():
    simulation = Simulation(one_agent("tasks: [{resources: 'cpus:1'}]").scenario)
    simulation.step()
    stages = []
    while stage := simulation.events.next_stage:
        stages.append(stage.name.lower())
        simulation.step()

    joining = ["join_frameworks", "join_agents", "operate", "admit_jobs"]
    assert stages == [*joining, "revive", "allocate", "answer", "record"]


def test_stopping_to_look_changes_nothing():
    scenario = load_scenario(CASES / "never-revived.yaml")
    simulation = Simulation(scenario)
    simulation.run_to(7)
    simulation.run_to(20)
    simulation.allocate()

    assert simulation.finish() == simulate(scenario)


@pytest.mark.parametrize("example", EXAMPLES[:2], ids=lambda example: example.slug)
def test_a_copy_of_a_simulation_runs_as_the_original_and_leaves_it_alone(example):
    scenario = parse_scenario(example.text())
    original = Simulation(scenario)
    original.run_to(3)

    digests = {deepcopy(original).finish().digest, original.finish().digest}

    assert digests == {simulate(scenario).digest}


def test_progress_can_cancel_a_run():
    def cancel(done, total):
        raise KeyboardInterrupt(done, total)

    with pytest.raises(KeyboardInterrupt, match=r"\(1, 20\)"):
        simulate(one_agent("tasks: []").scenario, progress=cancel)
