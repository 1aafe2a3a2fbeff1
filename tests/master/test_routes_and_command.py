"""A master's files through the API and the command line."""

import gzip
import json
import os

import pytest
from click.testing import CliRunner
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

from allocator.errors import InputError
from allocator.scenario import load_scenario
from explorer.cli import main
from explorer.masters.models import MasterReport
from explorer.scenarios.models import Scenario
from tests.master.logs import dump_of, idle_log
from tests.master.test_measurements import SNAPSHOT

LOG = idle_log(version="1.6", verbose=True)
LOG.write(1, "Flags at startup: --zk=zk://admin:hunter2@10.9.9.9:2181/mesos")
DUMP = json.dumps(dump_of(LOG, agents=100))


def post(api, route, *texts, **fields):
    files = [SimpleUploadedFile(f"file{n}", str(text).encode()) for n, text in enumerate(texts)]
    return api.post(f"/api/v1/{route}", {"file": files, **fields}, format="multipart")


def test_a_log_alone_becomes_a_report_and_no_scenario(api):
    (created,) = post(api, "uploads/", LOG).json()["created"]
    route = f"/api/v1{created['url']}"

    assert (created["kind"], Scenario.objects.count()) == ("master report", 0)
    assert api.get(f"{route}summary/").json()["round_seconds"]["p50"] == 2.5
    assert api.get(f"{route}frameworks/?search=dev").json()["results"][0]["declines"] == 24
    assert "idle (dev) [2]" in api.get(f"{route}frameworks/?format=csv").content.decode()
    assert api.delete(route).status_code == 204


def test_the_masters_route_takes_nothing_else(api):
    reply = post(api, "masters/", LOG, DUMP)
    assert reply.status_code == 400
    assert "file1: This is neither" in reply.json()["error"]["message"]


@pytest.mark.parametrize("order", ["together", "dump first", "log first"])
def test_a_dump_and_a_log_meet_in_any_order(api, order):
    if order == "together":
        report = post(api, "scenarios/", DUMP, LOG).json()["master_report"]
    elif order == "dump first":
        scenario = post(api, "scenarios/", DUMP).json()["id"]
        report = post(api, f"scenarios/{scenario}/apply/", LOG).json()["master_report"]
    else:
        report = post(api, "masters/", LOG).json()["id"]
        post(api, "uploads/", DUMP, master=report)
    scenario = Scenario.objects.get()
    shown = api.get(f"/api/v1/masters/{report}/").json()

    assert (shown["scenario"], shown["revision"]) == (scenario.pk, scenario.latest.number)
    assert not any("refuse" in str(each.fields) for each in scenario.latest.load().assumptions)
    assert api.delete(f"/api/v1/scenarios/{scenario.pk}/").status_code == 204
    assert MasterReport.objects.get().revision is None


def test_metrics_can_be_added_to_a_report_of_a_log(api):
    report = post(api, "masters/", LOG).json()["id"]
    post(api, "uploads/", json.dumps(SNAPSHOT), master=report)
    summary = api.get(f"/api/v1/masters/{report}/summary/").json()

    assert (summary["rounds"], summary["metrics"]["queued_calls"]) == (12, 3000)


def test_nothing_of_a_line_is_stored_but_figures_names_and_ids(api):
    reply = post(api, "scenarios/", DUMP, LOG)
    stored = str([list(model.objects.values()) for model in apps.get_models()]) + str(reply.json())

    assert "idle (dev) [2]" in stored
    for part in ("hunter2", "10.9.9.9", "10.0.0.7", "Processing", "master.cpp", "-O1"):
        assert part not in stored


def test_a_report_of_a_newer_format_is_refused(api):
    post(api, "masters/", LOG)
    report = MasterReport.objects.get()
    report.evidence["version"] += 1
    with pytest.raises(InputError, match="newer Offerscope"):
        report.load()


def test_the_command_prints_the_master_page(tmp_path):
    log = tmp_path / "master.log.gz"
    log.write_bytes(gzip.compress(str(idle_log(version="1.6")).encode()))

    printed = " ".join(CliRunner().invoke(main, ["import", str(log)]).stdout.split())

    assert "The log covers 55.3 s, from Mar 23 22:00:00 to Mar 23 22:00:55." in printed
    assert "started with GLOG_v=1" in printed
    assert "idle (dev) [2] 24 24 0 - 250 ms no" in printed


def test_the_command_reads_a_pipe_beside_a_dump(tmp_path):
    dump, output = tmp_path / "state.json", tmp_path / "cluster.yaml"
    dump.write_text(DUMP)
    reading, writing = os.pipe()
    os.write(writing, str(LOG).encode())
    os.close(writing)

    arguments = ["import", f"/dev/fd/{reading}", str(dump), "-o", str(output), "--json"]
    report = json.loads(CliRunner().invoke(main, arguments).stdout)
    os.close(reading)

    assert (report["agents"], report["master"]["rounds"]) == (100, 12)
    assert report["assumptions"] == [each.text for each in load_scenario(output).assumptions]
