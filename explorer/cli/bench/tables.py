"""What `offerscope bench` prints for people."""

from collections.abc import Mapping
from typing import Any

from allocator.benchmarks.catalogue import BENCHMARKS
from allocator.benchmarks.growth import Growth
from allocator.benchmarks.results import ROUNDS, BenchmarkResult, ResultReport
from allocator.benchmarks.verdicts import (
    CONFIDENCE,
    BenchmarkComparison,
    SpeedVerdict,
    StageVerdict,
)
from allocator.durations import duration
from allocator.scenario.phrases import plural
from explorer.cli.terminal import memory, print_json, print_table, say

# Of a longer run of rounds, this many are shown from each end; --json has them all.
ROUNDS_AT_EACH_END = 3


def print_catalogue(as_json: bool) -> None:
    if as_json:
        print_json({"benchmarks": [benchmark.describe() for benchmark in BENCHMARKS.values()]})
        return
    rows = ([b.name, _size(b.size), b.description] for b in BENCHMARKS.values())
    print_table(["benchmark", "usual size", "what it does"], rows)


def print_result(report: ResultReport) -> None:
    rows = []
    for stage in report["stages"]:
        if stage["name"] != ROUNDS:
            rows.append(_row(stage))
            continue
        rounds = [_row(p, "  ") for p in report["phases"] if p["stage"] == ROUNDS]
        if len(rounds) > 2 * ROUNDS_AT_EACH_END + 1:
            rounds[ROUNDS_AT_EACH_END:-ROUNDS_AT_EACH_END] = [["  …", "", "", "", ""]]
        rows += [_row({**stage, "offers": report["offers"]}), *rounds]
    columns = ["phase", "median>", "spread>", "offers>", "per offer>"]
    facts = [_size(report["size"]), plural(report["repeats"], "repeat")]
    if report["headline"] == ROUNDS:
        facts.append(f"{report['engine']} engine")
    else:
        columns, rows = ["one operation", *columns[1:3]], [row[:3] for row in rows]
    if report["peak_memory_bytes"] is not None:
        facts.append(f"peak memory {memory(report['peak_memory_bytes'])}")
    say(f"{report['benchmark']}: {'; '.join(facts)}")
    print_table(columns, rows)


def _row(timed: Mapping[str, Any], indent: str = "") -> list[str]:
    offers = timed.get("offers")
    return [
        indent + timed["name"],
        duration(timed["median"]),
        f"{timed['spread']:.1%}",
        "" if offers is None else f"{offers:,}",
        duration(timed["median"] / offers) if offers else "",
    ]


def print_comparison(comparison: BenchmarkComparison, other: str, result: BenchmarkResult) -> None:
    link = "against" if comparison.verdict == "no clear change" else "than"
    say(
        f"{comparison.benchmark}: {comparison.verdict} {link} {other} "
        f"({comparison.stage}: {comparison.ratio:.3g}× the time, {_interval(comparison)})"
    )
    manner = ", in turns" if comparison.interleaved else ""
    say(f"{_size(result.size)}; {plural(result.repeats, 'repeat')}{manner}")
    for note in comparison.notes:
        say(note)
    columns = ["stage", "before>", "after>", "ratio>", f"{CONFIDENCE:.0%} interval>", "verdict"]
    say("Before and after are geometric means at one pace, so they differ from each run's medians.")
    print_table(columns, map(_stage_row, comparison.stages))


def _stage_row(stage: StageVerdict) -> list[str]:
    times = map(duration, (stage.before, stage.after))
    return [stage.stage, *times, f"{stage.ratio:.3g}×", _interval(stage), stage.verdict]


def _interval(verdict: SpeedVerdict) -> str:
    return "no interval" if verdict.low is None else f"{verdict.low:.3g} to {verdict.high:.3g}"


def print_growth(growth: Growth) -> None:
    also = f", with {' and '.join(growth.alongside)} growing too" if growth.alongside else ""
    say(f"{growth.benchmark}: {growth.headline} ∝ {growth.axis}^{growth.exponent:.2f}{also}")
    print_table(
        [growth.axis, *(f"{size:,}>" for size in growth.sizes), "exponent>"],
        ([c.name, *map(duration, c.seconds), f"{c.exponent:.2f}"] for c in growth.curves),
    )


def _size(size: Mapping[str, int]) -> str:
    return ", ".join(plural(count, part.removesuffix("s")) for part, count in size.items())
