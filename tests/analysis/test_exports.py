"""The requests that make a change of weights or quota on a real master."""

import json
import shlex

from allocator.analysis.exports import export_requests
from allocator.scenario import edit_scenario
from tests.analysis.stories import app, story


def exported(edits, **sections):
    before = story(app(), roles={"prod": {"guarantees": "cpus:4", "weight": 2}}, **sections)
    return [
        (r.method, r.path, r.body) for r in export_requests(before, edit_scenario(before, edits))
    ]


def update_quota(**config):
    body = {"force": False, "quota_configs": [config]}
    return "POST", "/api/v1", {"type": "UPDATE_QUOTA", "update_quota": body}


def test_changed_quota_is_exported_whole_as_update_quota():
    assert exported(
        {"roles.prod.limits": "cpus:6.5;gpus:0"}, source={"mesos_version": "1.11.0"}
    ) == [
        update_quota(
            role="prod",
            guarantees={"cpus": {"value": 4}},
            limits={"cpus": {"value": 6.5}, "gpus": {"value": 0}},
        )
    ]


def test_an_old_master_s_quota_is_removed_and_set_again():
    guarantee = [{"name": "cpus", "type": "SCALAR", "scalar": {"value": 2}}]

    assert exported({"roles.prod.guarantees": "cpus:2"}, source={"mesos_version": "1.8.1"}) == [
        ("DELETE", "/quota/prod", None),
        ("POST", "/quota", {"role": "prod", "guarantee": guarantee}),
    ]


def test_an_old_master_is_sent_the_limit_if_that_is_what_changed():
    *_, (_, _, body) = exported({"roles.prod.limits": "cpus:6"}, source={"mesos_version": "1.4"})

    assert body["guarantee"] == [{"name": "cpus", "type": "SCALAR", "scalar": {"value": 6}}]


def test_a_request_s_command_holds_its_body_as_one_word_whatever_the_role():
    before = story(app())
    (request,) = export_requests(before, edit_scenario(before, {"roles.it's$(x).weight": 2}))

    assert json.loads(shlex.split(request.command)[-1]) == [{"role": "it's$(x)", "weight": 2}]


def test_removed_settings_are_reset_on_masters_of_either_age():
    assert exported({"roles.prod": None}) == [
        update_quota(role="prod", guarantees={}, limits={}),
        ("DELETE", "/quota/prod", None),
        ("PUT", "/weights", [{"role": "prod", "weight": 1}]),
    ]


def test_a_weight_changed_by_an_event_is_exported():
    event = {"at": 5, "set_weight": {"role": "dev", "weight": 3.5}}

    assert exported({"events[+]": event}) == [("PUT", "/weights", [{"role": "dev", "weight": 3.5}])]
