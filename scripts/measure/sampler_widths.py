"""How true the sampler's widths are, for one function with a cheap caller and a dear one.

It also shows where the samples of a sleep and of a garbage collection go.

Usage: python scripts/measure/sampler_widths.py
"""

import gc
import time

from allocator.profiling import Sampler, function_costs, sample
from allocator.profiling.sampler import COLLECTOR


def shared_work(steps: int) -> int:
    total = 0
    for step in range(steps):
        total += step * step
    return total


def cheap_caller() -> None:
    for _ in range(90):
        shared_work(300)


def dear_caller() -> None:
    shared_work(100_000)


def measure_widths() -> None:
    """The truth is the same calls timed by the CPU clock, in turns with the sampled ones."""
    sampler, truth = Sampler(), {cheap_caller: 0.0, dear_caller: 0.0}
    for _ in range(300):
        for caller in truth:
            started = time.thread_time()
            caller()
            truth[caller] += time.thread_time() - started
        with sampler:
            cheap_caller()
            dear_caller()
    stacks, whole = sampler.stacks(), sum(truth.values())
    sampled = {cost.name.split()[0]: cost.total for cost in function_costs(stacks)}
    for caller, seconds in truth.items():
        width = sampled[caller.__name__] / stacks.total
        print(f"{caller.__name__}: true {seconds / whole:.1%}, sampled {width:.1%}")
    print(f"{stacks.samples:,} samples; sampled time is {stacks.total / whole:.2f} of the true")


def measure_pauses() -> None:
    def sleep() -> None:
        time.sleep(0.005)

    def work_and_sleep() -> None:
        sleep()
        dear_caller()

    kept: list[list[int]] = [[] for _ in range(100_000)]
    cases = {"<locals>.sleep": work_and_sleep, COLLECTOR: lambda: (gc.collect(), kept)}
    for name, work in cases.items():
        stacks = sample(work)
        costs = (cost.own for cost in function_costs(stacks) if name in cost.name)
        print(f"{name}: {sum(costs) / stacks.total:.1%} of the samples")


if __name__ == "__main__":
    measure_widths()
    measure_pauses()
