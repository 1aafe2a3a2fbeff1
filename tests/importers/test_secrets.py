import json
import re
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import pytest

from tests.importers.dumps import (
    agent,
    framework,
    imported,
    reserved,
    resource,
    state,
    task,
    v1_state,
)
from tests.servers import Server

SECRET = "hunter2-s3cret"
LABELS = [{"key": SECRET, "value": SECRET}]
COMMAND = {
    "value": f"run --password {SECRET}",
    "uris": [{"value": f"https://user:{SECRET}@example.org"}],
    "environment": {"variables": [{"name": "TOKEN", "value": SECRET}]},
}
DISKS = [resource("disk", 5, reservations=reserved("db", f"{SECRET}-{n}")) for n in (1, 2)]
DISKS[0]["reservations"][0]["principal"] = SECRET


def state_with_secrets():
    running = task(cpus=1) | {"labels": LABELS, "command": COMMAND, "name": SECRET}
    executor = task(cpus=0.1) | {"command": COMMAND, "labels": LABELS}
    web = framework(tasks=[running], executors=[executor], labels=LABELS, webui_url=SECRET)
    node = agent(resources={"cpus": 8, "disk": 10}, reserved_resources_full={"db": DISKS})
    flags = {"zk": f"zk://user:{SECRET}@zk/mesos", "credentials": SECRET, "whitelist": SECRET}
    return state([node], [web], flags=flags)


def test_labelled_reservations_stay_distinct_without_their_labels():
    result = imported(v1_state(DISKS, DISKS[:1], [DISKS[:1]], {"role": "db", "labels": LABELS}))
    total, held = result.scenario.agents[0].resources, result.scenario.frameworks[0].running[0]

    assert len(total) == 2 and len(total - held.resources) == 1
    assert SECRET not in result.text + str(result.report)


@pytest.fixture
def own_server(new_data):
    server = Server(new_data(), "--concurrency=1")
    yield server.start()
    server.stop()


def everything_stored(folder):
    """Every file's bytes, logs included, and every compressed value in the database."""
    for file in filter(Path.is_file, folder.rglob("*")):
        yield (content := file.read_bytes())
        if content.startswith(b"SQLite format"):
            with closing(sqlite3.connect(file)) as database:
                for statement in database.iterdump():
                    for blob in re.findall(r"X'01(78[0-9A-F]+)'", statement):
                        yield zlib.decompress(bytes.fromhex(blob))


def test_a_secret_reaches_neither_the_database_nor_the_logs_nor_the_download(own_server, tmp_path):
    dump, broken = tmp_path / "state.json", tmp_path / "broken.json"
    dump.write_text(json.dumps(state_with_secrets()))
    broken.write_text(dump.read_text()[:-40])

    scenario = own_server.upload(dump)
    run = own_server.run(scenario)
    with pytest.raises(AssertionError, match="truncated") as refusal:
        own_server.upload(broken)
    download = own_server.request(f"scenarios/{scenario}/download/")[1]
    stored = b"".join(everything_stored(own_server.data.parent))

    assert run["status"] == "done" and b"cpus:1.1" in download
    assert b'"resources":"cpus:1.1"' in stored and b"is ready" in stored
    assert SECRET not in f"{download}{run}{refusal.value}" and SECRET.encode() not in stored
