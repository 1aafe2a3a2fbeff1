"""What an explanation costs, and how often a comparison sees a change where there is none.

python scripts/measure/simulator.py --save large.yaml
python scripts/measure/analysis.py cause large.yaml
python scripts/measure/analysis.py false-alarms allocator/examples/weights.yaml
"""

from pathlib import Path
from time import process_time

import click

from allocator.analysis import compare, explain
from allocator.analysis.changes import DEFAULT_SEEDS
from allocator.engine import relax_garbage_collector
from allocator.scenario import edit_scenario, load_scenario
from allocator.simulation import Simulation

scenario_argument = click.argument("path", metavar="SCENARIO", type=click.Path(path_type=Path))


@click.group(help=__doc__)
def main() -> None:
    relax_garbage_collector()


@main.command()
@scenario_argument
def cause(path: Path) -> None:
    """The CPU time of a run, and of explaining its longest queue in the last round."""
    scenario = load_scenario(path)
    started = process_time()
    simulation = Simulation(scenario)
    simulation.run_to(simulation.rounds)
    framework = max(simulation.schedulers.values(), key=lambda scheduler: scheduler.pending).id
    simulation.finish()
    run = process_time() - started
    del simulation

    started = process_time()
    explanation = explain(scenario, framework, remedies=False)
    explanation.as_json()
    explaining = process_time() - started
    click.echo(f"{scenario!r}\n{explanation.sentence}")
    click.echo(f"run {run:.2f} s, cause {explaining:.2f} s: {explaining / run:.2f} times the run")


@main.command()
@scenario_argument
@click.option("--trials", default=100)
def false_alarms(path: Path, trials: int) -> None:
    """Compare a scenario with itself, on seeds that no other trial or side uses."""
    scenario = edit_scenario(load_scenario(path), {"allocator.agent_order": "shuffle"})
    alarms = differing = 0
    for trial in range(trials):
        first_seeds = [(2 * trial + side) * DEFAULT_SEEDS for side in (0, 1)]
        before, after = (edit_scenario(scenario, {"seed": seed}) for seed in first_seeds)
        found = compare(before, after)
        alarms += found.changed
        differing += any(change.change for change in found.changes)
    click.echo(f"called changed in {alarms} of {trials} trials; the means differed in {differing}")


if __name__ == "__main__":
    main()
