"""One round, step by step: each decision in order, who was passed over, and the shares moving.

The round is run by the literal rules, which give everyone a turn where the fast ones skip ahead.
"""

from contextlib import suppress

from allocator.analysis.steps.direct import NarratedDispatcher
from allocator.analysis.steps.narration import Narration, RoundSteps, TooManySteps
from allocator.analysis.steps.offers import narrate_offers
from allocator.engine import Offer
from allocator.simulation import Simulation
from allocator.simulation.direct.scheduling import DirectScheduling

__all__ = ["RoundSteps", "step_through"]


def step_through(simulation: Simulation) -> tuple[RoundSteps, list[Offer] | None]:
    """The steps of the round that `run_to` has reached, and its offers.

    A very large round is stopped early, and then has no offers. The simulation cannot go on after.
    """
    narration, offers = Narration(simulation.allocator.cluster), None
    with suppress(TooManySteps):
        if isinstance(scheduling := simulation.scheduling, DirectScheduling):
            scheduling.dispatcher = NarratedDispatcher(scheduling, narration)
            offers = simulation.allocate().offers
        else:
            offers = narrate_offers(simulation, narration)
    return RoundSteps(narration.steps, narration.notes, complete=offers is not None), offers
