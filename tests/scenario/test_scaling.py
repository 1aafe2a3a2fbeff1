from collections import Counter
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from allocator.scenario import expand, from_document


def agents_at(scale, groups):
    """`groups` are pairs of a count and a number of CPUs."""
    agents = [
        {"name": f"n{position}", "count": count, "resources": f"cpus:{cpus}"}
        for position, (count, cpus) in enumerate(groups)
    ]
    document = {"agents": agents, "frameworks": [], "scale": {"cluster": scale}}
    return expand(from_document(document)).agents


GROUPS = st.lists(st.tuples(st.integers(0, 30), st.integers(1, 6)), max_size=12)


@given(GROUPS, st.lists(st.floats(0.001, 3), min_size=2, max_size=5))
def test_a_larger_scale_keeps_every_agent_of_a_smaller_one(groups, scales):
    clusters = [{agent.id for agent in agents_at(s, groups)} for s in sorted([1, *scales])]

    assert all(smaller <= larger for smaller, larger in pairwise(clusters))


@given(GROUPS, st.sampled_from([2, 3]))
def test_a_whole_scale_multiplies_every_group_exactly(groups, scale):
    found = Counter(agent.group for agent in agents_at(scale, groups))

    assert [found[n] for n in range(len(groups))] == [count * scale for count, _ in groups]


def test_a_tenth_of_agents_that_all_differ_has_a_tenth_of_the_cpus():
    tenth = agents_at(0.1, [(1, cpus) for cpus in range(1, 1001)])
    cpus = sum(agent.resources.quantities["cpus"] for agent in tenth) / 1000

    assert len(tenth) == 100
    assert abs(cpus - 50_050) < 500
