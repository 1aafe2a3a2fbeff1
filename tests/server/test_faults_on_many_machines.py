"""The commands and settings of docker-compose.yml, on a real PostgreSQL and Redis."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from tests.commands import offerscope
from tests.server.faults import (
    UNDER_TEST,
    caught_running,
    ends_well,
    let_go,
    submit,
)
from tests.servers import Process, Server
from tests.services import wait_until

ROOT = Path(__file__).parents[2]
COMPOSE = (ROOT / "docker-compose.yml").read_text()
SERVICES = yaml.safe_load(re.sub(r"\$\{\w+:-(.*?)\}", r"\1", COMPOSE))["services"]


@pytest.fixture(scope="module")
def team(tmp_path_factory, postgres, redis):
    """The web server and one worker, which share no folder."""
    redis.client.flushall()  # Another file's server may have left messages.
    folder = tmp_path_factory.mktemp("team")
    addresses = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
    settings = SERVICES["web"]["environment"] | addresses | UNDER_TEST

    def call(_program, *arguments, **extra):
        return offerscope(*arguments, **settings, **extra)

    assert call(*SERVICES["migrate"]["command"]).returncode == 0
    web = Server(folder / "web", *SERVICES["web"]["command"][2:], "--port=0", **settings).start()
    worker = Process(folder / "worker", *SERVICES["worker"]["command"][1:], **settings).start()
    account = call("offerscope", "account", "ops", OFFERSCOPE_PASSWORD="correct horse battery")
    web.headers["Authorization"] = f"Token {account.stdout.split()[-1]}"
    yield SimpleNamespace(web=web, worker=worker, call=call, first_log=web.log)
    worker.stop()
    web.stop()


def test_the_first_start_asks_for_a_login_and_says_how_to_make_an_account(team):
    nobody = {"Authorization": ""}

    assert "offerscope account NAME" in team.first_log
    assert team.web.request("runs/", headers=nobody)[0] == 401
    wait_until(lambda: team.web.json("health/", headers=nobody) == {"database": True, "workers": 1})
    wait_until(lambda: team.call(*SERVICES["worker"]["healthcheck"]["test"][1:]).returncode == 0)


def test_compose_passes_on_every_setting_in_the_manual():
    manual = (ROOT / "docs/operating.md").read_text()
    settings = set(re.findall(r"^\| `(OFFERSCOPE_\w+)`", manual, re.MULTILINE))

    assert {name for name in settings if name not in COMPOSE} == {"OFFERSCOPE_DATA"}


def test_a_message_delivered_twice_runs_nothing_twice(team, redis):
    first = caught_running(team.web, team.worker)
    second = submit(team.web)
    (queue,) = [key for key in redis.client.keys("offerscope-*") if redis.client.llen(key)]
    redis.client.lpush(queue, *redis.client.lrange(queue, 0, -1) * 2)
    let_go(team.worker)

    wait_until(lambda: not redis.client.llen(queue))
    assert [ends_well(team.web, first), ends_well(team.web, second)] == [1, 1]


def test_flushing_redis_loses_no_run(team, redis):
    running = caught_running(team.web, team.worker)
    queued = submit(team.web)
    redis.client.flushall()
    let_go(team.worker)

    assert [ends_well(team.web, running), ends_well(team.web, queued)] == [1, 1]


def test_runs_started_before_and_while_redis_is_down_end_when_it_is_back(team, redis):
    running = caught_running(team.web, team.worker)
    redis.stop()
    let_go(team.worker)
    unsent = submit(team.web)
    redis.start()

    assert [ends_well(team.web, running), ends_well(team.web, unsent)] == [1, 1]


def test_a_run_outlasts_a_restart_of_postgresql(team, postgres):
    run = caught_running(team.web, team.worker)
    postgres.stop()
    let_go(team.worker)
    while_down = [team.web.request(route)[0] for route in ("health/", "runs/", "/runs/")]
    postgres.start()

    assert while_down == [503, 503, 503]
    assert ends_well(team.web, run) == 1


def test_a_worker_that_was_given_up_for_dead_cannot_end_the_run_again(team, tmp_path, request):
    run = caught_running(team.web, team.worker)
    supervisor = team.worker.family()[0]
    supervisor.suspend()
    request.addfinalizer(supervisor.resume)
    wait_until(lambda: team.web.get("health/")["workers"] == 0)
    other = Process(tmp_path / "other", "worker", "--concurrency=1", **team.worker.settings).start()
    request.addfinalizer(other.stop)

    assert ends_well(team.web, run) == 2
    ended = team.web.get(f"runs/{run}/")
    other.stop()
    let_go(team.worker)
    supervisor.resume()
    ends_well(team.web, submit(team.web))  # Its one process has therefore left the first run.
    assert team.web.get(f"runs/{run}/") | {"workers": 1} == ended | {"workers": 1}


def test_runs_survive_the_loss_of_every_process_and_both_servers(team, postgres, redis):
    running = caught_running(team.web, team.worker)
    queued = submit(team.web)
    for end in (team.worker.kill, team.web.kill, postgres.stop, redis.stop):
        end()
    let_go(team.worker)
    for part in (redis, postgres, team.worker, team.web):
        part.start()

    assert [ends_well(team.web, running), ends_well(team.web, queued)] == [2, 1]
