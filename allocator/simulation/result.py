"""How a run went."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from allocator.resources import Quantities, to_units
from allocator.simulation.job_log import Attempt, job_rows
from allocator.simulation.lending import Lending
from allocator.simulation.round_costs import RoundCosts
from allocator.simulation.waits import AgainstRecorded

NO_LENDING = Lending({}, {})


class Outcome(NamedTuple):
    """How a framework fared, or a role with all below it. docs/simulation.md defines each figure.

    It is stored as a list, so new figures go at the end. Older runs have None for them.
    """

    launched: int
    pending: int
    finished: int
    offers: int
    first_offer_round: int | None
    median_wait: float | None
    p95_wait: float | None
    share: float
    jobs: int | None = None
    mean_wait: float | None = None
    bounded_slowdown: float | None = None
    restarts: int | None = None
    evictions: int | None = None
    requeued: int | None = None
    lost_seconds: float | None = None
    recorded_median_wait: float | None = None
    recorded_p95_wait: float | None = None


class ClusterOutcome(NamedTuple):
    """As `Outcome`, for all frameworks together."""

    launched: int
    pending: int
    finished: int
    median_wait: float | None
    p95_wait: float | None
    utilisation: dict[str, float]
    makespan: float | None
    slowdown: float | None
    fairness: float | None
    jobs: int | None = None
    mean_wait: float | None = None
    bounded_slowdown: float | None = None
    restarts: int | None = None
    evictions: int | None = None
    requeued: int | None = None
    lost_seconds: float | None = None
    lost_work: dict[str, float] | None = None
    fragmentation: dict[str, float] | None = None
    recorded: AgainstRecorded | None = None
    mesos_round: float | None = None


@dataclass(frozen=True, repr=False)
class Result:
    """Equal for equal scenarios and seeds, apart from the two measured times."""

    rounds: int
    offers: int
    seed: int
    engine: str
    digest: str
    cluster: ClusterOutcome
    frameworks: dict[str, Outcome]
    roles: dict[str, Outcome]
    consumed: dict[str, Quantities]
    round_seconds: float = field(compare=False)
    seconds: float = field(compare=False)
    digests: dict[int, int] = field(default_factory=dict, compare=False)
    chunks: dict[str, bytes] = field(default_factory=dict, compare=False)
    mode: str = "offers"
    lending: dict[str, Lending] = field(default_factory=dict)
    attempts: Iterable[Attempt] = field(default=(), compare=False)
    total: Quantities = field(default_factory=dict)
    """The most that the cluster had of each resource."""
    round_costs: RoundCosts = field(default_factory=RoundCosts)
    """Empty unless the scenario asks for the estimate, and in a result read from a recording."""

    def __repr__(self) -> str:
        return (
            f"<Result: {self.rounds:,} rounds, {self.offers:,} offers, "
            f"{self.cluster.launched:,} tasks launched, {self.cluster.pending:,} pending>"
        )

    def summary(self) -> dict[str, Any]:
        """What `offerscope run --json` prints."""
        return {
            "rounds": self.rounds,
            "offers": self.offers,
            "seed": self.seed,
            "mode": self.mode,
            "digest": self.digest,
            "total": to_units(self.total),
            "cluster": self.cluster._asdict(),
            "frameworks": {name: outcome._asdict() for name, outcome in self.frameworks.items()},
            "roles": {
                path: {"consumed": to_units(self.consumed[path]), **outcome._asdict()}
                | self.lending.get(path, NO_LENDING)._asdict()
                for path, outcome in self.roles.items()
            },
        }

    def framework_rows(self) -> list[dict[str, Any]]:
        """One flat record for each framework, as a data frame takes them."""
        return [{"framework": name, **each._asdict()} for name, each in self.frameworks.items()]

    def role_rows(self) -> list[dict[str, Any]]:
        return [
            {"role": path, **outcome._asdict()}
            | {f"consumed_{name}": n for name, n in to_units(self.consumed[path]).items()}
            | {
                f"{side}_{name}": seconds
                for side, amounts in self.lending.get(path, NO_LENDING)._asdict().items()
                for name, seconds in amounts.items()
            }
            for path, outcome in self.roles.items()
        ]

    def job_rows(self) -> list[dict[str, Any]]:
        """One for each job that arrived."""
        return list(job_rows(self.attempts))
