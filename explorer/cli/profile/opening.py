"""The stacks that a file stands for: those in a profile, or those sampled from a scenario."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from allocator.engine import relax_garbage_collector
from allocator.errors import InputError, Problem
from allocator.formats import Purpose, purpose_of
from allocator.profiling import Stacks, read_profiles
from allocator.scenario import Scenario
from allocator.simulation import Simulation
from allocator.simulation.profiler import RunProfiler, slowest_round
from explorer.cli.reading import open_scenario, read_file_or_dash
from explorer.cli.terminal import progress_bar, warn

SLOWEST = "slowest"


def is_scenario(path: Path) -> bool:
    """JSON may be either a scenario or a profile, so its content decides."""
    if path.suffix.lower() == ".json" and path.is_file():
        data = read_file_or_dash(path)
        return b'"agents"' in data and purpose_of(data) == Purpose.SCENARIO
    return path.suffix.lower() in (".yaml", ".yml")


@dataclass
class Sampling:
    """Samples scenarios alike: the slowest round of the first is also taken from the next."""

    rounds: str | None
    seed: int | None
    engine: str
    changes: dict[str, Any]

    def stacks(self, path: Path) -> Stacks:
        relax_garbage_collector()
        scenario = open_scenario(path, self.changes)
        try:
            with progress_bar("Sampling") as progress:
                if self.rounds == SLOWEST:
                    run = Simulation(scenario, self.seed, self.engine)
                    self.rounds = str(slowest_round(run, progress))
                rounds = RunProfiler(scenario, self.seed, self.engine, *self._ends(scenario))
                stacks = rounds.sample(lambda stage: progress)
        except InputError as error:
            raise error.in_file(str(path)) from None
        if rounds.label:
            stacks.event += f" of {rounds.label}"
        return stacks

    def _ends(self, scenario: Scenario) -> tuple[int, int] | tuple[None, None]:
        """A direct run does not know its last round beforehand, and refuses a later one itself."""
        if self.rounds is None:
            return None, None
        found = re.fullmatch(r"([0-9]{1,12})(?:-([0-9]{1,12}))?", self.rounds)
        first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
        most = last if scenario.is_direct else scenario.rounds
        if not 1 <= first <= last <= most:
            within = "from 1 up" if scenario.is_direct else f"within 1-{most}"
            message = f'"{self.rounds}" is not {SLOWEST}, or a round or a range {within}.'
            raise InputError(Problem(message, field="--round"))
        return first, last


def open_profile(path: Path, event: str | None, prefer: str | None = None) -> Stacks:
    try:
        profiles = read_profiles(read_file_or_dash(path))
    except InputError as error:
        raise error.in_file(str(path)) from None
    listing = ", ".join(f"{n} ({each.event or 'unnamed'})" for n, each in enumerate(profiles, 1))
    named = [
        each for each in profiles if (event or prefer) in (each.event, each.event.split(":")[0])
    ]
    numbered = [each for number, each in enumerate(profiles, 1) if event == str(number)]
    if event and not (named or numbered):
        raise InputError(
            Problem(f'There is no event "{event}". The file has {listing}.', str(path))
        )
    stacks = (named or numbered or profiles)[0]
    if len(profiles) > 1 and not event:
        number = profiles.index(stacks) + 1
        warn(f"{path}: holds profiles {listing}. This is {number}; choose another with --event.")
    return stacks
