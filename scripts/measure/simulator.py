"""How a large run's time divides between the allocator and the simulator, and its memory.

    python scripts/measure/simulator.py [--agents N] [--roles N] [--frameworks N] [--tasks N] ...

Inside is all the time spent in the allocator's calls: rounds, and also accepting, declining,
releasing and adding agents. Outside is the rest of `simulate`, from expanding the scenario to
compressing the recording; reading the allocator's state for the recording counts as outside.
"""

import resource
from collections.abc import Callable
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

import click

from allocator.engine import Allocator, relax_garbage_collector
from allocator.engine.calls import CALLS
from allocator.scenario import Scenario, dump_scenario, from_document
from allocator.simulation import Recording, simulate

SIZES = ["cpus:1;mem:2048", "cpus:2;mem:4096", "cpus:0.5;mem:4096", "cpus:4;mem:8192"]
WAVES = 10


def build(
    agents: int, roles: int, frameworks: int, tasks: int, rounds: int, idle: bool
) -> Scenario:
    """Ten teams to a department; each framework's tasks come in waves, in several sizes."""
    paths = [f"dept{n // 10}/team{n}" for n in range(roles * 10 // 11)]
    departments = {f"dept{n}": {"weight": 1 + n % 3} for n in range(len(paths) // 10)}

    def waves(number: int) -> list[dict[str, Any]]:
        return [
            {
                "count": max(tasks // frameworks // WAVES, 1),
                "resources": SIZES[(number + wave) % len(SIZES)],
                "arrival": (wave * rounds // WAVES + number % (rounds // WAVES or 1)),
                "duration": 10 + (number * 7 + wave * 13) % 50,
            }
            for wave in range(WAVES)
        ]

    node = "cpus:16;mem:65536;disk:500000;ports:[31000-32000]"
    return from_document(
        {
            "name": "A large cluster",
            "duration": rounds,
            "roles": departments,
            "agents": [{"name": "node", "count": agents, "resources": node}],
            "frameworks": [
                {
                    "name": f"framework-{n}",
                    "roles": [paths[n % len(paths)]],
                    "behavior": {"suppress_when_idle": not idle},
                    "tasks": waves(n),
                }
                for n in range(frameworks)
            ],
        }
    )


class Stopwatch:
    """Times every call of the allocator. What timing itself costs mostly falls outside."""

    def __init__(self) -> None:
        self.seconds = 0.0
        for name in CALLS.keys() - {"configure"} | {"decline_rest"}:
            setattr(Allocator, name, self._timed(getattr(Allocator, name)))

    def _timed(self, method: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any) -> Any:
            started = perf_counter()
            result = method(*arguments)
            self.seconds += perf_counter() - started
            return result

        return timed


def time_reading(recording: Recording) -> None:
    middle = recording.rounds // 2 or 1
    questions: dict[str, Callable[[], object]] = {
        "every role in one round": lambda: recording.roles_at(middle),
        "every framework in one round": lambda: recording.frameworks_at(middle),
        "one role in every round": lambda: recording.role_series(recording.roles[0]),
        "the cluster in every round": recording.cluster,
    }
    for question, ask in questions.items():
        started = process_time()
        ask()
        click.echo(f"reading {question}: {(process_time() - started) * 1000:.0f} ms")


@click.command(help=__doc__)
@click.option("--agents", default=10_000)
@click.option("--roles", default=1_000)
@click.option("--frameworks", default=2_000)
@click.option("--tasks", default=100_000)
@click.option("--rounds", default=100)
@click.option("--idle", is_flag=True, help="Frameworks with nothing to run do not suppress.")
@click.option("--save", type=click.Path(path_type=Path), help="Only write the scenario here.")
def main(save: Path | None, **sizes: Any) -> None:
    relax_garbage_collector()
    scenario = build(**sizes)
    if save:
        save.write_text(dump_scenario(scenario))
        return
    inside = Stopwatch()
    started, cpu = perf_counter(), process_time()
    result = simulate(scenario, record=True)
    whole, cpu = perf_counter() - started, process_time() - cpu
    outside = whole - inside.seconds
    click.echo(f"{scenario!r}\n{result!r}")
    click.echo(f"whole run {whole:.1f} s ({cpu:.1f} s of CPU)")
    click.echo(f"inside {inside.seconds:.1f} s, of which rounds {result.round_seconds:.1f} s")
    click.echo(f"outside {outside:.1f} s: {outside / inside.seconds:.2f} times the inside")
    click.echo(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
    click.echo(f"recording {sum(map(len, result.chunks.values())) / 2**20:.1f} MB")
    time_reading(Recording.of(result.chunks))


if __name__ == "__main__":
    main()
