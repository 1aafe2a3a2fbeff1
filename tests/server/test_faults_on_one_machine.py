"""The default set-up: `offerscope serve` on SQLite and the filesystem transport."""

import json
import shutil
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import quote

import pytest

from tests.server.faults import (
    BUSY,
    ENDLESS,
    UNDER_TEST,
    caught_running,
    ends_well,
    has_ended,
    let_go,
    submit,
)
from tests.servers import Server
from tests.services import wait_until


@pytest.fixture(scope="module")
def serve(new_data):
    running = Server(new_data(), "--concurrency=2", **UNDER_TEST).start()
    yield running
    running.stop()


def query(database, sql):
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(sql).fetchone()[0]


def test_fifty_runs_submitted_at_once_all_finish(serve):
    with ThreadPoolExecutor(50) as threads:
        runs = list(threads.map(lambda _: submit(serve), range(50)))

    assert [ends_well(serve, run) for run in runs] == [1] * 50
    assert "locked" not in serve.log


def test_a_run_survives_the_process_that_was_performing_it(serve):
    run = caught_running(serve, serve)
    for process in serve.celery()[1:]:
        process.kill()
    let_go(serve)

    assert ends_well(serve, run) == 2


def test_a_run_survives_the_celery_worker(serve):
    run = caught_running(serve, serve)
    celery, *performers = serve.celery()
    celery.kill()
    wait_until(lambda: all(map(has_ended, performers)))
    let_go(serve)

    assert ends_well(serve, run) == 2


def test_running_and_queued_runs_survive_every_process_and_the_queue(serve):
    running = [caught_running(serve, serve) for _ in range(2)]
    queued = [submit(serve) for _ in range(3)]
    family = serve.family()
    family[0].kill()
    wait_until(lambda: all(map(has_ended, family)))
    shutil.rmtree(serve.data / "queue")
    let_go(serve)
    serve.start()

    assert [ends_well(serve, run) for run in running + queued] == [2, 2, 1, 1, 1]


def test_ctrl_c_ends_every_process_quietly_and_the_run_waits_for_the_next_start(serve):
    run = caught_running(serve, serve)
    family, before = serve.family(), serve.log
    serve.process.send_signal(signal.SIGINT)

    assert serve.process.wait(30) == 0
    wait_until(lambda: all(map(has_ended, family)))
    assert serve.log == before
    status = f"SELECT status FROM jobs_job WHERE id = {run}"
    assert query(serve.data / "offerscope.sqlite3", status) == "queued"
    let_go(serve)
    serve.start()
    assert ends_well(serve, run) == 2


def test_cancelling_or_deleting_frees_the_worker(serve):
    cancelled, deleted = submit(serve, ENDLESS), submit(serve, ENDLESS)
    wait_until(lambda: all(serve.get(f"jobs/{run}/")["progress"] for run in (cancelled, deleted)))

    assert serve.post(f"runs/{cancelled}/cancel/")["status"] == "cancelled"
    assert serve.request(f"runs/{deleted}/", method="DELETE")[0] == 204
    others = [submit(serve, ENDLESS) for _ in range(2)]
    for run in others:
        serve.wait(run, until=["running"])
    assert [serve.post(f"runs/{run}/cancel/")["status"] for run in others] == ["cancelled"] * 2
    assert serve.get(f"runs/{cancelled}/")["summary"] is None


@pytest.mark.parametrize(
    ("limit", "text", "reason"),
    [
        ({"OFFERSCOPE_JOB_SECONDS": 4}, ENDLESS, "time limit of 4 s"),
        (
            {"OFFERSCOPE_JOB_MEGABYTES": 160},
            ENDLESS.replace("count: 50", "count: 150000"),
            "memory limit of 160 MB",
        ),
    ],
    ids=["time", "memory"],
)
def test_a_run_past_a_limit_fails_with_that_reason_and_the_worker_lives_on(
    new_data, request, limit, text, reason
):
    limited = Server(new_data(), "--concurrency=1", **limit).start()
    request.addfinalizer(limited.stop)
    job = limited.wait(submit(limited, text))

    assert (job["status"], job["attempt"]) == ("failed", 1)
    assert reason in job["error"]
    assert ends_well(limited, submit(limited)) == 1
    assert "Traceback" not in limited.log
    assert "starting another" not in limited.log


def test_a_full_disk_gives_a_clear_error_and_no_half_written_result(serve, tmp_path, request):
    # SQLite fails at its page limit exactly as it does when the disk has no more room.
    database = tmp_path / "full.sqlite3"
    with closing(sqlite3.connect(serve.data / "offerscope.sqlite3")) as source:
        source.execute("VACUUM INTO ?", [str(database)])
    room = query(database, "PRAGMA page_count") + 6
    pragmas = quote(f"PRAGMA journal_mode=WAL; PRAGMA max_page_count={room}")
    url = f"sqlite:///{database}?init_command={pragmas}"
    full = Server(tmp_path / "data", "--concurrency=1", DATABASE_URL=url).start()
    request.addfinalizer(full.stop)

    job = full.wait(submit(full, BUSY.replace("600s", "3000s").replace("count: 50", "count: 5")))
    assert job["status"] == "failed"
    assert "disk is full" in job["error"]
    assert query(database, f"SELECT count(*) FROM runs_chunk WHERE run_id = {job['id']}") == 0

    stored = full.get("scenarios/")["count"]
    long = json.dumps({"text": BUSY + "# padding\n" * 20_000}).encode()
    status, reply = full.request("scenarios/", long)
    assert (status, json.loads(reply)["error"]["code"]) == (507, "disk_full")
    assert full.get("scenarios/")["count"] == stored
