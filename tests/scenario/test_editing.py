import math
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allocator.errors import InputError
from allocator.scenario import (
    diff_scenarios,
    edit_scenario,
    expand,
    field_path,
    from_document,
    sweepable_fields,
    value_at,
)


@pytest.mark.parametrize(
    ("path", "value", "change"),
    [
        ("roles.prod.weight", 3, "roles.prod.weight: 2 → 3"),
        ('roles["a.b/c"].weight', "4", 'roles["a.b/c"].weight: added 4'),
        ("roles.prod.limits.mem", "1GB", "roles.prod.limits: gpus:0 → gpus:0;mem:1024"),
        ("roles.prod.limits", None, "roles.prod.limits: removed gpus:0"),
        ("allocator.interval", "500ms", "allocator.interval: 1s → 500ms"),
        ("agents[1].count", 3, "agents.db.count: 2 → 3"),
        ("frameworks.web.behavior.refuse", 120, "frameworks.web.behavior.refuse: 5s → 2m"),
        ("frameworks.web.tasks[1].every.mean", 3, "frameworks.web.tasks[1].every.mean: 5s → 3s"),
        (
            "frameworks.web.tasks[+]",
            {"count": 20, "resources": {"cpus": 1}},
            'frameworks.web.tasks[2]: added {"count":20,"resources":"cpus:1"}',
        ),
    ],
)
def test_an_edit_is_the_one_difference(rich, path, value, change):
    edited = edit_scenario(rich, {path: value})
    assert [str(each) for each in diff_scenarios(rich, edited)] == [change]


def test_removing_the_first_event_is_one_difference(rich):
    (change,) = diff_scenarios(rich, edit_scenario(rich, {"events[0]": None}))
    assert (change.path, change.before["at"], change.after) == ("events[0]", "1m", None)


def test_a_star_reaches_every_entry_and_leaves_the_original_alone(rich):
    path = "frameworks[*].behavior.refuse"
    edited = edit_scenario(rich, {path: "2m", "frameworks.team.behavior.refuse": "3m"})

    assert (value_at(rich, path), value_at(edited, path)) == (["5s", "5s"], ["2m", "3m"])


def test_an_edit_shares_what_it_does_not_touch(rich):
    edited = edit_scenario(rich, {"frameworks.team.count": 6})
    assert edited.agents[0] is rich.agents[0] and edited.frameworks[0] is rich.frameworks[0]


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("allocator.intervall", 1, 'Did you mean "interval"'),
        ("frameworks.webb.count", 1, 'Did you mean "web"'),
        ("agents[7].count", 1, "no entry 7"),
        ("roles[*].weight", 2, "reaches lists only"),
        ("seed.x", 1, "past a single value"),
        ("roles..weight", 1, "not a field's path"),
        ("roles.prod.weight", 0, "roles.prod.weight: must be more than 0"),
        ("agents.010.resources.cpus", 0.5, "does not have cpus:0.5 left"),
        ("agents.db.count", 10**9, "more than the limit"),
    ],
)
def test_a_wrong_edit_says_why(rich, path, value, cause):
    with pytest.raises(InputError, match=cause):
        edit_scenario(rich, {path: value})


def test_a_scenario_sent_to_another_process_can_be_edited(rich):
    edits = {"allocator.interval": 2, "frameworks.web.behavior.refuse": float("inf")}

    edited = edit_scenario(pickle.loads(pickle.dumps(rich)), edits)

    assert (edited.allocator.interval, edited.frameworks[0].behavior.refuse) == (2, math.inf)


def test_one_amount_of_a_generated_quota_changes_and_the_others_stay():
    tree = {"name": "org", "levels": [{"name": "dept", "guarantees": "cpus:1;mem:100;disk:5"}]}
    scenario = from_document({"agents": [], "frameworks": [], "role_trees": [tree]})

    edits = {"roles.dept.guarantees.cpus": 2, "roles.dept.guarantees.disk": None}
    edited = edit_scenario(scenario, edits)

    assert expand(edited).roles["dept"].guarantees == {"cpus": 2_000, "mem": 100_000}


def test_one_role_cannot_be_singled_out_of_a_setting_for_all_roles():
    web = {"name": "web", "roles": ["a", "b"], "min_allocatable": ["cpus:1"]}
    scenario = from_document({"agents": [], "frameworks": [web]})

    with pytest.raises(InputError, match="one list for all its roles"):
        edit_scenario(scenario, {"frameworks.web.min_allocatable.a": ["cpus:3"]})


def test_each_suggested_field_can_be_set_to_its_own_value(rich):
    fields = dict(sweepable_fields(rich))

    assert {"scale.cluster", "roles.prod.guarantees.cpus", "agents.db.count"} <= fields.keys()
    assert edit_scenario(rich, fields) == rich


STEPS = [0, 1, "*", "+", "roles", "prod", "agents", "frameworks", "web", "tasks", "resources"]
STEPS += ["cpus", "limits", "events", "reserve", "every", "constraints", "attributes", "name"]
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(STEPS),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(STEPS[2:]), inner, max_size=2)
    ),
    max_leaves=4,
)
STARTS = [
    ("roles",),
    ("agents", 0),
    ("frameworks", 0),
    ("frameworks", 0, "tasks", 1),
    ("events", 0),
]


@given(st.sampled_from(STARTS), st.lists(st.sampled_from(STEPS), max_size=3), VALUES)
def test_any_edit_gives_a_scenario_or_a_clear_error(rich, start, steps, value):
    path = field_path(*start, *steps)
    try:
        edited = edit_scenario(rich, {path: value})
        assert (edited == rich) == (not diff_scenarios(rich, edited))
        value_at(rich, path)
    except InputError as error:
        assert all(problem.field and problem.message for problem in error.problems)


def test_a_role_that_is_listed_with_no_settings_is_a_difference(rich):
    edited = edit_scenario(rich, {"roles.empty": {}})

    assert list(map(str, diff_scenarios(rich, edited))) == ["roles.empty: added {}"]
    assert list(map(str, diff_scenarios(edited, rich))) == ["roles.empty: removed {}"]
