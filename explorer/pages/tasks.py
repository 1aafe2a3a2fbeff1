"""Running up to a round again, for its offers and its steps."""

from dataclasses import asdict

from allocator.analysis.steps import step_through
from allocator.engine import Offer
from allocator.resources import to_units
from allocator.simulation import Simulation
from explorer.api.tables import Row
from explorer.jobs.performing import Progress, performs
from explorer.pages.models import RoundRerun


@performs(RoundRerun)
def rerun_round(job: RoundRerun, progress: Progress) -> None:
    run = job.subject
    # Both engines make the same offers, so a literal run is repeated on the fast one.
    scenario = run.load()

    def run_up() -> Simulation:
        simulation = Simulation(scenario, seed=run.seed)
        simulation.run_to(job.round, progress=progress)
        return simulation

    steps, offers = step_through(run_up())
    if offers is None:
        offers = run_up().allocate().offers
    mismatch = run.mismatch(job.round, offers)
    with job.finishing():
        job.offers = [offer_row(offer) for offer in offers]
        job.steps = asdict(steps)
        job.mismatch = mismatch or ""


def offer_row(offer: Offer) -> Row:
    return {
        "agent": offer.agent,
        "framework": offer.framework,
        "role": offer.role,
        "amounts": to_units(offer.resources.quantities),
        "resources": str(offer.resources),
    }
