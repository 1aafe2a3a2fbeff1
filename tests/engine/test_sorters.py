"""The sorters that come with Offerscope."""

import pytest

from allocator.engine import Allocator, Config
from allocator.engine.sorters import SORTERS, Sorter
from allocator.errors import InputError
from allocator.resources import parse_resources
from allocator.scenario import parse_scenario
from allocator.simulation import simulate

TWO_SHAPES = """
duration: 40s
allocator: {sorter: %s}
agents: [{name: node, resources: "cpus:30;mem:30720"}]
frameworks:
  - name: a
    roles: [a]
    behavior: {refuse: 0s, max_tasks_per_offer: 1}
    tasks: [{count: 30, resources: "cpus:1;mem:3072"}]
  - name: b
    roles: [b]
    behavior: {refuse: 0s, max_tasks_per_offer: 1}
    tasks: [{count: 30, resources: "cpus:1;mem:1024"}]
"""


@pytest.mark.parametrize(("sorter", "tasks"), [("drf", [5, 15]), ("Asset", [6, 12])])
def test_drf_and_asset_fairness_divide_as_in_the_drf_paper(sorter, tasks):
    result = simulate(parse_scenario(TWO_SHAPES % sorter))

    assert [each.launched for each in result.frameworks.values()] == tasks


def hold_the_cluster(cluster, seconds):
    """The first in line is offered the one agent, and keeps it for a while."""
    [offer] = cluster.allocate().offers
    cluster.allocator.advance(seconds)
    cluster.allocator.decline_all()
    return offer.framework


def test_usage_halves_with_every_half_life(start):
    cluster = start(sorter="usage", half_life=10)
    cluster.add_agents(1, "cpus:1")
    cluster.add_framework("f", role="eng/ml")
    roles = cluster.allocator.cluster.roles

    hold_the_cluster(cluster, 10)
    assert roles["eng"].usage == roles["eng/ml"].usage == pytest.approx(0.5)
    cluster.allocator.advance(10)
    assert roles["eng"].usage == pytest.approx(0.25)


@pytest.mark.parametrize("roles", ["xy", "xx"])
def test_under_usage_a_long_turn_is_paid_back(start, roles):
    cluster = start(sorter="usage", half_life=1000)
    cluster.add_agents(1, "cpus:1")
    cluster.add_framework("a", role=roles[0])
    cluster.add_framework("b", role=roles[1])

    turns = [hold_the_cluster(cluster, seconds) for seconds in (35, 10, 10, 10, 10, 10)]

    assert turns == ["a", "b", "b", "b", "b", "a"]


def test_a_roles_own_frameworks_keep_their_past_when_a_subrole_joins(start):
    cluster = start(sorter="usage")
    cluster.add_agents(1, "cpus:1")
    cluster.add_framework("old", role="eng")
    hold_the_cluster(cluster, 100)
    cluster.add_framework("new", role="eng/ml")

    assert [hold_the_cluster(cluster, 1) for _ in range(3)] == ["new"] * 3


def test_usage_is_the_same_to_the_last_bit_however_the_clock_moves():
    def usage_after(*steps):
        allocator = Allocator(Config(sorter="usage", half_life=7))
        allocator.add_agent("a1", parse_resources("cpus:3"))
        allocator.add_framework("f", ["eng"])
        allocator.allocate()
        for seconds in steps:
            allocator.advance(seconds)
        return allocator.cluster.roles["eng"].usage

    assert usage_after(13) == usage_after(*[0.1] * 130)


def test_a_sorter_that_needs_the_waiting_jobs_is_refused_under_offers(monkeypatch):
    monkeypatch.setitem(SORTERS, "oldest", Sorter("oldest", "Oldest", "", needs_jobs=True))

    with pytest.raises(InputError, match=r"line 3: allocator\.sorter: .* needs to see the waiting"):
        parse_scenario(TWO_SHAPES % "oldest")
    with pytest.raises(InputError, match="needs to see the waiting jobs"):
        Allocator(Config(sorter="oldest"))
