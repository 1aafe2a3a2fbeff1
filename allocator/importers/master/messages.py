"""What each of a master's messages means, in the words of every version."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable

from allocator.engine.config import LONGEST_REFUSAL_SECONDS
from allocator.errors import InputError
from allocator.importers.master.conduct import Conduct
from allocator.importers.master.evidence import LogFigures, MeasuredFramework
from allocator.importers.master.glog import LogLine, clock_time
from allocator.importers.master.histogram import Histogram, significant
from allocator.importers.master.pairing import CountedOffers, NamedOffers, held
from allocator.importers.master.rounds import LoggedRounds
from allocator.importers.master.timeline import LogClock, Timeline, longer
from allocator.importers.mesos.cluster import printable
from allocator.limits import MAX_FRAMEWORKS, MAX_NAME_LENGTH, MAX_ROLES
from allocator.scenario.frameworks import Behavior

UNITS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "secs": 1, "mins": 60, "hrs": 3600}
UNITS |= {"days": 86400, "weeks": 604800}
NUMBER = r"\d{1,20}(?:\.\d{1,20})?(?:e[-+]?\d{1,3})?"
TIME = rf"({NUMBER}) ?({'|'.join(UNITS)})\b"
ID = rf"([^\s`]{{1,{MAX_NAME_LENGTH}}})"
WHO = rf"framework {ID}(.*)"
# A name may hold brackets, and so may an address: scheduler(1)@10.0.0.1:8080.
NAME = re.compile(r" \((.*?)\)(?: at \S+@.*)?(?: with \S+ seconds filter)?[\s.`\"]*$")
STATED_REFUSAL = re.compile(rf" with (-?{NUMBER}|inf) seconds filter[\s.`\"]*$")
CALLS_KEPT = 1_000


class LogTally:
    """Takes a log's lines in order, and keeps only counts."""

    def __init__(self) -> None:
        self.clock, self.timeline, self.rounds = LogClock(), Timeline(), LoggedRounds()
        self.frameworks: dict[str, Conduct] = {}
        self.backlog = Histogram(5_000)
        self.cut_off = 0
        self._time = 0.0
        self._logs_filters = False
        self._roles = 0
        self._forget_what_is_under_way()
        meanings: dict[str, Callable[..., None]] = {
            rf"Sending offers \[(.*?)\] to {WHO}": self._send_named,
            rf"Sending (\d{{1,9}}) offers to {WHO}": self._send_counted,
            rf"Processing DECLINE call for offers: \[(.*?)\] for {WHO}": self._decline,
            rf"Processing (?:ACCEPT call|reply) for offers: \[([^]]*)\].*? for {WHO}": self._accept,
            rf"Processing (REVIVE|SUPPRESS) call for {WHO}": self._call,
            rf"Framework {ID} filtered (?:agent|slave) \S+ for {TIME}": self._filter,
            rf"Performed allocation for (?:(\d{{1,9}}) \w+|\w+ \S+) in {TIME}": self._round,
            rf"Removed framework {ID}": self._remove,
            r"Sending offers \[([^]]*)": self._send_cut_off,
            r"Sending \d+ offers": self._skip,
            r"Processing (?:ACCEPT|DECLINE|REVIVE|SUPPRESS) call": self._skip,
            r"Performed allocation": self._skip,
        }
        for words in (
            "(Suppressed) offers",
            "(Revived) offers",
            "(Removed) offer filters",
            "(Unsuppressed) offers and cleared filters",
        ):
            meanings[rf"{words} for (?:roles \{{(.*?)\}} of )?framework {ID}"] = self._carry_out
        self._by_start = defaultdict(list)
        for pattern, meaning in meanings.items():
            self._by_start[pattern.lstrip("(")[:7]].append((re.compile(pattern).match, meaning))

    def read(self, lines: Iterable[LogLine]) -> None:
        for time, message, file in lines:
            self._time = time
            if not self.clock.move_to(time, file):
                self._counted.settle()
                self._forget_what_is_under_way()
            for match, meaning in self._by_start.get(message[:7], ()):
                if found := match(message):
                    meaning(*found.groups())
                    break
        self._counted.settle()
        self.clock.check_direction()

    def figures(self) -> LogFigures:
        periods = self.timeline.periods()
        return LogFigures(
            start=clock_time(self.clock.first),
            end=clock_time(self.clock.last),
            seconds=round(self.clock.elapsed, 3),
            period_seconds=self.timeline.width,
            periods=periods,
            rounds=self.rounds.count,
            round_seconds=self.rounds.all.spread(),
            full_round_seconds=self.rounds.full(),
            agents=self.rounds.most_agents or None,
            busy=self.rounds.busy,
            backlog_seconds=self.backlog.spread(),
        )

    def measured_frameworks(self) -> list[MeasuredFramework]:
        whole_log = self.clock.elapsed, self.rounds.count, self._logs_filters
        measured = [conduct.measured(*whole_log) for conduct in self.frameworks.values()]
        for each in measured if self.cut_off else ():
            each.offers = max(each.offers, each.accepts + each.declines)
        return measured

    def _forget_what_is_under_way(self) -> None:
        self._named, self._counted = NamedOffers(), CountedOffers()
        self._declined_since_round: Counter[Conduct] = Counter()
        self._calls: deque[tuple[Conduct, bool, float]] = deque(maxlen=CALLS_KEPT)

    def _framework(self, id: str, after_id: str = "") -> Conduct:
        conduct = self.frameworks.get(id)
        if conduct is None:
            if len(self.frameworks) >= MAX_FRAMEWORKS:
                raise InputError(
                    f"The log names more frameworks than the limit of {MAX_FRAMEWORKS:,}. "
                    "Import a shorter part of it."
                )
            conduct = self.frameworks[id] = Conduct(printable(id), self.clock.elapsed)
        if not conduct.counts.name and (named := NAME.match(after_id[: 2 * MAX_NAME_LENGTH])):
            conduct.counts.name = printable(named[1])
        return conduct

    def _send_named(self, offers: str, id: str, after_id: str) -> None:
        ids = split(offers)
        self._send(len(ids), id, after_id)
        self._named.send(ids, self._time)

    def _send_cut_off(self, offers: str) -> None:
        """glog and syslog limit a line's length, and the framework comes after all the ids."""
        self._named.send(split(offers), self._time)
        self._skip()

    def _skip(self) -> None:
        self.cut_off += 1

    def _send_counted(self, count: str, id: str, after_id: str) -> None:
        self._counted.send(int(count), self._time, self._send(int(count), id, after_id).holds)

    def _send(self, count: int, id: str, after_id: str) -> Conduct:
        conduct = self._framework(id, after_id)
        conduct.offered(count, self._time, self.clock.elapsed)
        self.timeline.at(self._time).offers += count
        return conduct

    def _answer(self, offers: str, conduct: Conduct) -> int:
        ids = split(offers)
        for id in ids:
            self._named.answer(id, self._time, conduct.holds)
            if self._counted.sent:
                self._counted.answer(id, self._time, conduct.holds)
        return len(ids)

    def _accept(self, offers: str, id: str, after_id: str) -> None:
        conduct = self._framework(id, after_id)
        conduct.accepted(self._answer(offers, conduct))

    def _decline(self, offers: str, id: str, after_id: str) -> None:
        conduct = self._framework(id, after_id)
        count = self._answer(offers, conduct)
        conduct.counts.declines += count
        self._declined_since_round[conduct] += count
        self.timeline.at(self._time).declines += count
        if count and (stated := STATED_REFUSAL.search(after_id, max(len(after_id) - 80, 0))):
            seconds = float(stated[1])
            # As Mesos does with a refusal that is negative or too long.
            seconds = Behavior().refuse if seconds < 0 else min(seconds, LONGEST_REFUSAL_SECONDS)
            conduct.stated_refusals.add(seconds, count)

    def _filter(self, id: str, amount: str, unit: str) -> None:
        self._logs_filters = True
        self._framework(id).filters.add(in_seconds(amount, unit))

    def _round(self, agents: str | None, amount: str, unit: str) -> None:
        seconds = in_seconds(amount, unit)
        if self.rounds.add(int(agents or 0), seconds, self.clock.elapsed):
            for conduct, count in self._declined_since_round.items():
                conduct.declines_while_verbose += count
        self._declined_since_round.clear()
        period = self.timeline.at(self._time)
        period.longest_round = longer(period.longest_round, seconds)

    def _call(self, call: str, id: str, after_id: str) -> None:
        conduct, suppress = self._framework(id, after_id), call == "SUPPRESS"
        self._count_call(conduct, suppress)
        self._calls.append((conduct, suppress, self._time))

    def _count_call(self, conduct: Conduct, suppress: bool) -> None:
        conduct.called(suppress, self._time, self.clock.elapsed)
        self.timeline.at(self._time).revives += not suppress

    def _carry_out(self, verb: str, roles: str | None, id: str) -> None:
        """The allocator's line on a call. It comes as much later as the allocator is behind."""
        names = [printable(role) for role in split(roles or "")]
        if roles is not None and not names:  # an update of the framework that changed no role
            return
        conduct, suppress = self._framework(id), verb == "Suppressed"
        if (called := self._take_call(conduct, suppress)) is not None:
            self.backlog.add(wait := held(called, self._time))
            period = self.timeline.at(self._time)
            period.longest_backlog = longer(period.longest_backlog, wait)
        elif conduct.last_call != (self._time, suppress):  # UPDATE_FRAMEWORK does it too
            self._count_call(conduct, suppress)
        self._roles += len(set(names) - conduct.roles.keys())
        if self._roles > 10 * MAX_ROLES:
            raise InputError(f"The log names more roles than the limit of {10 * MAX_ROLES:,}.")
        conduct.set_roles(names, suppress, self._time)

    def _take_call(self, conduct: Conduct, suppress: bool) -> float | None:
        """When it was made. The allocator takes calls in order, so earlier ones were dropped."""
        for place, (caller, kind, time) in enumerate(self._calls):
            if caller is conduct and kind == suppress:
                for _ in range(place + 1):
                    self._calls.popleft()
                return time
        return None

    def _remove(self, id: str) -> None:
        if conduct := self.frameworks.get(id):
            conduct.removed_at = self.clock.elapsed


def split(items: str) -> list[str]:
    return items.replace(",", " ").split()


def in_seconds(amount: str, unit: str) -> float:
    return min(significant(float(amount) * UNITS[unit], 9), LONGEST_REFUSAL_SECONDS)
