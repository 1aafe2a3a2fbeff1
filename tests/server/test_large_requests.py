"""Requests that are too much for the web process, on a real server that has no worker."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from http.client import HTTPConnection

import pytest
from django.utils import timezone

from explorer.jobs.models import RequestJob
from explorer.webserver.bodies import ALL_BODIES_BYTES, BodyBuffer
from tests.conftest import SMALL_SCENARIO
from tests.server.faults import UNDER_TEST, has_ended
from tests.servers import Server
from tests.services import wait_until

ASYNC = {"Prefer": "respond-async"}
SECRET = "hunter2-in-a-comment"
LONG = SMALL_SCENARIO + "# padding\n" * 110_000  # large by its length alone


def text(content):
    return json.dumps({"text": content}).encode()


@pytest.fixture(scope="module")
def web(new_data):
    running = Server(new_data(), "--no-worker", **UNDER_TEST).start()
    yield running
    running.stop()
    assert "Traceback" not in running.log


@pytest.fixture
def gate(web):
    """While it exists, reading a scenario that is named "Held" keeps a processor busy."""
    file = web.data / "gate"
    file.touch()
    yield file
    file.unlink(missing_ok=True)


def held(content=SMALL_SCENARIO):
    return text(content.replace("Two teams", "Held"))


def start(web, route, body):
    status, reply = web.request(route, body, ASYNC)
    assert status == 202, reply
    return json.loads(reply)["id"]


def stage(web, job):
    return web.get(f"jobs/{job}/")["stage"]


def test_a_small_upload_is_answered_at_once_even_if_its_sender_would_follow_a_job(web):
    assert web.request("scenarios/", text(SMALL_SCENARIO), ASYNC)[0] == 201


def test_a_large_upload_is_answered_201_with_its_report_unless_its_sender_asks_for_a_job(web):
    assert web.get(f"scenarios/{web.upload(LONG)}/")["counts"]["agents"] == 3


def test_a_job_holds_the_reply_that_its_request_would_have_had(web):
    good, bad = (start(web, "scenarios/", text(t)) for t in (LONG, LONG + "colour: red"))

    assert [web.wait(job)["status"] for job in (good, bad)] == ["done", "done"]
    assert web.request(f"jobs/{good}/reply/")[0] == 201
    assert web.request(f"jobs/{bad}/reply/") == web.request(
        "scenarios/", text(LONG + "colour: red")
    )


def test_a_short_request_that_takes_long_becomes_a_job_and_cancelling_it_stores_nothing(web, gate):
    stored = web.get("scenarios/")["count"]
    job = start(web, "scenarios/", held())
    busiest = max(web.forked(), key=lambda process: process.cpu_times().user)

    assert web.post(f"jobs/{job}/cancel/")["status"] == "cancelled"
    wait_until(lambda: has_ended(busiest))
    assert web.request(f"jobs/{job}/reply/")[0] == 409
    assert web.get("scenarios/")["count"] == stored


def test_others_are_served_while_more_large_requests_wait_than_there_are_threads(web, gate):
    first = [start(web, "scenarios/validate/", held(LONG)) for _ in range(2)]
    with ThreadPoolExecutor(10) as threads:
        waiting = [threads.submit(web.json, "scenarios/validate/", text(LONG)) for _ in range(10)]
        last = start(web, "scenarios/validate/", text(f"{LONG}# {SECRET}"))
        wait_until(lambda: stage(web, last) == "Waiting for other large requests")

        assert [web.request(route)[0] for route in ("/", "health/")] == [200, 200]
        contents = web.get(f"scenarios/{web.upload(SMALL_SCENARIO)}/revisions/1/contents/")
        assert contents["total"]["cpus"] == 12
        files = [file for file in web.data.rglob("*") if file.is_file()]
        assert not any(SECRET.encode() in file.read_bytes() for file in files)
        assert not any(each.done() for each in waiting)
        gate.unlink()

    assert [each.result()["problems"] for each in waiting] == [[]] * 10
    assert {web.wait(job)["status"] for job in (*first, last)} == {"done"}


def test_checking_a_text_stops_when_its_sender_leaves(web, gate):
    editor = HTTPConnection(web.url.removeprefix("http://"))
    editor.request(
        "POST", "/api/v1/scenarios/validate/", held(), {"Content-Type": "application/json"}
    )
    (busy,) = wait_until(lambda: [p for p in web.forked() if sum(p.cpu_times()[:2]) > 1.1])
    editor.close()

    wait_until(lambda: has_ended(busy))


def test_requests_are_answered_after_every_child_of_the_server_was_killed(web, gate):
    job = start(web, "scenarios/", held(LONG))
    wait_until(lambda: stage(web, job) == "Checking the scenario")
    children = web.family()[1:]
    for child in children:
        child.kill()
    wait_until(lambda: all(map(has_ended, children)))

    assert "died" in web.wait(job)["error"]
    assert web.upload(SMALL_SCENARIO)


def test_a_request_past_the_time_limit_of_jobs_is_stopped(new_data, request):
    limited = Server(new_data(), "--no-worker", OFFERSCOPE_JOB_SECONDS=1, **UNDER_TEST).start()
    request.addfinalizer(limited.stop)
    (limited.data / "gate").touch()

    status, reply = limited.request("scenarios/", held(LONG))
    assert status == 413
    assert "time limit of 1 s" in json.loads(reply)["error"]["message"]


def test_a_large_body_is_not_read_until_there_is_memory_for_it():
    first, second, small = (BodyBuffer(size) for size in (*[ALL_BODIES_BYTES * 2 // 3] * 2, 1000))

    assert [each.has_room() for each in (first, second, small)] == [True, False, True]
    first.close()
    assert second.has_room()
    second.close()


def test_the_job_of_a_server_that_stopped_fails_and_cannot_be_retried(api, work):
    job = RequestJob.start()
    assert api.get(f"/api/v1/jobs/{job.pk}/").json()["status"] == "running"
    RequestJob.objects.update(heartbeat=timezone.now() - timedelta(minutes=2))
    assert "server stopped" in api.get(f"/api/v1/jobs/{job.pk}/").json()["error"]

    api.post(f"/api/v1/jobs/{job.pk}/retry/")
    work()
    assert "Send it again" in api.get(f"/api/v1/jobs/{job.pk}/").json()["error"]


def test_the_drop_zone_follows_a_large_upload_to_its_page(page):
    page.goto("/")
    file = {"name": "long.yaml", "mimeType": "text/yaml", "buffer": LONG.encode()}
    with page.expect_response("**/uploads/") as reply:
        page.locator("input[type=file]").set_input_files(file)

    assert reply.value.status == 202
    page.get_by_role("heading", name="Two teams").wait_for()
