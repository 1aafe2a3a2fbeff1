import pytest

from allocator.analysis import with_more_tasks
from allocator.analysis.what_if import try_changes
from allocator.errors import InputError
from tests.analysis.stories import app, story

SCENARIO = story(
    app(roles=["eng"]),
    roles={"eng": {"limits": "cpus:10"}},
    events=[{"at": 5, "set_quota": {"role": "eng", "limits": "cpus:4"}}],
)


@pytest.mark.parametrize(
    "changes",
    [
        {"roles.eng.limits": "cpu:2"},
        {"roles.eng.guarantees.cpu": 2},
        {"roles.eng.limits": "CPUS:2"},
        {"events[0].set_quota.limits": "cpu:2"},
        {"agents.node.resources.cpu": 8},
        {"frameworks.app.tasks[0].resources.cpu": 2},
        {"frameworks.app.min_allocatable": ["cpu:2"]},
        {"allocator.min_allocatable": ["cpu:2"]},
        {"allocator.fairness_exclude": ["cpu"]},
    ],
)
def test_a_misspelt_resource_is_refused_wherever_it_is_typed(changes):
    with pytest.raises(InputError, match='Did you mean "cpus"'):
        try_changes(SCENARIO, changes)


def test_a_question_with_a_misspelt_size_names_that_field():
    with pytest.raises(InputError, match=r'^resources: .* Did you mean "cpus"'):
        with_more_tasks(SCENARIO, "app", count=1, resources="cpu:1")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"roles.eng.guarantees": "cpus:20"}, "guarantee of 20 cpus is above its limit of 10 cpus"),
        ({"events[0].set_quota.guarantees": "cpus:5"}, "of 5 cpus is above its limit of 4 cpus"),
        ({"roles.eng.limits": "cores:2"}, 'no agent has any "cores"'),
    ],
)
def test_a_quota_that_could_not_work_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        try_changes(SCENARIO, changes)


def test_hardware_that_the_cluster_lacks_may_be_asked_for():
    asked, _ = with_more_tasks(SCENARIO, "app", count=1, resources="gpus:1;fpga:1")

    assert asked.frameworks[0].tasks[1].resources.quantities == {"gpus": 1000, "fpga": 1000}


def test_a_mistake_that_was_already_there_does_not_stop_another_change():
    flawed = story(app(1, "cpu:1"), roles={"eng": {"guarantees": "cpus:2", "limits": "cpus:1"}})

    assert try_changes(flawed, {"roles.eng.weight": 2}).roles["eng"].weight == 2
