"""Whether a search for the fewest nodes agrees with a full sweep, and how many runs it takes.

    sizing.py openb_pod_list_default.csv [SEEDS]

The trace alone imports with a pool of 8-GPU nodes. A full sweep of 1 to 64 of them is run once.
Then each of many targets is searched, reusing those runs and counting the ones that it asks for.
"""

import os
import sys
from pathlib import Path

import allocator
from allocator.analysis.sweeps.figures import Figures
from allocator.importers import import_files

NODES = {"agents.node.count": "1..64"}
WAITS = (0, 1, 10, 60, 600, 3600, 21600, 86400, 7 * 86400)


def main(trace: Path, seeds: int) -> None:
    scenario = import_files([(trace.name, trace.read_bytes())]).scenario
    finished: dict[str, Figures] = {}
    cores = os.cpu_count() or 1
    rows = allocator.sweep(scenario, NODES, seeds=seeds, processes=cores, finished=finished).rows()
    agreed, runs = 0, []
    targets = [(name, bound) for name in rows[0] if name.endswith("_wait") for bound in WAITS]
    for figure, bound in targets:
        missed = {row["agents.node.count"] for row in rows if row[figure] > bound}
        fewest = min(set(range(1, 65)) - missed, default=None)
        target = f"{figure}<={bound}"
        search = allocator.sweep(scenario, NODES, seeds=seeds, target=target, finished=finished)
        found = search.smallest.changes["agents.node.count"] if search.smallest else None
        agreed += found == fewest
        runs.append(len(search.rows()))
        if found != fewest:
            print(f"{target}: the search finds {found}, and the full sweep {fewest}")
    print(f"{agreed} of {len(targets)} searches agree with the full sweep of {len(rows)} runs.")
    print(f"They take from {min(runs)} to {max(runs)} runs.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 3)
