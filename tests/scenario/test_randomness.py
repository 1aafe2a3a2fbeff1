import pytest

from allocator.scenario import edit_scenario, parse_scenario
from allocator.scenario.randomness import depends_on_seed
from tests.conftest import SMALL_SCENARIO


@pytest.mark.parametrize(
    ("changes", "matters"),
    [
        ({"allocator.sorter": "usage"}, False),
        ({"allocator.sorter": "random"}, True),
        ({"frameworks.web.behavior.placement": "pack"}, False),
        ({"frameworks.web.behavior.placement": "random"}, True),
        ({"allocator.mode": "direct", "allocator.placement": "random"}, True),
    ],
)
def test_the_seed_matters_only_to_a_policy_that_draws(changes, matters):
    assert depends_on_seed(edit_scenario(parse_scenario(SMALL_SCENARIO), changes)) == matters
