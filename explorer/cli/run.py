"""`offerscope run`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import orjson

from allocator.durations import duration
from allocator.engine import relax_garbage_collector
from allocator.errors import InputError
from allocator.scenario.phrases import amounts, plural
from allocator.simulation import Outcome, Result, simulate
from explorer.cli.options import (
    INPUT,
    OUTPUT,
    engine_option,
    json_option,
    plugin_option,
    seed_option,
    set_option,
)
from explorer.cli.reading import open_scenario
from explorer.cli.saving import check_outputs, writing
from explorer.cli.terminal import print_json, print_table, progress_bar, say

MOST_ROWS = 30
OUTCOME_COLUMNS = ["Launched", "Pending", "Median wait>", "95% wait>", "Mean share>"]


@click.command("run")
@click.argument("file", metavar="SCENARIO", type=INPUT)
@seed_option
@engine_option
@click.option(
    "--trace",
    metavar="OUT",
    type=OUTPUT,
    help="Also write the calls made to the allocator, for `offerscope replay`.",
)
@set_option
@plugin_option
@json_option
def command(
    file: Path,
    seed: int | None,
    engine: str,
    trace: Path | None,
    changes: dict[str, Any],
    as_json: bool,
) -> None:
    """Simulate a scenario, and say who launched what.

    \b
    Examples:
      offerscope run cluster.yaml
      offerscope run cluster.yaml --seed 7 --json
      offerscope run cluster.yaml --plugin mine.py --set allocator.sorter=cpu-share
      offerscope run cluster.yaml --trace calls.jsonl
    """
    relax_garbage_collector()
    scenario = open_scenario(file, changes)
    check_outputs(trace, inputs=[file])
    with _tracing(trace) as write, progress_bar("Simulating") as progress:
        try:
            result = simulate(scenario, seed, engine, trace=write, progress=progress)
        except InputError as error:
            raise error.in_file(str(file)) from None
    if as_json:
        print_json(result.summary())
    else:
        _describe(scenario.name or file.name, result)


@contextmanager
def _tracing(path: Path | None) -> Iterator[Callable[[dict[str, Any]], object] | None]:
    if path is None:
        yield None
        return
    with writing(path) as file:
        yield lambda call: file.write(orjson.dumps(call, option=orjson.OPT_APPEND_NEWLINE))


def _describe(name: str, result: Result) -> None:
    cluster = result.cluster
    say(
        f"{name}: {plural(cluster.launched, 'task')} launched and {cluster.pending:,} still "
        f"pending, after {plural(result.rounds, 'round')} and {plural(result.offers, 'offer')}."
    )
    if cluster.utilisation:
        used = ", ".join(f"{name} {part:.1%}" for name, part in cluster.utilisation.items())
        say(f"Mean utilisation: {used}.")
    say()
    print_table(
        ["Framework", *OUTCOME_COLUMNS, "Offers", "First offer>"],
        [
            [name, *_cells(each), each.offers, each.first_offer_round]
            for name, each in _most_telling(result.frameworks)
        ],
    )
    print_table(
        ["Role", *OUTCOME_COLUMNS, "Consumed at the end"],
        [
            [path, *_cells(each), amounts(result.consumed[path])]
            for path, each in _most_telling(result.roles)
        ],
    )
    if max(len(result.frameworks), len(result.roles)) > MOST_ROWS:
        say(f"A table shows the {MOST_ROWS} with most tasks pending; --json lists all.")
    if cluster.pending:
        say("To see why a framework waits: offerscope explain SCENARIO --framework ID")


def _most_telling(outcomes: dict[str, Outcome]) -> list[tuple[str, Outcome]]:
    if len(outcomes) <= MOST_ROWS:
        return list(outcomes.items())
    return sorted(outcomes.items(), key=lambda row: (-row[1].pending, -row[1].launched))[:MOST_ROWS]


def _cells(outcome: Outcome) -> list[object]:
    waits = map(duration, (outcome.median_wait, outcome.p95_wait))
    return [outcome.launched, outcome.pending, *waits, f"{outcome.share:.1%}"]
