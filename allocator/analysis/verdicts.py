"""Each agent's cause, in a sentence."""

from dataclasses import dataclass

from allocator.analysis.causes import description_of
from allocator.analysis.judge import Cause
from allocator.analysis.waiting import DirectWait, OfferWait, Wait
from allocator.scenario import phrases


@dataclass(frozen=True)
class AgentVerdict:
    agent: str
    cause: Cause
    detail: str


def find_verdicts(wait: Wait) -> tuple[AgentVerdict, ...]:
    """One for each agent, closest misses first."""
    avoided = set(wait.avoided)
    verdicts = []
    for cause, agents in wait.agents.items():
        for agent in agents:
            detail = description_of(cause, wait).verdict.format_map(_Blanks(wait, agent))
            if agent in wait.passed_over:
                detail = "It has room, but this round is over other agents alone."
            if agent in avoided:
                detail += " The framework stays off it, since it is due for maintenance."
            verdicts.append(AgentVerdict(agent, cause, detail))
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
            case "running" if isinstance(self.wait, DirectWait):
                jobs = self.wait.running[self.agent]
                names = [f"job {job.number:,} of {job.workload.framework}" for job in jobs]
                return phrases.names(names) or "executors"
            case "refusal" if isinstance(self.wait, OfferWait):
                return phrases.duration(self.wait.refusal_ends[self.agent])
        return phrases.names(self.wait.rivals[self.agent]) or "others"
