"""The master flags that the allocator sees, and its clock."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from allocator.engine.sorters import sorter_fault
from allocator.errors import InputError
from allocator.resources import Quantities

SECOND = 10**9
"""The clock counts nanoseconds, as Mesos's does, so that ten steps of 0.1 s make exactly 1 s."""

DEFAULT_REFUSAL_SECONDS = 5
LONGEST_REFUSAL_SECONDS = 365 * 24 * 3600
LONGEST_STEP_SECONDS = 1e12


class Config(NamedTuple):
    allocation_interval: float = 1.0
    agent_order: str = "id"
    seed: int = 0
    min_allocatable: Sequence[Quantities] = ()
    fairness_exclude: Sequence[str] = ()
    filter_gpu_resources: bool = True
    region: str | None = None
    sorter: str = "drf"
    quota_model: str = "mesos"
    half_life: float = 7 * 24 * 3600.0
    round_cost_factor: float = 1.0
    mode: str = "offers"

    def check(self) -> None:
        if nanoseconds(self.allocation_interval) <= 0:
            raise InputError("allocation_interval must be above zero")
        check_choice("agent_order", self.agent_order, ["id", "shuffle"])
        if not self.half_life > 0:
            raise InputError("half_life must be above zero")
        if not 0 < self.round_cost_factor < float("inf"):
            raise InputError("round_cost_factor must be a number above zero")
        if why := sorter_fault(self.sorter, self.mode):
            raise InputError(why)
        check_choice("quota_model", self.quota_model, ["mesos", "hierarchical"])


def check_choice(field: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputError(f'{field} must be one of {", ".join(choices)}, not "{value}"')


def nanoseconds(seconds: float) -> int:
    if not 0 <= seconds <= LONGEST_STEP_SECONDS:
        raise InputError(f"{seconds} is not a time: use 0 to {LONGEST_STEP_SECONDS:g} seconds")
    return round(seconds * SECOND)


@lru_cache(maxsize=64)
def refusal_nanoseconds(refuse_seconds: float | None) -> int:
    """How long a framework asked to be left alone; zero if it did not."""
    if not refuse_seconds:
        return 0
    if refuse_seconds < 0:
        return DEFAULT_REFUSAL_SECONDS * SECOND
    return nanoseconds(min(refuse_seconds, LONGEST_REFUSAL_SECONDS))
