"""All that is known about one job's wait in one round, gathered by stepping through the round."""

from allocator.analysis.waiting.direct import DirectWait
from allocator.analysis.waiting.offers import OfferWait
from allocator.analysis.waiting.wait import Wait
from allocator.scenario import Scenario
from allocator.simulation import Batch, Simulation
from allocator.simulation.events import Stage, moment
from allocator.simulation.simulation import Progress

__all__ = ["DirectWait", "OfferWait", "Wait", "examine", "run_to_time"]


def examine(
    scenario: Scenario, simulation: Simulation, framework: str, job: int | None = None
) -> Wait | None:
    """Take a simulation that stands just before a round through it.

    The wait is that of the framework's job with this number, or else its oldest. None if that is
    not waiting.
    """

    def is_chosen(batch: Batch) -> bool:
        return job is None or batch.number <= job < batch.number + batch.count

    batch = next(filter(is_chosen, simulation.scheduling.tenants[framework].waiting()), None)
    kind = DirectWait if scenario.is_direct else OfferWait
    wait = kind(scenario, simulation, batch, job or batch.number) if batch else None
    simulation.finish_round()
    return wait


def run_to_time(simulation: Simulation, seconds: float, progress: Progress | None = None) -> bool:
    """Stop just before the first round at or after this time. False if there is none."""
    simulation.run_until(seconds - 1e-9, progress)
    events = simulation.events
    while events.next_stage != Stage.ALLOCATE or events.now < moment(seconds):
        if not simulation.step():
            return False
    return True
