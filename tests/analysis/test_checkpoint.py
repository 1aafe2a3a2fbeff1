"""A paused run answers as a fresh one would, and repeats only the rounds that it has not run."""

from importlib.resources import files

import pytest

from allocator import InputError, explain, load
from allocator.analysis.checkpoint import Checkpoint
from allocator.analysis.explanation import explain_from
from allocator.simulation import Simulation

EXAMPLES = files("allocator.examples")
PLENTY = 10**6


@pytest.fixture
def starved():
    return load(EXAMPLES / "starved-framework.yaml")


def rounds_run_for(checkpoint, round):
    passed = []
    checkpoint.ask(round, Simulation.allocate, lambda done, _: passed.append(done))
    return passed


def test_a_question_about_the_same_round_or_a_later_one_goes_on_from_the_last(starved):
    checkpoint = Checkpoint(starved, PLENTY)

    assert [rounds_run_for(checkpoint, round) for round in (3, 3, 5, 2)] == [
        [1, 2],
        [],
        [3, 4],
        [1],
    ]


def test_a_process_that_is_too_large_to_fork_starts_each_question_again(starved):
    checkpoint = Checkpoint(starved, most_megabytes=0)

    assert [rounds_run_for(checkpoint, 3) for _ in range(2)] == [[1, 2], [1, 2]]


@pytest.mark.parametrize("example", ["starved-framework", "gpu-lending"])
def test_the_answers_are_those_of_a_fresh_run(example):
    scenario = load(EXAMPLES / f"{example}.yaml")
    checkpoint, frameworks = Checkpoint(scenario, PLENTY), Simulation(scenario).scheduling.tenants

    for round in (1, 4, 2):
        for framework in list(frameworks)[-2:]:
            answer = explain_from(checkpoint, framework, round, None, lambda *_: None)
            assert answer == explain(scenario, framework, round, remedies=False)


def test_a_bad_question_gives_its_error_and_leaves_the_run_where_it_was(starved):
    checkpoint = Checkpoint(starved, PLENTY)

    with pytest.raises(InputError, match="analytcs"):
        explain_from(checkpoint, "analytcs", 3, None, lambda *_: None)
    assert rounds_run_for(checkpoint, 3) == []
