"""Data written by each released version, which every later version must still open.

    python -m tests.server.keep_data

writes the file for the version in pyproject.toml. Once that is released, its file never changes.
"""

import lzma
import sqlite3
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path

from tests.commands import offerscope
from tests.conftest import SMALL_SCENARIO
from tests.servers import Server
from tests.services import wait_until

FOLDER = Path(__file__).with_name("kept")
PASSWORD = "correct horse battery"
BENCHMARK = {"benchmark": "suppress-offers", "size": {"agents": 8, "frameworks": 16}, "repeats": 3}
LOG = "Before:\nround 0 allocate() took 2.5secs\nAfter:\nround 0 allocate() took 155ms\n"


def use_every_app(server):
    scenario = server.upload(SMALL_SCENARIO)
    run = server.run(scenario, profile=True)["id"]
    axes = [{"field": "roles.dev.weight", "values": "1, 50"}]
    server.post("sweeps/", {"scenario": scenario, "axes": axes, "seeds": 1})
    server.post(f"runs/{run}/explanations/", {"framework": "batch", "round": 20})
    server.post(f"runs/{run}/rounds/1/rerun/")
    what_if = [{"role": "dev", "weight": 50}]
    server.post("comparisons/", {"run": run, "changes": what_if, "seeds": 2})
    server.post("benchmark-runs/", BENCHMARK)
    server.post("benchmark-logs/", {"name": "Two rounds", "text": LOG})
    direct = {"allocator.mode": "direct", "frameworks[*].tasks[0].duration": "5s"}
    run = server.run(scenario, changes=direct)["id"]
    for topic in ("cause", "remedies"):
        server.post(f"runs/{run}/explanations/", {"framework": "batch", "round": 1, "topic": topic})
    server.post("comparisons/", {"run": run, "changes": what_if, "seeds": 2, "keep": False})
    axes = [{"field": "agents.node.count", "values": "1..12"}]
    server.post("sweeps/", {"scenario": scenario, "axes": axes, "seeds": 1, "target": "pending<=0"})
    wait_until(lambda: server.get("sweeps/2/")["status"] == "done", 300)
    for job in server.get("jobs/")["results"]:
        assert server.wait(job["id"])["status"] == "done"


def main():
    with tempfile.TemporaryDirectory() as scratch:
        data, backup = Path(scratch, "data"), Path(scratch, "backup")
        with Server(data) as server:
            use_every_app(server)
        for command in (["account", "ops"], ["backup", backup]):
            offerscope(*command, "--data", data, OFFERSCOPE_PASSWORD=PASSWORD).check_returncode()
        with closing(sqlite3.connect(backup)) as database:
            database.executescript("UPDATE jobs_job SET worker = '', machine = ''; VACUUM")
        FOLDER.mkdir(exist_ok=True)
        project = tomllib.loads((FOLDER.parents[2] / "pyproject.toml").read_text())["project"]
        file = FOLDER / f"{project['version']}.sqlite3.xz"
        file.write_bytes(lzma.compress(backup.read_bytes()))


if __name__ == "__main__":
    main()
