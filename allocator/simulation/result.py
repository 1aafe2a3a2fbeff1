"""How a run went."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from allocator.resources import Quantities, to_units


class Outcome(NamedTuple):
    """How a framework fared, or a role with all below it.

    Waits are in seconds, and a task that never launched counts with its wait so far. `share` is
    the dominant share of what it was allocated, on average over the run.
    """

    launched: int
    pending: int
    finished: int
    offers: int
    first_offer_round: int | None
    median_wait: float | None
    p95_wait: float | None
    share: float


class ClusterOutcome(NamedTuple):
    """`makespan` is None unless every task with a duration finished. `fairness` is Jain's index."""

    launched: int
    pending: int
    finished: int
    median_wait: float | None
    p95_wait: float | None
    utilisation: dict[str, float]
    makespan: float | None
    slowdown: float | None
    fairness: float | None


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
    total: Quantities = field(default_factory=dict)
    """The most that the cluster had of each resource."""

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
            "digest": self.digest,
            "total": to_units(self.total),
            "cluster": self.cluster._asdict(),
            "frameworks": {name: outcome._asdict() for name, outcome in self.frameworks.items()},
            "roles": {
                path: {"consumed": to_units(self.consumed[path]), **outcome._asdict()}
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
            for path, outcome in self.roles.items()
        ]
