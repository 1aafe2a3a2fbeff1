"""How time and memory grow when a scenario's count, or a pair of them, is made ten times larger.

python scripts/measure/growth.py                  # every count, and every pair
python scripts/measure/growth.py tasks ports      # only these, and their pairs

Each scenario is read, checked, run and recorded in a process of its own. Time is processor time,
and memory is the peak above the empty process. "work" is the largest growth of what has to be
handled whatever the program: the text, the offers made, or a product such as copies x tasks.
A line that is too high is measured again, and the least time of each size counts.
"""

import math
import multiprocessing
import resource
import signal
import sys
import time
from collections.abc import Mapping
from itertools import combinations
from typing import Any, NamedTuple

import orjson

from allocator.engine import relax_garbage_collector
from allocator.scenario import review_scenario
from allocator.simulation import simulate

Counts = Mapping[str, int]

ALLOWED = 1.5  # times the growth of the work, or of the count itself
MOST_TRIES = 4
MOST_SECONDS = 6  # for one scenario; none should come near it
LEAST_MEGABYTES = 2.0  # below this, the peak shows only how Python's allocator rounds

USUAL = {
    "agents": 250,
    "agent entries": 150,
    "scale": 25,
    "attributes": 100,
    "resource names": 50,
    "reservations": 50,
    "port ranges": 200,
    "frameworks": 200,
    "framework entries": 100,
    "roles of a framework": 100,
    "constraints": 100,
    "task entries": 200,
    "tasks": 1000,
    "random tasks": 500,
    "tasks on one port": 60,
    "running_on": 400,
    "agents filled at the start": 200,
    "holdings": 40,
    "roles": 200,
    "tree leaves": 200,
    "role depth": 3,
    "events": 200,
    "rounds": 40,
}
AGENTS = ("agents", "agent entries", "scale")
FRAMEWORKS = ("frameworks", "framework entries")
ROLES = ("roles", "tree leaves", "roles of a framework", "role depth")
# Each of these is a number of separate things in a run: the product of the counts that it names.
PRODUCTS = [
    *((*AGENTS, each) for each in ("events", "holdings")),
    ("scale", "agents filled at the start"),
    ("rounds", "agents filled at the start"),
    *((*AGENTS, "rounds", each) for each in ("resource names", "reservations", "port ranges")),
    *(
        (*AGENTS, "rounds", each) for each in ("constraints", "role depth")
    ),  # gone through for each offer
    # A summary gives every resource for every framework and role.
    *((each, "resource names") for each in (*FRAMEWORKS, *ROLES)),
    ("agent entries", "attributes"),
    ("framework entries", "constraints"),
    *((*FRAMEWORKS, each) for each in ("roles of a framework", "running_on", "holdings")),
    *((*FRAMEWORKS, "task entries", each) for each in ("tasks", "random tasks")),
    (*FRAMEWORKS, "tasks on one port"),
    ("roles", "role depth"),
    ("tree leaves", "role depth"),
    ("roles of a framework", "role depth"),
]


def agent(counts: Counts, number: int) -> dict[str, Any]:
    ports = ",".join(f"{n * 10}-{n * 10 + 4}" for n in range(1, counts.get("port ranges", 1) + 1))
    custom = "".join(f";r{n}:8" for n in range(counts.get("resource names", 0)))
    reserved = [
        {"amounts": "cpus:1;mem:512", "reservations": [{"role": "db", "labels": {"id": str(n)}}]}
        for n in range(counts.get("reservations", 0))
    ]
    return {
        "name": f"node{number}",
        "count": counts.get("agents", 1 if "agent entries" in counts else 10),
        "resources": [{"amounts": f"cpus:32;mem:65536;ports:[{ports}]{custom}"}, *reserved],
        "attributes": {f"a{n}": "x" for n in range(counts.get("attributes", 1))},
    }


def framework(counts: Counts, number: int) -> dict[str, Any]:
    task, tiny = {"resources": "cpus:1;mem:1024", "duration": 2}, "cpus:0.001;mem:1"
    size = {"distribution": "uniform", "min": 1, "max": 4}
    varying = {"distribution": "exponential", "mean": 3}
    entries = range(counts.get("task entries", 1))
    tasks = [task | {"count": counts.get("tasks", 3), "arrival": n % 3} for n in entries]
    if count := counts.get("random tasks"):
        tasks += [task | {"count": count, "size": size, "duration": varying} for _ in entries]
    if count := counts.get("tasks on one port"):
        tasks += [{"count": count, "resources": "cpus:1;ports:[10-10]", "duration": varying}]
    if count := counts.get("running_on"):
        hosts = [f"node{n}" for n in range(counts.get("agent entries", 1))]
        on = "cpus:0.001;mem:1"
        tasks += [{"count": count, "resources": on, "duration": varying, "running_on": hosts}]
    roles = [role(counts, f"team{n}") for n in range(counts.get("roles of a framework", 1))]
    tests = [
        {"attribute": f"z{n}", "test": "not_exists"} for n in range(counts.get("constraints", 0))
    ]
    return {
        "name": f"app{number}",
        "count": counts.get("frameworks", 1 if "framework entries" in counts else 3),
        "roles": ["db"] if "reservations" in counts and len(roles) == 1 else roles,
        "constraints": [tests] if tests else {},
        "tasks": tasks,
        "running": [{"agent": "node0", "resources": tiny}] * counts.get("holdings", 0),
    }


def role(counts: Counts, name: str) -> str:
    return "/".join([name, *["sub"] * (counts.get("role depth", 1) - 1)])


def scenario(counts: Counts) -> str:
    """Whatever `counts` does not name is absent or very small, so that it hides nothing."""
    document: dict[str, Any] = {
        "duration": counts.get("rounds", 4),
        "scale": {"cluster": counts.get("scale", 1)},
        "roles": {role(counts, f"team{n}"): {"weight": 2} for n in range(counts.get("roles", 0))},
        "agents": [agent(counts, n) for n in range(counts.get("agent entries", 1))],
        "frameworks": [framework(counts, n) for n in range(counts.get("framework entries", 1))],
        "events": [{"at": 1, "activate_agent": "node0"}] * counts.get("events", 0),
    }
    if leaves := counts.get("tree leaves"):
        levels = [{"name": role(counts, "leaf"), "count": leaves}]
        document["role_trees"] = [{"name": "tree", "levels": levels}]
    if filled := counts.get("agents filled at the start"):
        tasks = [{"count": 40, "resources": "cpus:1;mem:1024", "running_on": "full"}]
        document["agents"] += [{"name": "full", "count": filled, "resources": "cpus:8;mem:8192"}]
        document["frameworks"] += [{"name": "filler", "count": filled // 5, "tasks": tasks}]
    return orjson.dumps(document).decode()


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    characters: int
    offers: int


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def give_up(*_: object) -> None:
    raise TimeoutError


def run(text: str) -> Cost:
    simulate(review_scenario(scenario({}))[0], record=True)  # touches the pages that any run needs
    empty, started = peak_megabytes(), time.process_time()
    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
    try:
        offers = simulate(review_scenario(text)[0], record=True).offers
    except TimeoutError:
        offers = 0
    megabytes = max(peak_megabytes() - empty, LEAST_MEGABYTES)
    return Cost(time.process_time() - started, megabytes, len(text), max(offers, 1))


def measure(counts: Counts) -> Cost:
    with multiprocessing.get_context("fork").Pool(1) as process:
        return process.apply(run, [scenario(counts)])


def report(names: tuple[str, ...]) -> bool:
    """Prints one line, and says whether its growth is explained."""
    product = max(math.prod(10 for name in names if name in each) for each in PRODUCTS)
    # Two counts that multiply start lower, so that their product is of a usual size.
    sizes = {name: USUAL[name] if product <= 10 else round(USUAL[name] ** 0.4) for name in names}
    larger = {name: 10 * size for name, size in sizes.items()}
    per_offer = 10 if "constraints" in names else 1  # each offer's agent meets every test
    pairs = []
    for _ in range(MOST_TRIES):
        pairs.append((measure(sizes), measure(larger)))
        usual, tenfold = (min(costs) for costs in zip(*pairs, strict=True))
        seconds, memory, characters, offers = (
            large / small for large, small in zip(tenfold, usual, strict=True)
        )
        work = max(10, product, characters, offers * per_offer)
        if explained := max(seconds, memory) <= ALLOWED * work and tenfold.seconds < MOST_SECONDS:
            break
    print(
        f"{' x '.join(names):46} time {seconds:6.1f}  memory {memory:6.1f}  work {work:6.1f}"
        f"  ({tenfold.seconds:.2f} s, {tenfold.megabytes:.0f} MB)",
        "" if explained else "UNEXPLAINED",
        flush=True,
    )
    return bool(explained)


def main(chosen: list[str]) -> None:
    relax_garbage_collector()
    simulate(review_scenario(scenario({}))[0], record=True)  # imports what a run needs
    names = chosen or list(USUAL)
    results = [report(each) for size in (1, 2) for each in combinations(names, size)]
    print(f"{results.count(False)} of {len(results)} grow faster than their work explains.")
    sys.exit(not all(results))


if __name__ == "__main__":
    main(sys.argv[1:])
