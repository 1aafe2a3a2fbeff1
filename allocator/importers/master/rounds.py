"""The times of the rounds in a log."""

from collections import defaultdict

from allocator.importers.master.evidence import TimeSpread
from allocator.importers.master.histogram import Histogram

EXACT_ROUNDS = 20_000
LONGEST_PAUSE = 60  # between two rounds' lines; after a longer one, GLOG_v was off meanwhile


class LoggedRounds:
    def __init__(self) -> None:
        self.count = 0
        self.most_agents = 0
        self.all = Histogram(EXACT_ROUNDS)
        self._by_size: defaultdict[int, Histogram] = defaultdict(lambda: Histogram(EXACT_ROUNDS))
        self._last: float | None = None
        self._in_rounds = self._watched = 0.0

    def add(self, agents: int, seconds: float, elapsed: float) -> bool:
        """Whether the log has been verbose ever since the round before."""
        self.count += 1
        self.most_agents = max(agents, self.most_agents)
        self.all.add(seconds)
        self._by_size[agents.bit_length()].add(seconds)
        previous, self._last = self._last, elapsed
        if previous is None or elapsed - previous - seconds > LONGEST_PAUSE:
            return False
        self._in_rounds += seconds
        self._watched += elapsed - previous
        return True

    @property
    def busy(self) -> float | None:
        return round(min(self._in_rounds / self._watched, 1), 4) if self._watched else None

    def full(self) -> TimeSpread | None:
        """Of those that covered about as many agents as the largest did."""
        top = self.most_agents.bit_length()
        together = Histogram(EXACT_ROUNDS)
        for size in (top, top - 1) if top > 2 else (top,) if top else ():
            for seconds, count in self._by_size[size].counts.items():
                together.add(seconds, count)
            together.largest = max(together.largest, self._by_size[size].largest)
        return together.spread()
