"""Published examples, and the figures of a direct run."""

import pytest

from allocator import InputError
from allocator.scenario import edit_scenario, find_warnings, from_document, to_offers, why_ignored
from allocator.simulation import Recording, simulate


def direct(agents, frameworks, roles=None, duration="forever", **settings):
    return from_document(
        {
            "duration": duration,
            "allocator": {"mode": "direct", **settings},
            "roles": roles or {},
            "agents": agents if isinstance(agents, list) else [{"name": "a", "resources": agents}],
            "frameworks": [
                {"name": role.replace("/", "-"), "roles": [role], "tasks": tasks}
                for role, tasks in frameworks.items()
            ],
        }
    )


def many(resources, **more):
    return [{"count": 400, "resources": resources, **more}]


def launched(scenario):
    return [outcome.launched for outcome in simulate(scenario).frameworks.values()]


def test_the_drf_papers_first_example():
    tasks = {"a": many("cpus:1;mem:4096"), "b": many("cpus:3;mem:1024")}
    assert launched(direct("cpus:9;mem:18432", tasks)) == [3, 2]


@pytest.mark.parametrize(("sorter", "expected"), [("drf", [5, 15]), ("asset", [6, 12])])
def test_asset_fairness_gives_one_user_less_than_half_of_everything(sorter, expected):
    tasks = {"a": many("cpus:1;mem:3"), "b": many("cpus:1;mem:1")}
    assert launched(direct("cpus:30;mem:30", tasks, sorter=sorter)) == expected


@pytest.mark.parametrize("duration", [10, {"distribution": "uniform", "min": 5, "max": 15}])
@pytest.mark.parametrize(("sorter", "cpus"), [("drf", 0), ("hdrf", 5)])
def test_hdrf_cures_the_starvation_of_a_role_whose_sibling_holds_all_gpus(sorter, cpus, duration):
    on_cpus, on_gpus = many("cpus:1", duration=duration), many("gpus:1", duration=13)
    tasks = {"a/x": on_cpus, "b/y": on_cpus, "b/z": on_gpus}
    result = simulate(direct("cpus:10;gpus:10", tasks, duration=200, sorter=sorter))

    assert result.consumed["b/y"].get("cpus", 0) == cpus * 1000


def test_past_usage_lets_a_newcomer_catch_up():
    tasks = {"old": many("cpus:1", duration=10), "new": many("cpus:1", duration=10, arrival=100)}

    def cpus_of_newcomer(sorter):
        scenario = direct("cpus:10", tasks, duration=125, sorter=sorter, half_life="1h")
        return simulate(scenario).consumed["new"]["cpus"]

    assert (cpus_of_newcomer("drf"), cpus_of_newcomer("usage")) == (5000, 10_000)


def test_the_random_sorter_follows_the_weights():
    tasks = {"heavy": many("cpus:1"), "light": many("cpus:1")}
    scenario = direct("cpus:400", tasks, {"heavy": {"weight": 3}}, sorter="random")

    assert launched(scenario)[0] == pytest.approx(300, abs=25)


def lending(policy):
    tasks = {
        "owner": [{"count": 4, "resources": "cpus:1", "arrival": 10, "duration": 5}],
        "guest": [{"count": 8, "resources": "cpus:1", "duration": 30}],
    }
    roles = {"owner": {"guarantees": "cpus:4"}}
    return simulate(direct("cpus:8", tasks, roles, unused_guarantees=policy), record=True)


def test_a_kept_guarantee_is_never_lent():
    result = lending("keep")

    assert (result.lending, result.roles["owner"].p95_wait) == ({}, 0)
    assert result.cluster.makespan == 60


def test_a_lent_guarantee_is_counted_until_the_borrower_is_done():
    result = lending("lend")

    assert result.lending == {"owner": ({"cpus": 120}, {}), "guest": ({}, {"cpus": 120})}
    assert (result.roles["owner"].p95_wait, result.cluster.restarts) == (20, 0)


def test_reclaiming_costs_the_borrower_its_work_so_far():
    result = lending("reclaim")
    recording = Recording.of(result.chunks)

    assert (result.roles["owner"].p95_wait, result.roles["guest"].evictions) == (0, 4)
    assert result.cluster.lost_work == {"cpus": 40}
    lent = [(recording.time_of(round), each.lent) for round, each in recording.lending("owner")]
    assert lent == [(0, {"cpus": 4000}), (10, {}), (15, {"cpus": 4000}), (30, {})]
    assert {a.evicted_by for a in recording.attempts() if a.fate == "evicted"} == {"owner"}


def test_what_is_free_counts_as_fragmented_while_a_job_fits_only_in_sum():
    agents = [{"name": "a", "count": 2, "resources": "cpus:4"}]
    tasks = [{"count": 2, "resources": "cpus:1", "duration": 10}]
    tasks.append({"resources": "cpus:4", "arrival": 5, "duration": 10})

    def fragmentation(placement):
        scenario = direct(agents, {"team": tasks}, duration=20, placement=placement)
        return simulate(scenario).cluster.fragmentation

    assert fragmentation("spread") == {"cpus": 6 * 5 / (8 * 20)}
    assert fragmentation("pack") == {"cpus": 0}


def test_a_role_at_its_limit_still_runs_on_its_own_reservation():
    agents = [{"name": "a", "resources": "cpus:8"}, {"name": "b", "resources": "cpus(eng):2"}]
    scenario = direct(agents, {"eng": many("cpus:1")}, {"eng": {"limits": "cpus:2"}})

    assert {row["agents"] for row in simulate(scenario).job_rows()} == {"b", ""}
    assert launched(scenario) == [2]


def test_guarantees_of_unlike_resources_are_warned_of_under_reclaim():
    roles = {"a": {"guarantees": "cpus:1"}, "b": {"guarantees": "cpus:1;gpus:1"}}
    scenario = direct("cpus:4;gpus:2", {"a": [], "b": []}, roles, unused_guarantees="reclaim")

    (warning,) = find_warnings(scenario)
    assert warning.field == "roles.a" and "does not name gpus" in warning.message
    assert not find_warnings(edit_scenario(scenario, {"allocator.unused_guarantees": "lend"}))


def test_offers_need_an_end_and_a_sorter_that_does_without_the_queue():
    scenario = direct("cpus:4;gpus:1", {"a/x": many("cpus:1", duration="1d")}, sorter="fifo")
    with pytest.raises(InputError, match=r"(?s)needs to see the waiting jobs.*cannot be forever"):
        edit_scenario(scenario, {"allocator.mode": "offers"})

    changes, notes = to_offers(scenario)

    assert changes == {
        "allocator.mode": "offers",
        "duration": "150d",
        "allocator.interval": "15m",
        "allocator.sorter": "drf",
        "allocator.filter_gpu_resources": False,
    }
    assert len(notes) == 4
    assert simulate(edit_scenario(scenario, changes)).cluster.finished == 400


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("allocator.interval", "about offers"),
        ("frameworks.a.behavior.refuse", "about offers"),
        ("roles.a.weight", "by age alone"),
        ("allocator.half_life", "past usage"),
        ("allocator.placement", ""),
    ],
)
def test_a_field_that_changes_nothing_says_why(path, reason):
    found = why_ignored(direct("cpus:1", {"a": []}, sorter="fifo"), path)

    assert reason in found if reason else found is None
