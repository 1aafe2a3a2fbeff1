import random

import pytest

from allocator.analysis import compare
from allocator.analysis.changes import Subject, find_changes
from allocator.errors import InputError
from allocator.scenario import edit_scenario
from tests.analysis.stories import app, nodes, story

TWO_TEAMS = story(
    app(8, roles=["a"]), app(8, name="other", roles=["b"]), agents=[nodes(4, "cpus:2;mem:4096")]
)
SHUFFLED = story(
    *(app(12, name=name, roles=[name]) for name in "abc"),
    agents=[nodes(2), nodes(3, "cpus:1;mem:512", "small"), nodes(1, "cpus:8;mem:8192", "big")],
    allocator={"agent_order": "shuffle"},
    duration=3,
)


def change_in(comparison, scope, name, figure):
    return next(
        c for c in comparison.changes if (c.scope, c.name, c.figure) == (scope, name, figure)
    )


def test_a_comparison_says_who_gains_and_who_loses():
    found = compare(TWO_TEAMS, edit_scenario(TWO_TEAMS, {"roles.a.weight": 3}), seeds=3)

    assert found.sentence == "app launches 2 more tasks; other launches 2 fewer tasks."
    assert [(d.path, d.after) for d in found.differences] == [("roles.a.weight", 3)]
    assert (found.seeds_with_same_offers, found.first_different_round) == (0, 1)
    share = change_in(found, "role", "b", "share")
    assert (share.before, share.after, share.verdict) == (0.5, 0.25, "worse")
    assert change_in(found, "cluster", "cpus", "utilisation").verdict == "no clear change"


def test_nobody_loses_by_a_share_that_only_a_larger_cluster_made_smaller():
    before = story(app(2), agents=[nodes(2)])

    found = compare(before, edit_scenario(before, {"scale.cluster": 2}), seeds=3)

    share = change_in(found, "framework", "app", "share")
    assert (share.after / share.before, share.verdict) == (0.5, "cluster resized")
    assert found.sentence.startswith("No one framework clearly gains or loses")


def test_a_role_that_gives_up_an_unused_guarantee_is_named():
    before = edit_scenario(TWO_TEAMS, {"roles.idle.guarantees": "cpus:6"})

    found = compare(before, edit_scenario(before, {"roles.idle.guarantees": "cpus:2"}), seeds=3)

    assert found.sentence.endswith("loses. idle gives up 4 cpus of its guarantee.")


def test_a_scenario_does_not_differ_from_itself():
    found = compare(SHUFFLED, SHUFFLED, seeds=3)

    assert (found.changed, found.sentence) == (False, "No change: both make the very same offers.")


def test_other_seeds_alone_are_called_a_change_at_most_one_time_in_ten():
    def trial(number):
        sides = [edit_scenario(SHUFFLED, {"seed": 20 * number + offset}) for offset in (0, 10)]
        return compare(*sides)

    trials = [trial(number) for number in range(30)]

    assert all(found.seeds_with_same_offers < 10 for found in trials)
    assert sum(found.changed for found in trials) <= 3


def test_a_real_change_shows_through_the_shuffle():
    found = compare(SHUFFLED, edit_scenario(SHUFFLED, {"roles.a.limits": "cpus:1"}))

    launched = change_in(found, "framework", "a", "launched")
    assert launched.verdict == "worse"
    assert launched.low < launched.change < launched.high < 0


@pytest.mark.parametrize("seeds", [3, 10])
def test_many_noisy_figures_do_not_add_up_to_a_false_alarm(seeds):
    coin = random.Random(0)
    subjects = [Subject("framework", str(number), "launched") for number in range(100)]

    def alarm():
        sides = [[{s: coin.randrange(2) for s in subjects} for _ in range(seeds)] for _ in "ab"]
        return any(change.verdict != "no clear change" for change in find_changes(*sides))

    assert sum(alarm() for _ in range(30)) <= 3


def test_a_framework_on_one_side_only_has_no_change():
    after = edit_scenario(TWO_TEAMS, {"frameworks[+]": app(name="new")})

    new = change_in(compare(TWO_TEAMS, after, seeds=2), "framework", "new", "launched")

    assert (new.before, new.change, new.verdict) == (None, None, "only after")


def test_one_seed_gives_no_interval_and_is_refused():
    with pytest.raises(InputError, match="from 2 to"):
        compare(TWO_TEAMS, TWO_TEAMS, seeds=1)


@pytest.mark.parametrize(
    ("changes", "heading"),
    [
        ({"roles.a.guarantees": "cpus:6"}, "Change a's guarantees from cpus:4 to cpus:6"),
        ({"roles.a.guarantees": None, "name": "other"}, "Remove a's guarantees"),
        ({"agents[+]": nodes(name="more")}, "Add agents.more"),
        (
            {"roles.a.weight": 2, "roles.b.limits": "cpus:1", "allocator.interval": 2},
            "Change allocator.interval, a's weight and b's limits",
        ),
    ],
)
def test_the_heading_is_made_from_the_difference(changes, heading):
    before = edit_scenario(TWO_TEAMS, {"roles.a.guarantees": "cpus:4"})

    assert compare(before, edit_scenario(before, changes), seeds=2).heading == heading
