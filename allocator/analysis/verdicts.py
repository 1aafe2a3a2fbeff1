"""Each agent's cause, in a sentence."""

from dataclasses import dataclass

from allocator.analysis.causes import Cause
from allocator.analysis.waiting import Wait
from allocator.scenario import phrases

_DETAILS = {
    Cause.NEVER_FITS: "Even empty, it lacks {lacking}.",
    Cause.AGENT_FULL: "Running tasks leave it {lacking} short.",
    Cause.AGENT_UNAVAILABLE: "It has room, but is deactivated.",
    Cause.CONSTRAINTS: "It has room, but fails the framework's constraints.",
    Cause.GPU_AGENT: "It has room, but has GPUs, and the framework lacks GPU_RESOURCES.",
    Cause.REMOTE_REGION: "It has room, but is remote, and the framework lacks REGION_AWARE.",
    Cause.RESERVED: "What the framework may use of it is {lacking} short.",
    Cause.SUPPRESSED: "It has room, but the framework is getting no offers.",
    Cause.HELD_IN_OFFERS: "Unanswered offers leave it {lacking} short.",
    Cause.QUOTA_LIMIT: "The limit cuts the offer {lacking} short.",
    Cause.HEADROOM: "With guarantees kept back, the offer is {lacking} short.",
    Cause.BELOW_MINIMUM: "An offer of {left} is under the minimum.",
    Cause.FILTERED: "The framework's refusal holds for another {refusal}.",
    Cause.OUTRANKED: "It had room, but {rivals} came first.",
    Cause.OFFERED: "The framework is offered {left}.",
}


@dataclass(frozen=True)
class Verdict:
    agent: str
    cause: Cause
    detail: str


def find_verdicts(wait: Wait) -> tuple[Verdict, ...]:
    """One for each agent, closest misses first."""
    avoided = set(wait.avoided)
    verdicts = []
    for cause, agents in wait.agents.items():
        for agent in agents:
            detail = _DETAILS[cause].format_map(_Blanks(wait, agent))
            if agent in avoided:
                detail += " The framework stays off it, since it is due for maintenance."
            verdicts.append(Verdict(agent, cause, detail))
    return tuple(verdicts)


@dataclass
class _Blanks:
    """Works out only the blanks that a sentence has."""

    wait: Wait
    agent: str

    def __getitem__(self, blank: str) -> str:
        match blank:
            case "lacking":
                return phrases.resources(self.wait.lacking(self.agent))
            case "left":
                return phrases.resources(self.wait.obstacles[self.agent].left)
            case "refusal":
                return phrases.duration(self.wait.refusal_ends[self.agent])
        return phrases.names(self.wait.rivals[self.agent]) or "others"
