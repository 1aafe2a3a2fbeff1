"""On a server's PYTHONPATH, holds work in the middle while its data folder has a file "gate".

So a test can cause a fault during a run, however quick the run is and however slow the machine.
Every run is held, and so is the reading of a scenario that is named "Held".
"""

import os
import sys
import time
from pathlib import Path


def is_shut():
    return Path(os.environ["OFFERSCOPE_DATA"], "gate").exists()


def hold_runs(tasks):
    simulate = tasks.simulate

    def held_run(*arguments, **options):
        while is_shut():
            time.sleep(0.02)
        return simulate(*arguments, **options)

    tasks.simulate = held_run


def hold_reading(loading):
    read_scenario = loading.read_scenario

    def held_reading(content, *arguments):
        enough = time.process_time() + 1.2  # for a request to count as large
        while content[:10] == "name: Held" and is_shut():
            if time.process_time() > enough:
                time.sleep(0.02)
        return read_scenario(content, *arguments)

    loading.read_scenario = held_reading


def install_gate():
    if tasks := sys.modules.get("explorer.runs.tasks"):
        hold_runs(tasks)
    if "django" in sys.modules and (loading := sys.modules.get("allocator.scenario.loading")):
        hold_reading(loading)


os.register_at_fork(after_in_child=install_gate)
