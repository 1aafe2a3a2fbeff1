"""What a master's replies show of its version, quota and maintenance, and what they leave out."""

import json

import pytest

from allocator.analysis.exports import export_changes
from allocator.errors import InputError
from allocator.importers import import_files
from allocator.scenario import edit_scenario
from tests.importers.dumps import agent, framework, imported, resource, state, task, v1_state

CONFIGS = {"configs": [{"role": "web", "guarantees": {"cpus": 6}, "limits": {"cpus": 7}}]}
HOUR = 3600 * 10**9


def old_agents(*versions):
    return {"slaves": [agent(f"a{n}", version=version) for n, version in enumerate(versions)]}


def roles_page(role, **limit):
    quota = {"guarantee": {}, "limit": limit, "consumed": {}}
    return {"roles": [{"name": role, "quota": quota}]}


def named(**replies):
    files = {"state": state([agent()])} | replies
    return import_files([(f"{n}.json", json.dumps(each).encode()) for n, each in files.items()])


def window(hours, *machines):
    start = {"nanoseconds": 1_700_000_000 * 10**9 + hours * HOUR}
    return {"machine_ids": list(machines), "unavailability": {"start": start}}


@pytest.mark.parametrize(
    ("replies", "version"),
    [
        ([old_agents("1.8.1")], "1.8.1"),
        ([old_agents("1.8.1", "1.10.0", "1.9.0")], "1.10.0"),
        ([old_agents("1.8.1"), CONFIGS], "1.9"),
        ([old_agents("1.8.1"), roles_page("web")], "1.9"),
        ([old_agents("1.8.1"), roles_page("*", cpus=4)], "1.10"),
        ([old_agents("1.11.0"), CONFIGS], "1.11.0"),
        ([old_agents("1.8.1"), {"update_quota": {"quota_configs": CONFIGS["configs"]}}], "1.8.1"),
    ],
)
def test_the_master_is_as_new_as_its_replies_prove(replies, version):
    assert imported(*replies).scenario.source.mesos_version == version


def test_quota_added_later_proves_the_version_too_so_that_limits_are_kept():
    before = imported(CONFIGS, base=imported(old_agents("1.8.1")).scenario).scenario

    (request,), _ = export_changes(
        before, edit_scenario(before, {"roles.web.guarantees": "cpus:2"})
    )

    assert request.body["update_quota"]["quota_configs"][0]["limits"] == {"cpus": {"value": 7}}
    assert "1.8" not in " ".join(each.text for each in before.assumptions)


def test_the_default_role_s_quota_is_imported():
    assert imported(state([agent()]), roles_page("*", cpus=4)).scenario.roles["*"].limits == {
        "cpus": 4000
    }


@pytest.mark.parametrize(("topic", "empty"), [("quota", {}), ("weights", [])])
def test_an_empty_reply_is_proof_only_under_its_endpoint_s_name(topic, empty):
    unnamed = named(reply=empty)

    assert unnamed.scenario.assumed(topic)
    assert f"name it {topic}.json" in unnamed.report.warnings[0]
    assert named(maintenance=empty).scenario.assumed(topic)
    assert not named(**{topic: empty}).scenario.assumed(topic)


def test_empty_quota_counts_after_an_empty_schedule():
    assert not named(maintenance={}, quota={}).scenario.assumed("quota")


def test_a_request_s_body_does_not_show_the_quota_of_other_roles():
    body = {"role": "web", "guarantee": [resource("cpus", 2)]}
    scenario = imported(state([agent()]), body).scenario

    assert scenario.roles["web"].guarantees == {"cpus": 2000}
    assert scenario.assumed("quota")


@pytest.mark.parametrize("wrap", [dict, lambda s: {"get_maintenance_schedule": {"schedule": s}}])
@pytest.mark.parametrize("later", [False, True])
def test_a_maintenance_schedule_is_imported(wrap, later):
    cluster = state([agent("Node-A"), agent("10.0.0.2"), agent("c")])
    windows = [window(5, {"hostname": "node-a"}), window(3, {"ip": "10.0.0.2"}, {"hostname": "x"})]
    schedule = wrap({"windows": windows})

    if later:
        result = imported(schedule, base=imported(cluster).scenario)
    else:
        result = imported(cluster, schedule)

    assert [each.maintenance for each in result.scenario.agents] == [7200, 0, None]
    assert "maintenance of 1 machine" in result.report.warnings[0]


def test_maintenance_status_is_refused_with_what_to_fetch():
    with pytest.raises(InputError, match="Fetch /maintenance/schedule"):
        imported({"draining_machines": []})


@pytest.mark.parametrize(
    ("tasks", "told"),
    [
        (
            [task(cpus=1)] * 4,
            "4 running tasks that the dump lists, 1 was left out and 1 was made",
        ),
        (
            [task(cpus=1), task("gone", cpus=1)],
            "lists, 1 was left out:",
        ),
        ([task(cpus=1), task()], "Left out 1 task with no resources"),
    ],
)
def test_listed_tasks_that_are_left_out_are_counted(tasks, told):
    result = imported(state([agent()], [framework(used_resources={"cpus": 2.5}, tasks=tasks)]))

    assert any(told in warning for warning in result.report.warnings)


def test_tasks_of_an_unlisted_framework_are_counted():
    cpus = [resource("cpus", 1)]
    reply = v1_state(cpus, tasks=[cpus], framework_info={"id": {"value": "other"}})

    assert "does not list (1)" in imported(reply).report.warnings[0]
