"""A log's time: how much it covers, and what happened in each period of it."""

from allocator.errors import InputError
from allocator.importers.master.evidence import LogPeriod

# Each divides the next, so that periods can be joined.
PERIOD_SECONDS = (1, 2, 10, 30, 60, 120, 600, 1800, 3600, 7200, 21600, 86400)
FEW_PERIODS, MOST_PERIODS = 60, 300
STEP_BACK_SECONDS = 60  # more than threads or a clock's correction can explain
GAP_BETWEEN_FILES_SECONDS = 600
GAP_SECONDS = 12 * 3600


class LogClock:
    """Counts the seconds that lines cover. A gap, or a jump back, is a break and adds none."""

    def __init__(self) -> None:
        self.elapsed = 0.0
        self.first = self.last = self._now = self._previous = 0.0
        self.breaks = 0
        self.first_break = (0.0, 0.0)
        self._file = -1
        self._forward = self._backward = 0

    def move_to(self, time: float, file: int) -> bool:
        """False at a break."""
        if self._file < 0:
            self.first = self.last = self._now = self._previous = time
        self._forward += time > self._previous
        self._backward += time < self._previous
        step = time - self._now
        longest = GAP_SECONDS if file == self._file else GAP_BETWEEN_FILES_SECONDS
        self._file, self._previous = file, time
        if is_continuous := -STEP_BACK_SECONDS <= step <= longest:
            if step > 0:
                self.elapsed += step
                self._now = time
        else:
            self.first_break = self.first_break if self.breaks else (self._now, time)
            self.breaks += 1
            self._now = time
        if time > self.last:
            self.last = time
        elif time < self.first:
            self.first = time
        return is_continuous

    def check_direction(self) -> None:
        if self._backward > 2 * self._forward + 2:
            raise InputError(
                "The log has its newest lines first. Save it again without journalctl's "
                "--reverse, or turn it round with tac."
            )


class Timeline:
    def __init__(self) -> None:
        self.width = PERIOD_SECONDS[0]
        self._periods: dict[int, LogPeriod] = {}

    def at(self, time: float) -> LogPeriod:
        start = int(time) // self.width * self.width
        if start not in self._periods:
            if len(self._periods) > MOST_PERIODS:
                self._widen()
                return self.at(time)
            self._periods[start] = LogPeriod(start)
        return self._periods[start]

    def periods(self) -> list[LogPeriod]:
        """In order. Those in which nothing happened are left out."""
        while self._periods and self._is_too_fine():
            self._widen()
        return [self._periods[start] for start in sorted(self._periods)]

    def _is_too_fine(self) -> bool:
        """Periods that are shorter than the time between rounds would be drawn as a comb."""
        count = (max(self._periods) - min(self._periods)) // self.width + 1
        is_comb = sum(bool(each.offers) for each in self._periods.values()) < 0.9 * count
        return count > (FEW_PERIODS if is_comb else MOST_PERIODS)

    def _widen(self) -> None:
        self.width = next((width for width in PERIOD_SECONDS if width > self.width), self.width * 2)
        narrow, self._periods = self._periods, {}
        for part in narrow.values():
            start = part.start // self.width * self.width
            whole = self._periods.setdefault(start, LogPeriod(start))
            whole.offers += part.offers
            whole.declines += part.declines
            whole.revives += part.revives
            whole.longest_round = longer(whole.longest_round, part.longest_round)
            whole.longest_backlog = longer(whole.longest_backlog, part.longest_backlog)


def longer(one: float | None, other: float | None) -> float | None:
    return other if one is None else one if other is None else max(one, other)
