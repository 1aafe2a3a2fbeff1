"""When a master runs its rounds: on the interval and, with `event_rounds`, when asked."""

from allocator.scenario import Plan
from allocator.simulation.events import moment


class RoundTimer:
    """Times are in nanoseconds. Rounds that could change nothing are jumped, if `jump` is true."""

    def __init__(self, plan: Plan, jump: bool) -> None:
        self.on_events = plan.settings.event_rounds
        self.periodic_at = 0
        """When the next periodic round is due."""
        self.quiet_until = 0
        """A round before this would find the very state in which the last one granted nothing."""
        self._interval = self._period = moment(plan.settings.interval)
        self._duration = moment(plan.duration)
        self._jump = jump
        self._wants_all = False
        self._wanted: dict[str, None] = {}

    @property
    def is_requested(self) -> bool:
        return self._wants_all or bool(self._wanted)

    def request(self, agent: str | None = None) -> None:
        """Ask for a round over one agent, or over all. Requests merge until it starts."""
        if self.on_events and agent:
            self._wanted[agent] = None
        elif self.on_events:
            self._wants_all = True

    def next_instant(
        self, after: int, at_most: int | None, now: int, next_event: int
    ) -> tuple[int, int] | None:
        """The number of the round that is due then, or `after` if none is, and the time."""
        time, jumped = max(self.periodic_at, now), 0
        if self._jump and self.quiet_until > time:
            # Land on the first round that ends after the quiet does. As an event may start a
            # round of its own, land on the one before that if there are such rounds.
            end = time + self._period - self._interval
            jumped = -((end - self.quiet_until) // self._period) - self.on_events
            jumped = min(jumped, (self._duration - 1 - time) // self._period)
            jumped = max(min(jumped, at_most - after - 1 if at_most else jumped), 0)
            time += jumped * self._period
        if self.on_events and max(next_event, now) < min(time, self._duration):
            return after, max(next_event, now)
        return (after + 1 + jumped, time) if time < self._duration else None

    def agents_of_round(self, now: int) -> list[str] | None:
        """Those that a round which started now would be over. None stands for all."""
        return None if self._wants_all or now >= self.periodic_at else list(self._wanted)

    def start_round(self, now: int) -> list[str] | None:
        """Gives the agents that it is over."""
        agents = self.agents_of_round(now)
        self._wants_all, self._wanted = False, {}
        return agents

    def end_round(self, start: int, length: int) -> bool:
        """Returns whether it was a periodic one."""
        is_periodic = start >= self.periodic_at
        if is_periodic:
            self._period = length + self._interval
            self.periodic_at = start + self._period
        return is_periodic
