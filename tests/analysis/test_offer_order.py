"""Whose turn it is at one agent, in one round."""

import pytest

from allocator.analysis import offer_order
from allocator.errors import InputError
from tests.analysis.stories import app, story


def test_the_offer_order_moves_from_agent_to_agent_within_a_round():
    scenario = story(app(roles=["eng"]), app(name="other", roles=["ops"]))

    def order(agent):
        return [(t.framework, t.role_share, t.offer) for t in offer_order(scenario, agent, 1)]

    assert order("node-1") == [("app", 0, "4 cpus and 4 GB mem"), ("other", 0, None)]
    assert order("node-2") == [("other", 0, "4 cpus and 4 GB mem"), ("app", 0.5, None)]


def test_a_guarantee_has_its_turn_in_the_first_stage_until_it_is_met():
    scenario = story(app(), app(name="web", roles=["ops"]), roles={"ops": {"guarantees": "cpus:4"}})

    def order(agent):
        return [(t.stage, t.framework) for t in offer_order(scenario, agent, 1)]

    assert order("node-1") == [("guarantees", "web"), ("remainder", "app"), ("remainder", "web")]
    assert order("node-2") == [("remainder", "app"), ("remainder", "web")]


def test_a_mistyped_agent_gets_a_suggestion():
    with pytest.raises(InputError, match='Did you mean "node-2"'):
        offer_order(story(app()), "node2")
