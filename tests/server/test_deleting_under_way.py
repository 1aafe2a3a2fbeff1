"""Deleting, cancelling and resuming while results are being stored, on PostgreSQL and Redis."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.server.faults import ends_well, submit
from tests.servers import Server
from tests.services import wait_until

SCENARIO = Path(__file__).with_name("heavy") / "delete-mid-sweep.yaml"


@pytest.fixture(scope="module")
def team(tmp_path_factory, postgres, redis):
    addresses = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
    running = Server(tmp_path_factory.mktemp("deleting") / "data", "--concurrency=3", **addresses)
    yield running.start()
    running.stop()


def sweep_under_way(server):
    scenario = server.upload(SCENARIO)
    axes = [{"field": "roles.a.weight", "values": "1,2,3,4,5,6,7,8"}]
    sweep = server.post("sweeps/", {"scenario": scenario, "axes": axes, "seeds": 5})["id"]
    wait_until(lambda: server.get(f"runs/?scenario={scenario}&status=done")["count"])
    return {"scenarios": scenario, "sweeps": sweep}


@pytest.mark.parametrize("deleted", ["scenarios", "sweeps"])
def test_deleting_in_the_middle_of_a_sweep_removes_every_run(team, deleted):
    for _ in range(3):
        ids = sweep_under_way(team)
        assert team.request(f"{deleted}/{ids[deleted]}/", method="DELETE")[0] == 204
        assert team.get(f"runs/?scenario={ids['scenarios']}")["count"] == 0
    assert "Traceback" not in team.log


def test_requests_that_race_a_deletion_succeed_or_find_it_gone(team):
    for _ in range(4):
        ids = sweep_under_way(team)
        sweep, run = f"sweeps/{ids['sweeps']}/", json.dumps({"scenario": ids["scenarios"]}).encode()
        asked = [(f"{sweep}cancel/", b"{}"), (f"{sweep}resume/", b"{}"), (f"{sweep}results/", None)]
        with ThreadPoolExecutor(5) as threads:
            deletion = threads.submit(
                team.request, f"scenarios/{ids['scenarios']}/", method="DELETE"
            )
            others = list(threads.map(lambda each: team.request(*each), [*asked, ("runs/", run)]))

        assert deletion.result()[0] == 204
        assert [reply for reply in others if reply[0] >= 500] == []
    assert team.get("jobs/?status=queued")["count"] == 0
    assert ends_well(team, submit(team)) == 1
