"""The least value of a field that meets a target on every seed, and the words for it."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from allocator.analysis.sweeps.axes import magnitude, value_text
from allocator.analysis.sweeps.grid import Setting
from allocator.analysis.sweeps.search import next_ranks
from allocator.analysis.sweeps.targets import Target
from allocator.resources.quantities import minus
from allocator.scenario import phrases

if TYPE_CHECKING:
    from allocator.analysis.sweeps.results import Sweep

MOST_ALTERNATIVES = 8


class SearchLine:
    """The settings that differ only in the searched field, from its least value up."""

    def __init__(self, settings: list[Setting], misses: dict[int, float]) -> None:
        self.settings, self.misses = settings, misses
        self.least = min((rank for rank, miss in misses.items() if not miss), default=None)
        self.wanted = [settings[rank] for rank in next_ranks(len(settings), misses)]


class Sizing:
    """A search so far. It has one line for each combination of the other fields' values."""

    def __init__(self, sweep: "Sweep", target: Target) -> None:
        self._sweep, self.target = sweep, target
        self.field = sweep.grid.searched.field
        by_others = defaultdict(list)
        for setting in sweep.settings_by(target.figure):
            by_others[self._others(setting)].append(setting)
        self._lines = [self._line(settings) for settings in by_others.values()]

    def _others(self, setting: Setting) -> tuple[str, ...]:
        return tuple(repr(v) for field, v in setting.changes.items() if field != self.field)

    def _line(self, settings: list[Setting]) -> SearchLine:
        settings.sort(key=lambda setting: magnitude(setting.changes[self.field]) or 0)
        misses = {
            rank: self.target.miss(setting.values)
            for rank, setting in enumerate(settings)
            if all(reading.ended for reading in self._sweep.readings_of(setting))
        }
        return SearchLine(settings, misses)

    @property
    def wanted(self) -> list[Setting]:
        """The settings to run next. Empty once the search is over."""
        return [setting for line in self._lines for setting in line.wanted]

    @property
    def met(self) -> list[Setting]:
        lines = self._lines
        return [line.settings[n] for line in lines for n, miss in line.misses.items() if not miss]

    @cached_property
    def _leading(self) -> SearchLine:
        """The line with the least answer; with none, the one that comes closest."""

        def standing(line: SearchLine) -> tuple[float, float]:
            least = math.inf if line.least is None else line.least
            return least, min(line.misses.values(), default=math.inf)

        return min(self._lines, key=standing)

    @property
    def smallest(self) -> Setting | None:
        """The least so far that meets the target. Of equals, the first."""
        line = self._leading
        return None if line.least is None else line.settings[line.least]

    @property
    def answer(self) -> str:
        seeds = len(self._sweep.grid.seeds)
        label = self.target.figure.measure.label
        aim = f"keeps {label} {self.target}" + (f" on all {seeds} seeds" if seeds > 1 else "")
        if smallest := self.smallest:
            least = "least so far" if self.wanted else "least"
            return f"The {least} that {aim} is {self._sweep.grid.describe(smallest)}."
        if self.wanted:
            return f"No value so far {aim}."
        line = self._leading
        first, last = (self._value(line.settings[end]) for end in (0, -1))
        tried = (
            "" if len(line.misses) == len(line.settings) else f" of the {len(line.misses)} tried"
        )
        return f"No value{tried} from {first} to {last} is enough: none {aim}."

    def details(self) -> Iterator[str]:
        line = self._leading
        if line.least is None:
            yield from self._closest(line)
            return
        smallest = line.settings[line.least]
        reached = f"At {self._value(smallest)} it is {self._worst(smallest)}."
        yield f"{reached} {self._hardware(smallest)}".rstrip()
        if not line.least:
            yield "That is the least value given, so less may be enough too."
        elif line.least - 1 in line.misses:
            yield self._one_step_less(line.settings[line.least - 1], smallest)
        if worse := sorted(n for n, miss in line.misses.items() if miss and n > line.least):
            values = phrases.names([self._value(line.settings[rank]) for rank in worse])
            yield f"More does not always help: it is missed again at {values}."
        if pending := self._sweep.mean_of(smallest, "pending"):
            yield f"That run ends with {phrases.plural(math.ceil(pending), 'task')} still waiting."
        for other in [each for each in self._lines if each is not line][:MOST_ALTERNATIVES]:
            yield self._alternative(other)

    def _value(self, setting: Setting) -> str:
        return value_text(setting.changes[self.field])

    def _worst(self, setting: Setting) -> str:
        worst = self.target.worst(setting.values)
        if worst is None:
            return "without a value"
        varies = len(set(setting.values)) > 1
        return self.target.figure.measure.text(worst) + " on the worst seed" * varies

    def _hardware(self, setting: Setting) -> str:
        facts, value = self._sweep.facts, magnitude(setting.changes[self.field]) or 0
        total = phrases.amounts(self._sweep.total_of(setting))
        if facts.agent_size:
            agents = phrases.plural(int(value), "agent")
            return f"That is {agents} with {facts.agent_size} each, in a cluster of {total}."
        if self.field == "scale.cluster" and facts.agents:
            agents = phrases.plural(math.ceil(round(facts.agents * value, 6)), "agent")
            return f"That is {agents}, with {total} in all."
        return ""

    def _one_step_less(self, less: Setting, smallest: Setting) -> str:
        saved = minus(self._sweep.total_of(smallest), self._sweep.total_of(less))
        if error := next((r.error for r in self._sweep.readings_of(less) if r.error), None):
            return f"One step less, {self._value(less)}, does not run: {error}"
        at = "" if None in less.values else "at "
        saving = f"saves {phrases.amounts(saved)}, and " if saved else ""
        return f"One step less, {self._value(less)}, {saving}leaves it {at}{self._worst(less)}."

    def _closest(self, line: SearchLine) -> Iterator[str]:
        rank = min(line.misses, key=lambda rank: (line.misses[rank], -rank), default=None)
        if rank is None or self.wanted:
            return
        if math.isinf(line.misses[rank]):
            yield "The figure has no value in any of these settings. Try another."
            return
        closest = line.settings[rank]
        yield f"The closest is {self._sweep.grid.describe(closest)}, at {self._worst(closest)}."
        if len(set(line.misses.values())) == 1:
            yield "This field makes no difference to the figure. Try another."
        elif rank == len(line.settings) - 1:
            still_helps = sum(miss == line.misses[rank] for miss in line.misses.values()) == 1
            yield "Try larger values." if still_helps else "More has stopped helping by then."

    def _alternative(self, line: SearchLine) -> str:
        others = self._sweep.grid.describe(line.settings[0], without=self.field)
        if line.least is None:
            return f"With {others}, no value {'so far' if line.wanted else 'tried'} is enough."
        too = " too" * (line.least == self._leading.least)
        return f"With {others}, it takes {self._value(line.settings[line.least])}{too}."
