"""A run that a test can catch in the middle, and what must be true of it afterwards."""

import os
from functools import cache
from pathlib import Path

import psutil

from allocator.scenario import parse_scenario
from allocator.simulation import simulate
from tests.conftest import SMALL_SCENARIO
from tests.services import wait_until

# Frameworks that never refuse for long are offered every agent in every round.
BUSY = """\
duration: 600s
agents: [{name: node, count: 50, resources: "cpus:4;mem:4096"}]
frameworks:
  - name: picky
    count: 2
    behavior: {refuse: 0s}
    tasks: [{count: 3, resources: "cpus:1;mem:64", duration: 1s}]
"""
ENDLESS = BUSY.replace("600s", "100d")
RECOVERY_SECONDS = 30
GATE = str(Path(__file__).with_name("gate"))
UNDER_TEST = {
    "OFFERSCOPE_WORKER_SILENCE_SECONDS": 2,
    "PYTHONPATH": os.pathsep.join(filter(None, [GATE, os.environ.get("PYTHONPATH")])),
}


@cache
def right_summary():
    return simulate(parse_scenario(SMALL_SCENARIO)).summary()


def submit(server, text=SMALL_SCENARIO):
    return server.post("runs/", {"scenario": server.upload(text)})["id"]


def caught_running(server, worker):
    """Submits a run, which the worker holds in the middle until `let_go`."""
    (worker.data / "gate").touch()
    run = submit(server)
    wait_until(lambda: server.get(f"jobs/{run}/")["stage"] == "Simulating")
    return run


def let_go(worker):
    (worker.data / "gate").unlink()


def ends_well(server, run):
    """Waits for the run's right result, and returns how many attempts it took."""
    slowdown = max(1, os.getloadavg()[0] / os.cpu_count())
    job = server.wait(run, seconds=RECOVERY_SECONDS * slowdown)
    assert job["status"] == "done", job["error"]
    assert server.get(f"runs/{run}/")["summary"] == right_summary()
    return job["attempt"]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
