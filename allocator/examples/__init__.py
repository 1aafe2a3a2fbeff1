"""Scenarios that run in one click, in the order in which they teach best."""

from dataclasses import dataclass
from pathlib import Path

__all__ = ["EXAMPLES", "Example"]


@dataclass(frozen=True)
class Example:
    """A scenario file, where its run opens, and whom to ask "why" about. No round is the last."""

    slug: str
    title: str
    look_at: str
    tab: str
    framework: str | None = None
    round: int | None = None
    step: int | None = None

    @property
    def path(self) -> Path:
        return Path(__file__).with_name(f"{self.slug}.yaml")

    def text(self) -> str:
        return self.path.read_text(encoding="utf-8")


EXAMPLES = (
    Example(
        "drf-basics",
        "Fair sharing in five turns",
        "Start here. Two teams want different things from one machine. Step through five rounds, "
        "and see why each offer goes to the team that is behind.",
        tab="rounds",
        round=1,
        step=1,
    ),
    Example(
        "starved-framework",
        "Starving beside idle agents",
        "A third of the cluster is empty, yet analytics gets no offer. The why tab names the "
        "cause and proves a fix.",
        tab="why",
        framework="analytics",
    ),
    Example(
        "company",
        "A morning at an online shop",
        "300 agents and three levels of roles. See what a model-training burst does to the "
        "builds, and to a limit that should have stopped it.",
        tab="overview",
        framework="ci-builds",
    ),
    Example(
        "slow-master",
        "A slow master",
        "Services at their limit never suppress, so each round takes seconds and builds wait for "
        "it. Ask the rounds tab what a round costs Mesos, and what would shorten it.",
        tab="rounds",
    ),
    Example(
        "weights",
        "A weight changes the split",
        "At 150 seconds the weight of search goes up. It grows to four times each of the others, "
        "but only as running tasks finish.",
        tab="roles",
    ),
    Example(
        "unused-guarantee",
        "The price of a guarantee",
        "Builds queue while 40 CPUs sit idle, kept back for payments. In return, payments gets "
        "them at once at its peak.",
        tab="quota",
        framework="jenkins",
    ),
    Example(
        "hoarded-offers",
        "One framework sits on its offers",
        "Nothing is running, yet nothing is free: the whole cluster is on offer to one framework "
        "that does not answer.",
        tab="roles",
        framework="web",
    ),
    Example(
        "subrole-escapes-limit",
        "A subrole escapes its parent's limit",
        "The role eng is limited to 24 CPUs and uses 64, because Mesos does not cap eng/ml.",
        tab="quota",
        framework="builds",
    ),
    Example(
        "gpu-lending",
        "Keep, lend or reclaim idle GPUs",
        "One team needs its half of the GPUs for two hours a day. See what lending them out "
        "gains, and what taking them back costs.",
        tab="quota",
        framework="experiments",
    ),
    Example(
        "backfill",
        "Small jobs fill the gap",
        "A job that needs the whole cluster is promised a start. Short jobs use the idle nodes "
        "until then, without delaying it.",
        tab="overview",
        framework="weather-model",
    ),
    Example(
        "hierarchical-drf",
        "Starved by a sibling's GPUs",
        "A team that wants only CPUs gets none, because its sibling holds all the GPUs. "
        "H-DRF cures that.",
        tab="roles",
        framework="reports",
    ),
)
