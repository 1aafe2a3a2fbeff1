"""A remedy holds beyond one seed, and agrees with the comparison about who gains and loses."""

import pytest
from hypothesis import given

from allocator.analysis import Change, compare, explain
from allocator.analysis.effects import describe_effect, find_effects
from allocator.examples import EXAMPLES
from allocator.scenario import edit_scenario, parse_scenario
from allocator.scenario.randomness import depends_on_seed
from allocator.simulation import simulate
from scripts.measure.remedies import check
from tests.analysis.random_stories import random_stories
from tests.analysis.stories import app, nodes, story

BY_SLUG = {example.slug: example for example in EXAMPLES}
# Who gets the big agent is a matter of luck.
LOTTERY = story(
    *(app(12, name=name, roles=[name]) for name in "abc"),
    agents=[nodes(2), nodes(3, "cpus:1;mem:512", "small"), nodes(1, "cpus:8;mem:8192", "big")],
    allocator={"agent_order": "shuffle"},
    duration=3,
)


def effect_of(**figures):
    changes = [
        Change("framework", "app", figure, 0, 0, change, None, None, verdict)
        for figure, (change, verdict) in figures.items()
    ]
    effect = find_effects(changes).get("app")
    return effect and (effect.figure, effect.verdict)


def test_whoever_gets_more_done_has_not_lost():
    longer = {"median_wait": (30, "worse"), "p95_wait": (30, "worse")}

    assert effect_of(net_launched=(23, "better"), **longer) == ("net_launched", "better")
    assert effect_of(net_launched=(2, "no clear change"), **longer) is None
    assert effect_of(net_launched=(0, "no clear change"), **longer) == ("p95_wait", "worse")


def test_a_range_of_waits_does_not_read_as_a_step_and_its_end():
    change = Change("framework", "web", "mean_wait", 90, 40, -50, -60, -40, "better")

    assert describe_effect(change, (-45, -29)) == "web's mean wait falls by between 29 s and 45 s"
    assert describe_effect(change) == "web's mean wait falls by 50 s"


def test_whoever_gets_less_done_has_not_gained():
    assert effect_of(net_launched=(-5, "worse"), p95_wait=(-9, "better")) == (
        "net_launched",
        "worse",
    )
    assert effect_of(net_launched=(-1, "no clear change"), p95_wait=(-9, "better")) is None


@pytest.mark.parametrize("framework", "abc")
def test_the_comparison_of_a_remedy_names_the_same_gainer_and_losers(framework):
    found = explain(LOTTERY, framework)

    assert found.remedies
    for remedy in found.remedies:
        compared = compare(LOTTERY, remedy.apply(LOTTERY))
        assert (framework in compared.gainers, compared.losers) == (True, remedy.losers)


def test_a_remedy_gives_its_range_over_the_seeds_and_its_figure_on_the_scenario_s_own():
    for remedy in explain(LOTTERY, "a").remedies:
        runs = [
            simulate(remedy.apply(LOTTERY), seed).frameworks["a"].launched for seed in range(10)
        ]

        assert (remedy.seeds, remedy.launched) == (10, runs[0])
        assert (remedy.launched_low, remedy.launched_high) == (min(runs), max(runs))


def test_a_change_that_helps_only_by_luck_is_listed_as_tried():
    found = explain(LOTTERY, "a")

    assert found.unproven
    for lucky in found.unproven:
        assert lucky.change in found.tried
        assert lucky.change not in [remedy.change for remedy in found.remedies]


def test_the_cause_is_reported_first_and_then_each_remedy_as_it_is_proven():
    reports = []

    found = explain(LOTTERY, "a", so_far=reports.append)

    assert [len(report.remedies) for report in reports] == list(range(len(found.remedies) + 1))
    assert reports[0].sentence == found.sentence


@pytest.mark.parametrize("slug", ["drf-basics", "hoarded-offers", "unused-guarantee"])
def test_the_remedies_of_the_small_examples_hold_on_fresh_seeds(slug):
    lines = dict(check(parse_scenario(BY_SLUG[slug].text())))

    assert len(lines) > 1
    assert {line: faults for line, faults in lines.items() if faults} == {}


@given(random_stories())
def test_a_run_that_is_said_not_to_depend_on_its_seed_does_not(scenario):
    scenario = edit_scenario(scenario, {"allocator.agent_order": "id"})

    if not depends_on_seed(scenario):
        assert simulate(scenario, 1).digest == simulate(scenario, 2).digest


@pytest.mark.parametrize(
    "change",
    [
        {"allocator.agent_order": "shuffle"},
        {"allocator.sorter": "random"},
        {"frameworks.app.tasks[0].duration": {"distribution": "exponential", "mean": 5}},
    ],
)
def test_a_shuffle_a_lottery_or_a_draw_makes_the_seed_matter(change):
    assert not depends_on_seed(story(app()))
    assert depends_on_seed(edit_scenario(story(app()), change))


def test_a_task_that_launches_twice_because_its_agent_goes_is_no_gain():
    before = story(app(2), agents=[nodes(2)])

    found = compare(
        before, edit_scenario(before, {"events": [{"at": 5, "remove_agent": "node-1"}]})
    )

    launches = {one.figure: one.change for one in found.changes if one.name == "app"}
    assert (launches["launched"], launches["net_launched"], found.losers) == (2, 0, ("app",))


def test_several_processes_find_the_same_remedies_in_the_same_order(monkeypatch):
    monkeypatch.setattr("allocator.analysis.remedies.search.SHORTEST_RUN_TO_SHARE", 0)
    monkeypatch.setattr("allocator.analysis.remedies.search.MEGABYTES_FOR_EACH_PROCESS", 10**6)

    assert explain(LOTTERY, "a", processes=3) == explain(LOTTERY, "a")
