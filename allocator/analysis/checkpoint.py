"""A run that is paused just before a round, so that the next question need not start again."""

from collections.abc import Callable
from multiprocessing import get_context
from typing import TypeVar

import psutil

from allocator.analysis.processes import Calls
from allocator.scenario import Scenario
from allocator.simulation import Progress, Simulation

Answer = TypeVar("Answer")


class Checkpoint:
    """A question takes the simulation through its round, and so is put to a copy of it.

    The copy is a fork. In a process of more than `most_megabytes` there is none, and each question
    starts the run again.
    """

    def __init__(self, scenario: Scenario, most_megabytes: float) -> None:
        self.scenario = scenario
        self._most_megabytes = most_megabytes
        self._paused: Simulation | None = None

    def ask(
        self, round: int, question: Callable[[Simulation], Answer], progress: Progress | None = None
    ) -> Answer:
        """`question` gets the simulation just before this round. Only its answer comes back."""
        simulation, self._paused = self._paused, None  # One that fails midway is not kept.
        if simulation is None or simulation.round > round:
            simulation = Simulation(self.scenario)
        simulation.run_to(round, progress)
        if psutil.Process().memory_info().rss > self._most_megabytes * 2**20:
            return question(simulation)
        self._paused = simulation
        return _in_a_fork(lambda: question(simulation))


def _in_a_fork(function: Callable[[], Answer]) -> Answer:
    calls: Calls[None, None, Answer] = Calls(lambda _: function(), 1, get_context("fork"))
    calls.add(None, None)
    ((_, answer),) = calls.as_finished()
    return answer
