"""CPU time of one edit by field of a large imported scenario, against writing its text anew."""

import sys
import time
from collections.abc import Callable

from allocator.scenario import dump_scenario, edit_scenario, from_document
from allocator.scenario.text_editing import rewrite_scenario


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def main(size: int) -> None:
    agents = [{"name": f"node-{n}", "resources": "cpus:16;mem:65536"} for n in range(size)]
    tasks = [{"arrival": n + 1, "resources": "cpus:1;mem:512"} for n in range(5 * size)]
    before = from_document({"agents": agents, "frameworks": [{"name": "jobs", "tasks": tasks}]})
    after = edit_scenario(before, {"frameworks.jobs.behavior.refuse": "9s"})
    text = dump_scenario(before)
    anew = seconds(lambda: dump_scenario(after))
    print(f"{len(text) / 2**20:.1f} MB of text, written anew in {anew:.2f} s")
    for label, typed in (("as imported", text), ("with a comment", f"# Ours\n{text}")):
        took = seconds(lambda: rewrite_scenario(typed, before, after))  # noqa: B023
        print(f"{label}: {took:.2f} s, {took / anew:.1f} times as long")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
