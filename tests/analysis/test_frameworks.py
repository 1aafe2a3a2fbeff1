"""Under offers, the causes that lie in a framework's own tasks and queue."""

from pathlib import Path

import pytest

from allocator.analysis import explain, with_more_tasks
from allocator.errors import InputError
from allocator.scenario import load_scenario
from tests.analysis.stories import app, nodes, story

CASES = Path(__file__).parent / "cases"
ON_A100 = [[{"attribute": "model", "test": "equals", "value": "A100"}]]


@pytest.mark.parametrize(
    ("case", "framework", "cause", "change"),
    [
        ("any-port", "services", "agent_full", "Add "),
        ("one-per-host", "services", "max_per", "Raise the max_per of the tasks of services"),
        ("reserved-only", "services", "not_accepted", "use resources, reserved or not"),
        ("root-disk-too-small", "db", "not_accepted", "use any kind of disk"),
        ("strict-queue", "batch", "never_fits", "Add "),
        ("behind-an-urgent-task", "batch", "blocked", "launch past a job that it cannot place"),
        ("executor-does-not-fit", "spark", "never_fits", "agents with 4.1 cpus"),
        ("gang-never-together", "mpi", "filtered", "keep offers for a gang"),
        ("gangs-deadlock", "mpi-1", "held_in_offers", "Add "),
        ("spread-strands-a-large-task", "large", "agent_full", "Have small pack tasks"),
    ],
)
def test_a_known_problem_gets_its_cause_and_a_remedy(case, framework, cause, change):
    found = explain(load_scenario(CASES / f"{case}.yaml"), framework)

    assert found.cause == cause
    assert [one for one in found.remedies if change in one.change and one.launched > found.launched]


def asked(**fields):
    agents = [nodes(2, attributes={"rack": "a"})]
    scenario, _ = with_more_tasks(story({"name": "app"}, agents=agents), "app", **fields)
    return explain(scenario, "app")


def test_a_task_s_own_constraints_are_dropped_though_its_agents_are_offered():
    found = asked(count=2, resources="cpus:1", constraints=ON_A100)

    assert found.sentence.endswith("of job 1 rule out node-1 and node-2, with 8 cpus free.")
    assert found.remedies[0].change == "Drop the constraints of the tasks of app"


def test_a_cap_for_each_rack_counts_across_its_agents():
    found = asked(count=3, resources="cpus:1", max_per={"rack": 1})

    assert found.agents == {"max_per": 2}
    assert found.remedies[0].change == "Raise the max_per of the tasks of app to 3 for each rack"


def test_a_gang_that_has_too_few_places_is_told_how_many():
    found = asked(count=3, gang=3, resources="cpus:3")

    assert found.agents == {"gang": 2}
    assert "There is room for 2 of its 3 tasks" in found.sentence
    assert (found.idle[0].cause, found.idle[0].amount) == ("gang", 8)


def test_an_executor_counts_towards_a_task_s_size():
    found = asked(count=1, resources="cpus:4", executor="cpus:0.5")

    assert "node-1 lacks 0.5 cpus for the task and its executor of 0.5 cpus" in found.sentence


def test_a_disk_must_be_on_one_disk():
    disks = [{"amounts": "disk:60", "source": "path", "root": root} for root in ("/a", "/b")]
    scenario = story(app(1, "cpus:1;disk:100"), agents=[nodes(1, ["cpus:4", *disks])])

    assert explain(scenario, "app").verdicts[0].detail == "Even empty, it lacks 40 MB disk."


def test_a_later_job_can_be_asked_about_by_its_number():
    tasks = [{"resources": "cpus:9"}, {"count": 2, "resources": "cpus:1;gpus:1", "arrival": 5}]

    found = explain(story({"name": "app", "tasks": tasks}), "app", job=3, remedies=False)

    assert (found.round, found.task) == (6, "cpus:1;gpus:1")
    assert found.sentence.startswith("Job 3 of app (1 cpu and 1 gpu) has to wait because")


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"max_per": {"rack": 0}}, "max_per"),
        ({"constraints": [[{"attribute": "rack", "test": "is"}]]}, "constraints"),
        ({"executor": "cpu:1"}, "executor"),
    ],
)
def test_a_wrong_detail_of_a_question_names_its_field(fields, field):
    with pytest.raises(InputError) as refusal:
        asked(count=2, resources="cpus:1", **fields)

    assert refusal.value.problems[0].field == field


def test_an_agent_that_an_event_s_round_leaves_out_is_not_said_to_have_gone_to_others():
    agents = [nodes(1), nodes(1, "cpus:0.5", "late", joins=2)]
    waiting = app(1, arrival=1, behavior={"refuse": 0, "revive_on_demand": False})
    scenario = story(waiting, agents=agents, allocator={"event_rounds": True, "interval": 10})

    found = explain(scenario, "app", 2, remedies=False)

    assert "because this round does not come to the agents with room" in found.sentence
