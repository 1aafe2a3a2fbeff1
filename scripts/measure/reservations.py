"""How a run's CPU time grows with the labelled reservations on each agent. Linear is 10.

python scripts/measure/reservations.py
"""

from time import process_time

from allocator.engine import relax_garbage_collector
from allocator.scenario import from_document
from allocator.simulation import simulate

AGENTS = 5
TASK = "cpus:1;mem:2048"


def seconds(reservations: int, **tasks: object) -> float:
    """One task for each reservation, each with a duration of its own."""
    resources = [
        {"amounts": TASK, "reservations": [{"role": "db", "labels": {"id": str(number)}}]}
        for number in range(reservations)
    ]
    duration = {"distribution": "exponential", "mean": "1h"}
    entry = {"count": AGENTS * reservations, "resources": TASK, "duration": duration, **tasks}
    document = {
        "duration": "5s",
        "agents": [{"name": "node", "count": AGENTS, "resources": resources}],
        "frameworks": [{"name": "store", "roles": ["db"], "tasks": [entry]}],
    }
    started = process_time()
    simulate(from_document(document))
    return process_time() - started


if __name__ == "__main__":
    relax_garbage_collector()
    for title, tasks in {"launched": {}, "running at the start": {"running_on": "node"}}.items():
        tenth, whole = (min(seconds(size, **tasks) for _ in range(3)) for size in (100, 1000))
        print(f"{title}: {tenth:.3f} s for 100, {whole:.3f} s for 1,000: {whole / tenth:.1f} times")
