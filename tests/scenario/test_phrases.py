import pytest

from allocator.scenario.phrases import amounts


@pytest.mark.parametrize(
    ("thousandths", "words"),
    [(1000, "1 cpu, 1 gpu and 1 port"), (2000, "2 cpus, 2 gpus and 2 ports")],
)
def test_one_of_a_resource_is_singular(thousandths, words):
    assert amounts(dict.fromkeys(["cpus", "gpus", "ports"], thousandths)) == words
