"""Fits the cost of Mesos's steps to its measured rounds, and tests the fit on other clusters.

python scripts/measure/round_cost.py FOLDER

FOLDER has varied.py, which makes clusters from seeds, and varied.json, with Mesos's time for each
of their rounds. Each fifth of the clusters is held out in turn, and the rest are fitted.
"""

import json
import sys
from collections import Counter
from importlib import import_module
from math import exp, log
from pathlib import Path
from statistics import fmean

from allocator.engine import Allocator, Config, relax_garbage_collector
from allocator.engine.mesos_cost.work import NANOSECONDS, STEPS
from allocator.engine.replay import read_arguments

FOLDS = 5

Steps = dict[str, float]
Sample = tuple[Steps, float]  # A round's steps, and the nanoseconds that Mesos took.


def counts_of(trace: str) -> list[dict[str, float]]:
    (_, settings), *calls = (
        (each.pop("call"), each) for each in map(json.loads, trace.splitlines())
    )
    allocator = Allocator(Config(**read_arguments("configure", settings)))
    allocator.start_estimating()
    counts = []
    for call, fields in calls:
        getattr(allocator, call)(**read_arguments(call, fields))
        if call == "allocate" and allocator.estimator:
            counts.append(allocator.estimator.work._asdict())
    return counts


def steps_in(counts: dict[str, float]) -> Steps:
    steps: Steps = Counter()  # type: ignore[assignment]
    for name, count in counts.items():
        steps[STEPS[name][1]] += count
    return steps


def ratio(prices: Steps, sample: Sample) -> float:
    return sum(prices[step] * count for step, count in sample[0].items()) / sample[1]


def fit(samples: list[Sample]) -> Steps:
    """Each price is divided by how much too high the rounds are that it has a large part in.

    At the end, the errors in logarithms balance for every step, and no price is negative.
    """
    prices = dict.fromkeys(NANOSECONDS, 100.0)
    for _ in range(150):
        ratios = [ratio(prices, sample) for sample in samples]
        for step in prices:
            parts = [
                steps[step] / (each * time)
                for (steps, time), each in zip(samples, ratios, strict=True)
            ]
            prices[step] /= exp(fmean(map(log, ratios), parts))
    return {step: float(f"{price:.2g}") for step, price in prices.items()}


def report(title: str, ratios: list[float]) -> None:
    close = fmean(0.5 <= each <= 2 for each in ratios)
    spread = f"from {min(ratios):.2f} to {max(ratios):.2f}"
    print(f"{title}: {close:.1%} of {len(ratios)} rounds within a factor of 2, {spread}")


def measure(clusters: list[list[Sample]]) -> None:
    held_out = []
    for fold in range(FOLDS):
        prices = fit(
            [each for n, some in enumerate(clusters) if n % FOLDS != fold for each in some]
        )
        held_out += [ratio(prices, each) for some in clusters[fold::FOLDS] for each in some]
    every = [each for some in clusters for each in some]
    print("Fitted to all:", fit(every))
    report("The costs in use", [ratio(dict(NANOSECONDS), each) for each in every])
    report("Held out of the fit", held_out)


if __name__ == "__main__":
    relax_garbage_collector()
    sys.path.insert(0, sys.argv[1])
    clusters = []
    for seed, mesos in json.loads(Path(sys.argv[1], "varied.json").read_text()).items():
        counts = counts_of(import_module("varied").trace_text(int(seed)))
        times = [seconds * 1e9 for seconds in mesos["seconds"]]
        clusters.append(list(zip(map(steps_in, counts), times, strict=True)))
    measure(clusters)
