import pytest

from allocator.analysis.offer_line import OfferLine
from allocator.examples import EXAMPLES
from allocator.scenario import parse_scenario
from allocator.simulation import Recording, Simulation, simulate
from tests.analysis.stories import nodes, story
from tests.pages.stories import scenario_text

EAGER = {"refuse": 0}


def line_after(scenario, round):
    recording = Recording.of(simulate(scenario, record=True).chunks)
    return OfferLine(recording, round, recording.roles_at(round))


def running(name, count, **fields):
    tasks = [{"count": count, "resources": "cpus:1;mem:512", "running_on": ["node"]}]
    return {"name": name, "roles": [name], "tasks": tasks, "behavior": EAGER, **fields}


def test_a_role_below_its_guarantee_is_first_even_with_nothing_waiting():
    line = line_after(parse_scenario(scenario_text("first-in-line")), 3)

    assert line.roles == {"prod": ("guarantee", 1), "dev": ("share", 2)}


def test_a_role_is_passed_over_while_all_that_is_free_is_kept_back():
    roles = {"prod": {"guarantees": "cpus:7;mem:7680"}}

    line = line_after(story(running("dev", 1), roles=roles), 2)

    assert (line.roles, line.anyone) == ({"dev": ("kept_back", None)}, False)


@pytest.mark.parametrize("idle", [{"active": False}, {"behavior": {"suppress_when_idle": True}}])
def test_a_role_that_wants_no_offers_is_passed_over(idle):
    line = line_after(story(running("small", 1, **idle), running("large", 3)), 2)

    assert line.roles == {"small": ("not_asking", None), "large": ("share", 1)}


def test_a_role_at_its_limit_is_passed_over():
    roles = {"small": {"limits": "cpus:1;mem:512"}}

    line = line_after(story(running("small", 1), running("large", 3), roles=roles), 2)

    assert line.roles == {"small": ("at_limit", None), "large": ("share", 1)}


def test_a_parent_s_guarantee_puts_its_subrole_first_only_under_hierarchical_quota():
    def first(model):
        frameworks = running("ml", 3, roles=["eng/ml"]), running("web", 1)
        roles = {"eng": {"guarantees": "cpus:4"}}
        return line_after(
            story(*frameworks, roles=roles, allocator={"quota_model": model}), 2
        ).first

    assert (first("hierarchical"), first("mesos")) == ("eng/ml", "web")


def test_chance_leaves_no_first_but_a_guarantee_does():
    def first(**roles):
        frameworks = running("a", 1), running("b", 1)
        return line_after(story(*frameworks, roles=roles, allocator={"sorter": "random"}), 2).first

    assert (first(), first(b={"guarantees": "cpus:2"})) == (None, "b")


@pytest.mark.parametrize(
    "roles",
    [
        {},
        {"c": {"guarantees": "cpus:4"}},
        {"b": {"guarantees": "cpus:3"}, "c": {"guarantees": "cpus:4"}},
        {"a": {"limits": "cpus:1;mem:512"}},
        {"c": {"guarantees": "gpus:1"}},
        {"c": {"weight": 9}},
    ],
)
def test_the_first_in_line_gets_the_engine_s_next_offer(roles):
    frameworks = running("a", 1), running("b", 2), running("c", 3)
    scenario = story(*frameworks, roles=roles, agents=[nodes(1, "cpus:12;mem:8192")])
    simulation = Simulation(scenario, jump=False)
    simulation.run_to(3)

    assert line_after(scenario, 2).first == simulation.allocator.allocate().offers[0].role


def test_the_company_s_first_in_line_has_an_active_framework():
    [company] = [each for each in EXAMPLES if each.slug == "company"]
    recording = Recording.of(simulate(parse_scenario(company.text()), record=True).chunks)

    first = OfferLine(recording, 200, recording.roles_at(200)).first

    assert "active" in {each.status for each in recording.frameworks_at(200) if each.role == first}
