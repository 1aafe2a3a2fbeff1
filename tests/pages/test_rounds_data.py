import time

import pytest

from allocator.engine import Allocator
from explorer.jobs.offloading import TooMuchForWebProcess, in_web_process
from explorer.pages.models import RoundRerun
from explorer.runs import models


def test_a_round_s_offers_come_from_one_rerun(api, finished_run, work):
    round = f"/api/v1/runs/{finished_run.pk}/rounds/1/"

    assert api.post(f"{round}rerun/").json()["status"] == "queued"
    work()
    again = api.post(f"{round}rerun/").json()
    offers = api.get(f"{round}offers/").json()["results"]

    assert (again["status"], again["mismatch"], RoundRerun.objects.count()) == ("done", "", 1)
    assert [(offer["agent"], offer["framework"]) for offer in offers] == [
        ("node-1", "batch"),
        ("node-2", "web"),
        ("node-3", "web"),
    ]
    assert offers[0]["amounts"] == {"cpus": 4, "mem": 4096}


def test_opening_a_cancelled_round_again_restarts_it(api, finished_run):
    rerun = f"/api/v1/runs/{finished_run.pk}/rounds/2/rerun/"
    api.post(f"/api/v1/jobs/{api.post(rerun).json()['id']}/cancel/")

    assert api.get(rerun).json()["status"] == "cancelled"
    assert api.post(rerun).json()["status"] == "queued"


def test_timings_leave_out_jumped_rounds(api, finished_run):
    run = f"/api/v1/runs/{finished_run.pk}/"

    timings = api.get(f"{run}timings/").json()

    assert 0 < timings["p50"] <= timings["p95"] <= timings["p99"] <= timings["slowest"]["seconds"]
    assert timings["offers"] == 3
    assert timings["executed"] < 20
    assert api.get(f"{run}rounds/10/").json()["jumped"]
    assert not api.get(f"{run}rounds/1/").json()["jumped"]


def test_a_round_and_its_time_are_looked_up_either_way(api, finished_run):
    moment = f"/api/v1/runs/{finished_run.pk}/moment/"

    assert api.get(moment, {"round": 7}).json() == {"round": 7, "time": 6}
    assert api.get(moment, {"time": 6.9}).json() == {"round": 7, "time": 6}
    assert api.get(moment, {"time": 1e9}).json() == {"round": 20, "time": 19}


def test_a_round_that_waits_for_the_processor_is_not_slow(monkeypatch):
    """The clock is the thread's own, which stands still while another process runs."""
    allocator = Allocator()
    open_round = allocator.open_round
    monkeypatch.setattr(allocator, "open_round", lambda *a: time.sleep(0.2) or open_round(*a))

    assert allocator.allocate().seconds < 0.2


@pytest.mark.parametrize(
    "route", ["", "outline/", "findings/", "roles/", "quotas/", "timings/", "series/tasks/"]
)
def test_only_a_small_run_is_read_in_the_web_process(api, finished_run, monkeypatch, route):
    address = f"/api/v1/runs/{finished_run.pk}/{route}"
    monkeypatch.setattr(models, "SMALL_RECORDING_BYTES", 100)

    with in_web_process():
        with pytest.raises(TooMuchForWebProcess):
            api.get(address)
        monkeypatch.undo()
        assert api.get(address).status_code == 200


def test_a_round_opened_before_there_were_steps_is_run_again_for_them(api, finished_run, work):
    round = f"/api/v1/runs/{finished_run.pk}/rounds/1/"
    RoundRerun.objects.create(subject=finished_run, round=1, status="done", offers=[])
    assert api.get(f"{round}steps/").status_code == 404

    api.post(f"{round}rerun/")
    work()

    steps = api.get(f"{round}steps/").json()["steps"]
    assert [step["kind"] for step in steps] == ["offer", "offer", "offer", "answer"]
