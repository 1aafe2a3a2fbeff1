"""Running up to a round again, for its offers and its steps."""

from dataclasses import asdict

from allocator.analysis.round_cost import with_estimate
from allocator.analysis.slow_rounds import find_round_remedies
from allocator.analysis.steps import step_through
from allocator.engine import Offer
from allocator.resources import to_units
from allocator.simulation import Simulation, simulate
from explorer.api.tables import Row
from explorer.jobs.performing import Progress, performs
from explorer.pages.models import RoundCostEstimate, RoundRerun
from explorer.runs.checkpoints import checkpoint_of


@performs(RoundRerun)
def rerun_round(job: RoundRerun, progress: Progress) -> None:
    run = job.subject
    # Both engines make the same offers, so a literal run is repeated on the fast one.
    checkpoint = checkpoint_of(run)
    steps, offers = checkpoint.ask(job.round, step_through, progress)
    if offers is None:
        offers = checkpoint.ask(job.round, Simulation.allocate, progress).offers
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


@performs(RoundCostEstimate)
def estimate_round_costs(job: RoundCostEstimate, progress: Progress) -> None:
    run, mismatch = job.subject, ""
    found: object
    if job.remedies:
        found = asdict(find_round_remedies(run.load(), run.seed, progress))
    else:
        result = simulate(with_estimate(run.load()), run.seed, progress=progress)
        found = [list(each) for each in result.round_costs]
        if result.digest != run.summary["digest"]:
            mismatch = "Running this again gives other offers than it did then. Start a new run."
    with job.finishing():
        job.result, job.mismatch = found, mismatch
