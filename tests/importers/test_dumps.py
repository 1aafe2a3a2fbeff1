import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allocator.errors import InputError
from allocator.scenario import expand, parse_scenario
from allocator.simulation import Simulation, simulate
from tests.importers.dumps import (
    agent,
    framework,
    holdings,
    imported,
    reserved,
    resource,
    state,
    task,
    v1_state,
)

BUSY = state(
    [agent(used_resources={"cpus": 2.1}), agent("b", used_resources={}, active=False)],
    [framework(used_resources={"cpus": 2.1}, tasks=[task(cpus=1), task(cpus=1)])],
)


def test_usage_includes_the_executor_that_tasks_miss():
    result = imported(BUSY)

    assert holdings(result) == [("web", "a", "cpus:1", 1), ("web", "a", "cpus:1.1", 1)]
    assert "names no agent for cpus:0.1" in result.scenario.assumed("placement").text


def test_ended_tasks_and_completed_frameworks_hold_nothing():
    tasks = [task(cpus=1), task(cpus=2, state="TASK_KILLED")]
    web = framework(tasks=tasks, completed_tasks=[task(cpus=3)])
    result = imported(state([agent()], [web], completed_frameworks=[framework("old", tasks=tasks)]))

    assert holdings(result) == [("web", "a", "cpus:1", 1)]


def test_an_old_frameworks_resources_include_its_offers():
    offers = [{"slave_id": "a", "resources": {"cpus": 5, "mem": -1e-12}}]
    result = imported(state([agent()], [framework(resources={"cpus": 8}, offers=offers)]))

    assert holdings(result) == [("web", "a", "cpus:3", 1)]
    assert holdings(result, "offers") == [("web", "a", "cpus:5", 1)]


def test_round_one_starts_with_the_dumps_offers_still_out():
    offers = [{"slave_id": "a", "resources": {"cpus": 8, "mem": 8192}}]
    run = Simulation(
        imported(state([agent()], [framework(offers=offers), framework("b")])).scenario
    )
    run.run_to(1)

    assert run.allocate().offers == []


def test_usage_that_fits_nowhere_is_reported():
    result = imported(state([agent()], [framework(used_resources={"cpus": 11})]))

    assert result.report.figures["allocated"]["cpus"] == 8
    assert "cpus:3 of the reported usage fits on no agent" in result.report.warnings[0]


def test_a_task_that_its_framework_does_not_report_holds_nothing():
    web = framework(used_resources={"cpus": 0}, tasks=[task(cpus=1, ports="[80-80]")])
    node = agent(resources={"cpus": 8, "ports": "[1-99]"})

    assert holdings(imported(state([node], [web]))) == []


def test_a_summarys_framework_gets_the_role_whose_reservation_it_needs():
    node = agent(reserved_resources={"db": {"cpus": 7}}, used_resources={"cpus": 2})
    store = {"id": "f", "name": "store", "used_resources": {"cpus": 2}, "slave_ids": ["a"]}
    result = imported({"slaves": [node], "frameworks": [store]})

    assert holdings(result) == [("store", "a", "cpus(db):2", 1)]
    assert result.scenario.assumed("roles")


def test_revocable_resources_in_a_summary_stay_revocable():
    amounts = {"cpus": 4, "cpus_revocable": 2}
    web = framework(tasks=[task(cpus_revocable=1)])
    result = imported(
        state([agent(resources=amounts, used_resources={"cpus_revocable": 1})], [web])
    )

    assert str(result.scenario.agents[0].resources) == "cpus(revocable):2;cpus:4"
    assert holdings(result) == [("web", "a", "cpus(revocable):1", 1)]


def test_a_shared_volume_counts_once_however_many_hold_it():
    volume = resource("disk", 10, reservations=reserved("db", "x"), shared={})
    volume["disk"] = {"persistence": {"id": "v"}}
    dump = v1_state([volume], [volume], [[volume], [volume]], {"role": "db"})
    result = imported(dump)

    assert holdings(result) == [("web", "a", "disk(db, v, shared):10", 2)]
    assert result.report.figures["allocated"]["disk"] == 10


def test_slaves_adds_volumes_to_the_state_in_either_order():
    volume = resource("disk", 10, role="db", reservation={}, disk={"persistence": {"id": "v"}})
    summary = agent(resources={"disk": 50}, reserved_resources={"db": {"disk": 10}})
    full = summary | {"reserved_resources_full": {"db": [volume]}, "used_resources_full": [volume]}
    master = state([summary], [framework(role="db", tasks=[task(disk=10)])])

    for files in ((master, {"slaves": [full]}), ({"slaves": [full]}, master)):
        assert holdings(imported(*files)) == [("web", "a", "disk(db, v):10", 1)]
        assert str(imported(*files).scenario.agents[0].resources) == "disk(db, v):10;disk:40"


def test_an_unreserved_mount_disk_is_not_counted_twice():
    mount = resource("disk", 30, disk={"source": {"type": "MOUNT", "mount": {"root": "/m"}}})
    full = agent(resources={"disk": 50}, unreserved_resources_full=[mount, resource("disk", 20)])

    assert (
        str(imported({"slaves": [full]}).scenario.agents[0].resources) == "disk(MOUNT):30;disk:20"
    )


def test_usage_without_frameworks_keeps_the_role_it_is_allocated_to():
    used = [resource("cpus", 2, allocation_info={"role": "eng"})]
    (stand_in,) = imported({"slaves": [agent(used_resources_full=used)]}).scenario.frameworks

    assert (stand_in.name, stand_in.roles) == ("(unattributed)", ["eng"])


def test_attributes_of_every_type_are_kept():
    dump = v1_state([resource("cpus", 1)])
    dump["get_state"]["get_agents"]["agents"][0]["agent_info"]["attributes"] = [
        {"name": "rack", "text": {"value": "r1"}},
        {"name": "level", "scalar": {"value": 3.5}},
        {"name": "vlans", "ranges": {"range": [{"begin": 1, "end": 5}]}},
        {"name": "tags", "set": {"item": ["x", "y"]}},
    ]
    (only,) = expand(imported(dump).scenario).agents

    assert only.attributes == "rack:r1;level:3.5;vlans:[1-5];tags:{x,y}"


def test_offer_constraints_and_minimums_are_kept():
    test = {
        "selector": {"pseudoattribute_type": "HOSTNAME"},
        "predicate": {"text_not_equals": {"value": "a"}},
    }
    constraints = {"role_constraints": {"eng": {"groups": [{"attribute_constraints": [test]}]}}}
    least = {"min_allocatable_resources": {"quantities": [{"quantities": {"cpus": {"value": 2}}}]}}
    info = {"roles": ["eng"], "offer_filters": {"eng": least}}
    dump = v1_state([resource("cpus", 4)], framework_info=info, offer_constraints=constraints)
    scenario = imported(dump).scenario

    assert scenario.frameworks[0].min_allocatable == {"eng": [{"cpus": 2000}]}
    assert simulate(scenario).offers == 0


def test_the_masters_allocator_flags_are_kept():
    flags = {
        "allocation_interval": "500ms",
        "offer_timeout": "2mins",
        "min_allocatable_resources": "disk:1|cpus:1;mem:32",
        "fair_sharing_excluded_resource_names": "{ gpus, disk }",
        "filter_gpu_resources": "false",
        "role_sorter": "random",
        "weights": "eng=2.5,ops=3",
    }
    scenario = imported(state([agent()], flags=flags)).scenario

    assert scenario.allocator.model_dump(mode="json", exclude_defaults=True) == {
        "interval": "500ms",
        "offer_timeout": "2m",
        "min_allocatable": ["disk:1", "cpus:1;mem:32"],
        "fairness_exclude": ["gpus", "disk"],
        "filter_gpu_resources": False,
        "sorter": "random",
    }
    assert {path: role.weight for path, role in scenario.roles.items()} == {"eng": 2.5, "ops": 3}


def test_a_flag_that_cannot_be_read_keeps_its_default_and_says_so():
    result = imported(state([agent()], flags={"offer_timeout": "soon", "weights": "eng=x"}))

    assert "--offer_timeout could not be read" in result.scenario.assumed("flags").text
    assert "--weights could not be read" in result.report.warnings[0]


def test_frameworks_that_share_a_name_stay_apart():
    twins = [framework(f"x-000{n}", name="marathon") for n in (1, 0)]
    names = [each.name for each in imported(state([agent()], twins)).scenario.frameworks]

    assert names == ["marathon@0001", "marathon"]


OLD_QUOTA = {"role": "eng", "guarantee": [resource("cpus", 4)]}


@pytest.mark.parametrize(
    "reply",
    [
        {"infos": [OLD_QUOTA]},
        {"get_quota": {"status": {"infos": [OLD_QUOTA]}}},
        {"roles": [{"name": "eng", "quota": {"guarantee": {"cpus": 4, "mem": 0}}}]},
    ],
)
def test_an_old_quota_is_both_guarantee_and_limit(reply):
    role = imported(BUSY, reply).scenario.roles["eng"]
    assert role.guarantees == role.limits == {"cpus": 4000}


def test_a_new_master_s_configs_win_over_its_infos():
    configs = [{"role": "eng", "guarantees": {"cpus": {"value": 4}}}]
    role = imported(BUSY, {"infos": [OLD_QUOTA], "configs": configs}).scenario.roles["eng"]

    assert (role.guarantees, role.limits) == ({"cpus": 4000}, None)


def test_quota_is_unchecked_until_a_file_that_holds_it_is_applied():
    base = imported(BUSY).scenario
    weights = [{"role": "eng", "weight": 2}]

    assert imported(weights, base=base).scenario.assumed("quota")
    assert not imported({"infos": []}, base=base).scenario.assumed("quota")


@pytest.mark.parametrize(("version", "unchecked"), [("1.0.1", True), ("1.9.0", False)])
def test_only_a_new_master_s_roles_show_that_there_is_no_quota(version, unchecked):
    dump, roles = BUSY | {"version": version}, {"roles": [{"name": "*", "weight": 1}]}
    base = imported(dump).scenario

    assert bool(imported(dump, roles).scenario.assumed("quota")) == unchecked
    assert bool(imported(roles, base=base).scenario.assumed("quota")) == unchecked


def test_replies_saved_one_after_another_with_their_headers_are_all_read():
    replies = (BUSY, [{"role": "eng", "weight": 2}])
    saved = "".join(f"HTTP/1.1 200 OK\nDate: today\n\n{json.dumps(each)}" for each in replies)

    assert imported(saved).scenario.roles["eng"].weight == 2


def test_applying_weights_to_a_scenario_file_keeps_its_quota():
    text = "roles: {eng: {limits: 'cpus:1'}}\nagents: []\nframeworks: []"
    role = imported([{"role": "eng", "weight": 2}], text).scenario.roles["eng"]

    assert (role.weight, role.limits) == (2, {"cpus": 1000})


def test_a_scenario_file_keeps_its_own_text():
    text = "# Mine\nagents: []\nframeworks: []\n"
    assert imported(text).text == text


def test_a_stream_gives_its_first_state_even_if_cut_off_later():
    first = json.dumps({"subscribed": {"get_state": v1_state([resource("cpus", 4)])["get_state"]}})
    result = imported(f'{len(first)}\n{first}21\n{{"type":"HEART')

    assert result.report.figures["total"]["cpus"] == 4


TEXT = json.dumps(BUSY, indent=1)


@pytest.mark.parametrize(
    "saved",
    [
        gzip.compress(TEXT.encode()),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        f"\n\n{TEXT}\n\n".encode("utf-8-sig"),
        f"HTTP/1.1 200 OK\r\nDate: Mon, 1 Jan 2024\r\n\r\n{TEXT}".encode(),
        f"State of the cluster\n{TEXT}%".encode(),
    ],
    ids=["gzip", "utf-16", "bom", "headers", "title"],
)
def test_a_dump_as_people_save_it_is_the_same(saved):
    assert imported(saved).scenario == imported(BUSY).scenario


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["<html><title>502 Bad Gateway</title>"], 'HTML page that says "502 Bad Gateway".*curl'),
        ([TEXT[:300]], "truncated.*curl"),
        ([""], "empty.*redirect"),
        (["No leader elected"], "refusal"),
        ([state([], leader="master@10.0.0.2:5050")], "not the leader. Fetch http://10.0.0.2:5050"),
        ([{"get_state": {"get_tasks": {}}}], "state of one agent"),
        ([{"type": "GET_HEALTH"}], "GET_HEALTH message"),
        ([{"apps": []}], "Its keys are apps"),
        (["[" * 5000], "nested deeper"),
        ([state([{"id": "a"}])], r'slaves\[0\]: has no "resources"'),
        ([state([agent()], [framework(tasks=[task(cpus=-1)])])], r"frameworks\[0\].tasks\[0\]"),
        ([BUSY, state([agent("z")])], "file2: .*another cluster"),
        (["<html>", ""], "(?s)file1: .*file2: "),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_says_what_it_is(files, message):
    with pytest.raises(InputError, match=message):
        imported(*files)


@given(
    st.lists(
        st.tuples(st.sampled_from("abc"), st.sampled_from("xyz"), st.integers(1, 900)), max_size=8
    ),
    st.booleans(),
)
def test_every_reported_total_is_met_whether_or_not_tasks_are_listed(usage, listed):
    def used(name):
        return {"cpus": sum(amount for *names, amount in usage if name in names) / 1000}

    tasks = {
        f: [task(a, cpus=n / 1000) for a, owner, n in usage[::2] if owner == f and listed]
        for f in "xyz"
    }
    agents = [agent(a, used_resources=used(a)) for a in "abc"]
    frameworks = [framework(f, used_resources=used(f), tasks=tasks[f]) for f in "xyz"]
    scenario = imported(state(agents, frameworks)).scenario
    held = [
        (e.agent, f.name, e.resources.quantities["cpus"] * e.count)
        for f in scenario.frameworks
        for e in f.running
    ]

    for name in "abcxyz":
        assert sum(amount for *names, amount in held if name in names) / 1000 == used(name)["cpus"]


def places_in(value, place=()):
    yield place
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield from places_in(value[key], (*place, key))


CPU = resource("cpus", 1, reservations=reserved("db", "x"), allocation_info={"role": "db"})
REPLIES = [
    BUSY | {"flags": {"allocation_interval": "1secs", "weights": "a=2"}, "cluster": "c"},
    v1_state([CPU], [CPU], [[CPU]], {"roles": ["db"]}, allocated_resources=[CPU]),
    {"roles": [{"name": "eng", "weight": 2, "quota": {"limit": {"cpus": 4}}}]},
    {"infos": [OLD_QUOTA]},
]
ODD_VALUES = [None, True, -1, 0, 1e300, "", "x y", "\0", [], [1], [[]], {}, {"value": {}}]


@given(st.sampled_from(REPLIES), st.data())
def test_a_damaged_reply_gives_a_scenario_or_a_clear_error(reply, data):
    node = reply = json.loads(json.dumps(reply))
    *path, last = data.draw(st.sampled_from(list(places_in(reply))[1:]))
    for step in path:
        node = node[step]
    node[last] = data.draw(st.sampled_from(ODD_VALUES))
    try:
        result = imported(reply)
    except InputError as error:
        assert error.problems[0].message
    else:
        assert parse_scenario(result.text) == result.scenario


def test_a_summary_takes_no_capability_away_whichever_file_comes_first():
    full = state([agent()], [framework(capabilities=["GPU_RESOURCES"])])
    summary = {"slaves": [agent()], "frameworks": [{"id": "web", "name": "web"}]}

    for files in ((full, summary), (summary, full)):
        assert imported(*files).scenario.frameworks[0].capabilities == ["GPU_RESOURCES"]


def test_applying_a_file_again_lists_no_assumption_twice():
    quota = {"infos": [{"role": "eng", "guarantee": [resource("cpus", 2)]}]}
    once = imported(state([agent()]), quota).scenario

    assert imported(quota, base=once).scenario == once
