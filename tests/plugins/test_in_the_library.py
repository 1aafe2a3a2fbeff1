"""Plug-ins in both engines, and in a recording."""

from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

import allocator
from allocator.scenario import parse_scenario
from allocator.simulation import Recording
from tests.conftest import SMALL_SCENARIO
from tests.engine.differential import assert_engines_agree


def uses_all_it_is_shown(claimant):
    held = claimant.held.get("mem", 0) / 4096 - claimant.share("cpus") + len(claimant.name) % 2
    return (held + claimant.usage - claimant.dominant_share) / claimant.weight


@settings(max_examples=25)
@given(st.integers(0, 2**32))
def test_fast_and_literal_agree_under_a_plugin(seed):
    allocator.sorter("odd", history=True)(uses_all_it_is_shown)

    assert_engines_agree(Random(seed), sorter="odd")


def test_a_claimant_shows_a_role_in_the_scenarios_units():
    seen = {}

    @allocator.sorter("spy")
    def spy(claimant):
        shares = claimant.share("cpus"), claimant.share("gpus"), claimant.dominant_share
        seen[claimant.name] = claimant.weight, claimant.held, shares
        return claimant.dominant_share / claimant.weight

    scenario = allocator.edit(parse_scenario(SMALL_SCENARIO), {"allocator.sorter": "spy"})
    recording = Recording.of(allocator.run(scenario, record=True).chunks)
    recording.roles_at(20)

    assert seen["prod"] == (2, {"cpus": 8, "mem": 8192}, (8 / 12, 0, 8 / 12))
