"""The type of a run's summary, made from the records whose fields it holds."""

from typing import Any, NotRequired, get_type_hints

from typing_extensions import TypedDict

from allocator.simulation import ClusterOutcome, Outcome

Units = dict[str, float]


def as_object(name: str, record: Any, **more: Any) -> Any:
    """A named tuple's fields as keys. One with a default is absent from older runs."""
    hints = get_type_hints(record)
    keys = {k: NotRequired[v] if k in record._field_defaults else v for k, v in hints.items()}
    return TypedDict(name, keys | more)  # type: ignore[operator]


ClusterSummary = as_object("ClusterSummary", ClusterOutcome)
FrameworkSummary = as_object("FrameworkSummary", Outcome)
RoleSummary = as_object(
    "RoleSummary", Outcome, consumed=Units, lent=NotRequired[Units], borrowed=NotRequired[Units]
)


class RunSummary(TypedDict):
    rounds: int
    offers: int
    seed: int
    digest: str
    mode: NotRequired[str]
    total: NotRequired[Units]
    cluster: ClusterSummary  # type: ignore[valid-type]
    frameworks: dict[str, FrameworkSummary]  # type: ignore[valid-type]
    roles: dict[str, RoleSummary]  # type: ignore[valid-type]
