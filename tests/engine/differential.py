"""Plays the same random calls to both engines, and compares every offer."""

from contextlib import contextmanager
from unittest.mock import patch

from allocator.engine import Allocator
from allocator.engine.fast import agent_classes, places, ranking
from tests.engine.random_master import RandomMaster, random_config


class CheckingMaster(RandomMaster):
    def call(self, name, *args, **kwargs):
        answers = super().call(name, *args, **kwargs)
        for allocator in self.allocators:
            allocator.check_invariants()
        return answers


def assert_engines_agree(random, **fixed):
    config = random_config(random, **fixed)
    master = CheckingMaster(random, Allocator(config, "fast"), Allocator(config, "literal"))
    for _ in master.rounds(20):
        fast, literal = master.allocate()
        assert fast.offers == literal.offers
        assert fast.inverse_offers == literal.inverse_offers
        if random.random() < 0.3:
            fast_headroom, literal_headroom = master.call("headroom")
            assert fast_headroom == literal_headroom


@contextmanager
def indexes_of_a_large_cluster():
    """Lowers the sizes at which the fast round changes its ways, so a small cluster meets them."""
    with (
        patch.multiple(places, SHORT=0, MOST_READY=2, MOST_SHORTLISTS=3),
        patch.object(ranking, "LONGEST_FLAT", 3),
        patch.object(agent_classes, "MOST_CLASSES", 40),
    ):
        yield
