"""What one framework does in a log, counted line by line."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, pairwise

from allocator.importers.master.evidence import MeasuredFramework
from allocator.importers.master.histogram import Histogram, significant
from allocator.scenario.frameworks import EVERY_ROLE

REVIVES_KEPT = 100
SILENCE_SECONDS = 10  # an offer that is younger may well be answered just after the log ends
IN_FLIGHT_SECONDS = 10  # offers that were made before a SUPPRESS may be sent after it


class Conduct:
    def __init__(self, id: str, elapsed: float) -> None:
        """`elapsed` counts the seconds that the log has covered, and so never goes back."""
        self.counts = MeasuredFramework(id)
        self.first_seen = elapsed
        self.removed_at: float | None = None
        self.first_offer: float | None = None
        self.last_offer_time = 0.0
        self.sendings = 0
        self.holds = Histogram()
        self.stated_refusals = Histogram()
        self.filters = Histogram()
        self.declines_while_verbose = 0
        self.revives: list[float] = []
        self.awaits_launch = False
        self.last_call = (0.0, False)
        """The time of its last REVIVE or SUPPRESS, and whether that was a SUPPRESS."""
        self.roles: dict[str, tuple[float, bool]] = {}
        """The same for each role, where the allocator's lines name roles."""

    def offered(self, count: int, time: float, elapsed: float) -> None:
        self.counts.offers += count
        self.sendings += 1
        self.last_offer_time = max(time, self.last_offer_time)
        if self.first_offer is None:
            self.first_offer = elapsed

    def accepted(self, count: int) -> None:
        self.counts.accepts += count
        self.counts.revives_before_launch += self.awaits_launch
        self.awaits_launch = False

    def called(self, suppress: bool, time: float, elapsed: float) -> None:
        if time >= self.last_call[0]:
            self.last_call = time, suppress
        if suppress:
            self.counts.suppresses += 1
        else:
            self.counts.revives += 1
            self.awaits_launch = True
            if len(self.revives) < REVIVES_KEPT:
                self.revives.append(elapsed)

    def set_roles(self, roles: Sequence[str], suppress: bool, time: float) -> None:
        for role in roles:
            if time >= self.roles.get(role, (0, False))[0]:
                self.roles[role] = time, suppress

    def measured(self, elapsed: float, rounds: int, logs_filters: bool) -> MeasuredFramework:
        counts = self.counts
        end = elapsed if self.removed_at is None else self.removed_at
        present = end - self.first_seen
        refusals = self._refusals(rounds, logs_filters)
        refuse = refusals.median()
        silence = 0 if self.first_offer is None else end - self.first_offer
        is_silent = not (counts.accepts or counts.declines) and silence >= SILENCE_SECONDS
        period = steady_period(self.revives)
        # Marathon revives three times, 5 s apart, for each deployment. That is no steady pace.
        if period and counts.revives + 1 < 0.8 * present / period:
            period = None
        suppressed, since = self._suppressed()
        return replace(
            counts,
            refuse=refuse,
            refusals_vary=refuse is not None and refusals.counts[refuse] < 0.9 * refusals.total,
            hold=self.holds.median(),
            silent_for=round(silence, 3) if is_silent else None,
            revive_period=period,
            revive_gap=significant(present / counts.revives, 3) if counts.revives else None,
            suppressed=suppressed,
            offered_since_suppressing=bool(suppressed)
            and self.last_offer_time > since + IN_FLIGHT_SECONDS,
            removed=self.removed_at is not None,
        )

    def _refusals(self, rounds: int, logs_filters: bool) -> Histogram:
        """A refusal of 0 s makes no filter, so it shows only as a decline without a filter's line.

        A log that has no such line for anyone may have been cut down with grep. It is believed
        only if the framework was indeed sent offers in nearly every round.
        """
        if self.stated_refusals:
            return self.stated_refusals
        unfiltered = self.declines_while_verbose - self.filters.total
        if unfiltered > 0 and (logs_filters or self.sendings >= 0.8 * rounds):
            self.filters.add(0.0, unfiltered)
        return self.filters

    def _suppressed(self) -> tuple[list[str] | None, float]:
        """The roles, and since when."""
        time, suppress = self.last_call
        if self.roles and (latest := max(at for at, _ in self.roles.values())) >= time:
            return sorted(role for role, (_, is_on) in self.roles.items() if is_on), latest
        if suppress:
            return [EVERY_ROLE], time
        return [] if time or self.counts.offers else None, time


def steady_period(times: Sequence[float]) -> float | None:
    """The period of a timer that explains at least half of the times, if there is one."""
    gaps = [later - earlier for earlier, later in pairwise(times)]
    if len(gaps) < 2 or not (mean := (times[-1] - times[0]) / len(gaps)):
        return None
    # A few gaps can be alike by chance, so they must be closer.
    tolerance = 0.25 if len(gaps) >= 5 else 0.05
    if all(abs(gap - mean) <= tolerance * mean for gap in gaps):
        return significant(mean, 3)
    best: list[float] = []
    for first, second in combinations(times[:8], 2):
        if period := second - first:
            ticks = [first]
            for time in times:
                if abs(time - ticks[-1] - period) <= 0.03 * period:
                    ticks.append(time)
            if len(ticks) > len(best) and times[-1] - ticks[-1] <= period:
                best = ticks
    if len(best) < max(4, len(times) / 2):
        return None
    return significant((best[-1] - best[0]) / (len(best) - 1), 3)
