"""How direct scheduling grows with ten times the agents, roles and backlog, in CPU time.

python scripts/measure/direct_growth.py [AGENTS [POLICY...]]    (default: 200, and every policy)
"""

import sys
from random import Random
from statistics import mean
from time import process_time
from typing import Any

from allocator.engine import relax_garbage_collector
from allocator.scenario import Scenario, from_document
from allocator.simulation import simulate

SIZES = ["cpus:2;mem:8192", "cpus:4;mem:16384;gpus:0.5", "cpus:8;mem:32768;gpus:1"]
SIZES += ["cpus:16;mem:65536;gpus:2", "cpus:32;mem:131072;gpus:4"]
AGENT = {"cpus": 64, "mem": 262144, "gpus": 8}
AGENTS_A_ROLE = 10
REPEATS = 4
POLICIES: dict[str, dict[str, Any]] = {
    "pack": {"placement": "pack"},
    "reclaim": {"unused_guarantees": "reclaim"},
    "pack, reclaim": {"placement": "pack", "unused_guarantees": "reclaim"},
    "keep": {"unused_guarantees": "keep"},
    "preempt": {"preempt": True},
    "fifo, backfill": {"sorter": "fifo", "blocked": "backfill"},
    "spread": {"placement": "spread"},
}


def cluster(agents: int, policy: dict[str, Any]) -> Scenario:
    """Guarantees cover all of it. Half the roles come late, and find the others using theirs."""
    random, roles = Random(1), agents // AGENTS_A_ROLE
    guarantee = {name: amount * AGENTS_A_ROLE for name, amount in AGENT.items()}
    lasts = {"distribution": "exponential", "mean": "10m"}
    frameworks = [
        {
            "name": f"team{n}",
            "roles": [f"team{n}"],
            "tasks": [
                {"count": 100, "resources": size, "duration": lasts, "arrival": 120 * (n % 2)}
                | {"priority": random.randrange(2) * policy.get("preempt", 0)}
                for size in random.sample(SIZES, 3)
            ],
        }
        for n in range(roles)
    ]
    return from_document(
        {
            "duration": "10m",
            "allocator": {"mode": "direct", **policy},
            "roles": {f"team{n}": {"guarantees": guarantee} for n in range(roles)},
            "agents": [{"name": "node", "count": agents, "resources": AGENT}],
            "frameworks": frameworks,
        }
    )


def timed(scenario: Scenario) -> tuple[float, str]:
    started = process_time()
    outcome = simulate(scenario).cluster
    return process_time() - started, f"{outcome.launched:,} starts, {outcome.evictions:,} evictions"


def main(agents: str = "200", *names: str) -> None:
    relax_garbage_collector()
    for name in names or POLICIES:
        small, large = (cluster(times * int(agents), POLICIES[name]) for times in (1, 10))
        # A shared machine's speed swings within seconds, so the short run is timed on both sides.
        before = [timed(small) for _ in range(REPEATS)]
        long, much = timed(large)
        runs = before + [timed(small) for _ in range(REPEATS)]
        short, little = mean(seconds for seconds, _ in runs), runs[0][1]
        work = f"{short:.2f} s ({little}) to {long:.2f} s ({much})"
        print(f"{name:16}{long / short:5.1f} times: {work}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
