"""How much faster a sweep is with two single-process workers than with one.

    python -m tests.services python scripts/measure/sweep_workers.py [--points 200]

The first half of that line starts a PostgreSQL and a Redis for as long as the second runs.
"""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from allocator.scenario import parse_scenario
from allocator.simulation import simulate
from explorer.cli.installation import database

SEEDS = 2
SCENARIO = """
name: Sweep timing
duration: {rounds}
agents: [{{name: node, count: 100, resources: "cpus:8;mem:32768"}}]
frameworks:
  - {{name: web, roles: [prod], tasks: &tasks [{{count: 9999, resources: "cpus:1", duration: 90}}]}}
  - {{name: batch, count: 4, roles: [dev], tasks: *tasks}}
"""


def scenario_of_about(seconds: float) -> str:
    started = time.process_time()
    simulate(parse_scenario(SCENARIO.format(rounds=200)), record=True)
    return SCENARIO.format(rounds=round(200 * seconds / (time.process_time() - started)))


@contextmanager
def workers(count: int, data: str) -> Iterator[None]:
    offerscope = Path(sys.executable).with_name("offerscope")
    command = [str(offerscope), "worker", "--concurrency", "1", "--data", data]
    started = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(count)]
    try:
        for worker in started:
            if not (worker.stdout and any(b"is ready" in line for line in worker.stdout)):
                raise click.ClickException("A worker did not start.")
        yield
    finally:
        for worker in started:
            worker.terminate()
            worker.wait()


def time_sweep(text: str, points: int) -> tuple[float, list[object]]:
    """From submitting a sweep to its last point, and every point's summary."""
    from allocator.analysis.sweeps.axes import Axis
    from explorer.jobs.models import ACTIVE
    from explorer.scenarios.editing import create
    from explorer.sweeps.queueing import start

    scenario = create(text)
    started = time.perf_counter()
    weights = Axis.of("roles.prod.weight", range(1, points // SEEDS + 1))
    sweep = start(scenario.latest, [weights], SEEDS, "fast")
    while sweep.own_runs().filter(status__in=ACTIVE).exists():
        time.sleep(0.25)
    seconds = time.perf_counter() - started
    summaries = list(sweep.points.order_by("number").values_list("run__summary", flat=True))
    if None in summaries or sweep.points.filter(reused=True).exists():
        raise click.ClickException("A point failed, or was not run anew.")
    scenario.delete()  # or the next sweep would reuse its runs
    return seconds, summaries


@click.command(help=__doc__)
@click.option("--points", default=200)
@click.option("--seconds", default=1.0, help="Roughly what each point takes.")
def main(points: int, seconds: float) -> None:
    text = scenario_of_about(seconds)
    timings = []
    with TemporaryDirectory() as data, database(Path(data)):
        for count in (1, 2):
            with workers(count, data):
                timings.append(time_sweep(text, points))
            click.echo(f"{count} working: {timings[-1][0]:.1f} s for {points} points")
    (one, first), (two, second) = timings
    click.echo(f"{one / two:.2f} times as fast; results {'equal' if first == second else 'DIFFER'}")


if __name__ == "__main__":
    main()
