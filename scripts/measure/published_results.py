"""Repeat two published experiments on public traces, which must be fetched first.

published_results.py easy kth-sp2.swf.gz
published_results.py fill openb_node_list_all_node.csv openb_pod_list_default.csv
"""

import sys
from pathlib import Path
from random import Random
from statistics import mean

import allocator
from allocator.importers import import_files
from allocator.scenario import from_document
from allocator.scenario.frameworks import TaskGroup
from allocator.scenario.model import AgentGroup

DEMAND = 1.3  # times the cluster's GPUs
SEEDS = range(5)


def easy_backfilling(files: list[tuple[str, bytes]]) -> None:
    for estimates in ("recorded", "exact"):
        cluster = allocator.run(import_files(files, estimates=estimates).scenario).cluster
        print(f"{estimates} estimates: bounded slowdown {cluster.bounded_slowdown:.4f}")


def fill_gpu_nodes(files: list[tuple[str, bytes]]) -> None:
    """Pods arrive one by one and never end. What stays unallocated is lost to fragmentation."""
    trace = import_files(files).scenario
    nodes = [group for group in trace.agents if gpus(group)]
    pods = [pod for framework in trace.frameworks for pod in framework.tasks]
    total = sum(map(gpus, nodes))
    for placement in ("pack", "random"):
        shares = []
        for seed in SEEDS:
            drawn = resampled(pods, DEMAND * total, Random(seed))
            tasks = [{"resources": pod.resources, "arrival": n} for n, pod in enumerate(drawn)]
            document = {
                "duration": "forever",
                "allocator": {"mode": "direct", "sorter": "fifo", "placement": placement},
                "agents": nodes,
                "frameworks": [{"name": "pods", "tasks": tasks}],
            }
            summary = allocator.run(from_document(document), seed).summary()
            shares.append(summary["roles"]["*"]["consumed"]["gpus"] / total)
        each = ", ".join(f"{share:.1%}" for share in shares)
        print(f"{placement}: {mean(shares):.1%} of the GPUs on {len(nodes):,} nodes ({each})")


def resampled(pods: list[TaskGroup], wanted: float, random: Random) -> list[TaskGroup]:
    """Every pod in a random order, and then copies of random ones until they ask for enough."""
    drawn = random.sample(pods, len(pods))
    asked = sum(map(gpus, drawn))
    while asked < wanted:
        drawn.append(random.choice(pods))
        asked += gpus(drawn[-1])
    return drawn


def gpus(group: AgentGroup | TaskGroup) -> float:
    return group.resources.quantities.get("gpus", 0) / 1000


if __name__ == "__main__":
    experiments = {"easy": easy_backfilling, "fill": fill_gpu_nodes}
    if len(sys.argv) < 3 or sys.argv[1] not in experiments:
        sys.exit(__doc__)
    experiments[sys.argv[1]]([(name, Path(name).read_bytes()) for name in sys.argv[2:]])
