"""Whether the largest scenario of each shape that the limits admit runs in the memory they promise.

python scripts/measure/largest.py                 # each at a twentieth of that size: a minute
python scripts/measure/largest.py --whole jobs    # one at its full size, with 2 GB allowed

A share above 1 means that a figure in allocator/scenario/footprint.py is too low.
"""

import multiprocessing
import resource
import sys
import time
from bisect import bisect_left
from collections.abc import Callable
from typing import Any

import orjson

from allocator.engine import relax_garbage_collector
from allocator.limits import MAX_RUN_MEGABYTES
from allocator.scenario import Scenario, parse_scenario
from allocator.scenario.footprint import costs, too_large_to_run
from allocator.scenario.size_checks import past_limits
from allocator.simulation import simulate

Document = dict[str, Any]

NODE, TASK, TINY = "cpus:8;mem:32768", "cpus:1;mem:1024", "cpus:0.001;mem:1"
LONG = {"distribution": "exponential", "mean": "1h"}
ANY_SIZE = {"distribution": "uniform", "min": 1, "max": 100}
MANY_PORTS = ",".join(f"{n * 4}-{n * 4 + 1}" for n in range(200))


def cluster(agents: int = 1, copies: int = 1, node: str = NODE, **framework: object) -> Document:
    return {
        "duration": "3s",
        "agents": [{"name": "node", "count": agents, "resources": node}],
        "frameworks": [{"name": "app", "count": copies, **framework}],
    }


def tasks(count: int, resources: str = TASK, **rest: object) -> list[Document]:
    return [{"count": count, "resources": resources, **rest}]


def tree(leaves: int, depth: int) -> Document:
    levels = [{"name": "org", "count": leaves}, {"name": "/".join("a" * depth), "weight": 2}]
    return {"role_trees": [{"name": "tree", "levels": levels}]}


SHAPES: dict[str, Callable[[int], Document]] = {
    "agents": lambda n: cluster(n, 10, tasks=tasks(n // 2)),
    "ports": lambda n: cluster(
        n, 10, f"{NODE};ports:[{MANY_PORTS}]", tasks=tasks(n // 10, f"{TASK};ports:[0-0]")
    ),
    "frameworks": lambda n: cluster(2 * n, n, tasks=tasks(15, running_on="node")),
    "subscriptions": lambda n: cluster(1, n, roles=[f"role{i}" for i in range(50)]),
    "constraints": lambda n: cluster(
        1, n, constraints=[[{"attribute": "a", "test": "exists"}] * 999]
    ),
    "roles": lambda n: cluster() | tree(n, depth=20),
    "jobs": lambda n: cluster(n // 50 + 1, 100, tasks=tasks(n, TINY, duration=LONG)),
    "sizes": lambda n: cluster(1, n, tasks=tasks(5000, size=ANY_SIZE)),
    "holdings": lambda n: cluster(n, 200, running=[{"agent": "node", "resources": TINY}]),
    "events": lambda n: (
        cluster(2)
        | {"scale": {"cluster": n}, "events": [{"at": 1, "activate_agent": "node"}] * 500}
    ),
}


def is_refused(document: Document) -> bool:
    scenario = Scenario.model_validate(document)
    return any(past_limits(scenario)) or bool(too_large_to_run(scenario))


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def run(name: str, size: int) -> str:
    resource.setrlimit(resource.RLIMIT_AS, (MAX_RUN_MEGABYTES * 2**20,) * 2)
    empty = peak_megabytes()
    scenario = parse_scenario(orjson.dumps(SHAPES[name](size)))
    simulate(scenario, record=True)
    used, estimate = peak_megabytes() - empty, sum(cost[2] for cost in costs(scenario)) / 2**20
    return (
        f"{name:14} n = {size:7,}  {used:5,.0f} MB of an estimated {estimate:5,.0f}: "
        f"{used / estimate:.2f}  ({time.process_time():.0f} s)"
    )


def main(arguments: list[str]) -> None:
    relax_garbage_collector()
    share = 1 if "--whole" in arguments else 20
    for name in [each for each in arguments if each != "--whole"] or SHAPES:
        refused = bisect_left(range(300_000), True, 1, key=lambda n: is_refused(SHAPES[name](n)))
        with multiprocessing.get_context("fork").Pool(1) as process:
            print(process.apply(run, [name, (refused - 1) // share]), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
