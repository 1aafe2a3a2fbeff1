"""A real server whose data folder is a file system of 6 MB."""

import fcntl
import json
import shutil
import subprocess
import threading
from contextlib import suppress

import pytest

from tests.conftest import SMALL_SCENARIO
from tests.server.faults import ends_well, submit
from tests.servers import Server
from tests.services import wait_until

# Each run stores about a megabyte, most of it these names, which do not compress.
BULKY = SMALL_SCENARIO + "".join(
    f"  - {{name: f{pow(7, 5000 + n, 10**900 + 9)}}}\n" for n in range(0, 600_000, 1000)
)
CHECKPOINT_LOCK = 121  # The byte of SQLite's -shm file that a checkpoint locks.


@pytest.fixture(scope="module")
def small(tmp_path_factory, new_data):
    disk = tmp_path_factory.mktemp("small") / "data"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=6m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("this user may not mount a tmpfs")
    running = Server(new_data(disk), "--concurrency=1", OFFERSCOPE_WORKER_SILENCE_SECONDS=3)
    try:
        yield running.start()
    finally:
        running.stop()
        subprocess.run(["umount", "--lazy", disk], check=True)


def free(server):
    return shutil.disk_usage(server.data).free


def stays_usable(server):
    wait_until(lambda: server.get("health/")["workers"] == 1)
    status, reply = server.request("scenarios/", json.dumps({"text": BULKY + "#" * 2**20}).encode())
    assert (status, json.loads(reply)["error"]["code"]) == (507, "disk_full")


def test_runs_that_fill_the_disk_fail_with_that_reason_and_deleting_frees_it(small):
    scenario = small.upload(BULKY)
    runs = (small.run(scenario) for _ in range(20))
    failed = next(run for run in runs if run["status"] != "done")

    assert (failed["status"], failed["attempt"]) == ("failed", 1)
    assert "disk is full" in failed["error"]
    stays_usable(small)
    before = free(small)
    assert small.request(f"scenarios/{scenario}/", method="DELETE")[0] == 204
    assert free(small) > before + 2**20
    assert ends_well(small, submit(small)) == 1


def test_deleting_frees_the_disk_though_another_process_is_checkpointing(small):
    scenario = small.upload(BULKY)
    assert small.run(scenario)["status"] == "done"
    database = small.data / "offerscope.sqlite3"
    wait_until(lambda: database.stat().st_size > 2**20)
    before = database.stat().st_size

    with (small.data / "offerscope.sqlite3-shm").open("r+b") as locks:
        fcntl.lockf(locks, fcntl.LOCK_EX, 1, CHECKPOINT_LOCK)
        unlock = threading.Timer(0.5, fcntl.lockf, [locks, fcntl.LOCK_UN, 1, CHECKPOINT_LOCK])
        unlock.start()
        status, _ = small.request(f"scenarios/{scenario}/", method="DELETE")
        after = database.stat().st_size
        unlock.join()

    assert status == 204
    assert after < before - 2**19


@pytest.mark.parametrize("restarted", [False, True])
def test_deleting_works_when_another_program_has_filled_the_disk(small, restarted):
    scenario = small.upload(BULKY)
    wait_until((small.data / "offerscope.sqlite3-reserve").exists)
    if restarted:
        small.stop()
    with suppress(OSError), (small.data / "other").open("wb", buffering=0) as other:
        while other.write(bytes(2**23)) == 2**23:
            pass
    if restarted:
        small.start()

    stays_usable(small)
    assert small.request(f"scenarios/{scenario}/", method="DELETE")[0] == 204
    assert ends_well(small, submit(small)) == 1
    (small.data / "other").unlink()
