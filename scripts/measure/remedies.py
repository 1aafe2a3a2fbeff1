"""Checks that remedies are borne out on seeds that played no part in proving them.

python scripts/measure/remedies.py                  every example
python scripts/measure/remedies.py cluster.yaml --seeds 30
"""

from collections.abc import Container, Iterator
from pathlib import Path
from time import process_time

import click

from allocator.analysis import Explanation, Remedy, explain
from allocator.analysis.changes import (
    DEFAULT_SEEDS,
    Figures,
    Subject,
    figures_of,
    find_changes,
    not_comparable,
)
from allocator.analysis.effects import DECIDING_FIGURES, find_effects
from allocator.engine import relax_garbage_collector
from allocator.examples import EXAMPLES
from allocator.scenario import Scenario, load_scenario, parse_scenario
from allocator.scenario.randomness import depends_on_seed
from allocator.simulation import simulate


def on_fresh_seeds(scenario: Scenario, seeds: int) -> list[Figures]:
    first = scenario.seed + 100 * DEFAULT_SEEDS
    if not depends_on_seed(scenario):
        return [figures_of(simulate(scenario, first))] * seeds
    return [figures_of(simulate(scenario, seed)) for seed in range(first, first + seeds)]


def faults_of(
    remedy: Remedy, framework: str, scenario: Scenario, before: list[Figures]
) -> Iterator[str]:
    """The gain must be clear again, no new loser may appear, and each loser must fare worse."""
    changed = remedy.apply(scenario)
    if simulate(changed).frameworks[framework].launched != remedy.launched:
        yield "`launched` is not the figure for the scenario's own seed"
    unjudged = not_comparable(scenario, changed)
    changes = find_changes(before, on_fresh_seeds(changed, len(before)), unjudged)
    verdicts = {name: effect.verdict for name, effect in find_effects(changes).items()}
    if verdicts.get(framework) != "better":
        yield "it has no clear gain"
    for name in verdicts.keys() - {*remedy.losers, *remedy.may_lose}:
        if verdicts[name] == "worse":
            yield f"{name} loses, and was not named"
    means = {Subject(one.scope, one.name, one.figure): one.change or 0 for one in changes}
    for name in remedy.losers:
        work, *waits, share = (
            means.get(Subject("framework", name, f), 0) for f in DECIDING_FIGURES
        )
        if work > 0 or not (work < 0 or max(waits) > 0 or share < 0):
            yield f"{name} was said to lose, and does not"


def waits_in(scenario: Scenario) -> dict[str, int | None]:
    """Each framework that waits at the end; in direct mode, each with its longest-waiting job."""
    result = simulate(scenario)
    if not scenario.is_direct:
        return {name: None for name, outcome in result.frameworks.items() if outcome.pending}
    by_wait = sorted(result.attempts, key=lambda attempt: attempt.wait)
    return {attempt.framework: attempt.job for attempt in by_wait if attempt.wait}


def timed_search(scenario: Scenario, framework: str, job: int | None) -> tuple[Explanation, str]:
    times = [process_time()]
    found = explain(scenario, framework, job=job, so_far=lambda _: times.append(process_time()))
    whole = process_time() - times[0]
    first = f"the first after {times[2] - times[0]:.1f} s" if found.remedies else "none"
    return found, f"{framework} ({found.cause}): {whole:.1f} s of CPU time, {first}"


def check(
    scenario: Scenario, seeds: int = DEFAULT_SEEDS, only: Container[str] = ()
) -> Iterator[tuple[str, list[str]]]:
    """A line for each waiting framework and each of its remedies, with the faults found."""
    before = on_fresh_seeds(scenario, seeds)
    for framework, job in waits_in(scenario).items():
        if only and framework not in only:
            continue
        found, line = timed_search(scenario, framework, job)
        yield line, ["it has no remedy"] if found.wants_remedies and not found.remedies else []
        for remedy in found.remedies:
            faults = list(faults_of(remedy, framework, scenario, before))
            yield f"  {remedy.change}: {remedy.gain} {remedy.cost}", faults


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--seeds", default=DEFAULT_SEEDS, show_default=True)
@click.option("--framework", "only", multiple=True, help="Check only these.")
def main(paths: tuple[Path, ...], seeds: int, only: tuple[str, ...]) -> None:
    relax_garbage_collector()
    scenarios = [*map(load_scenario, paths)] or [parse_scenario(one.text()) for one in EXAMPLES]
    wrong = 0
    for scenario in scenarios:
        click.echo(f"\n{scenario.name}")
        for line, faults in check(scenario, seeds, only):
            click.echo("".join([line, *(f"\n    WRONG: {fault}" for fault in faults)]))
            wrong += bool(faults)
    click.echo(f"\n{wrong} wrong")
    raise SystemExit(bool(wrong))


if __name__ == "__main__":
    main()
