"""The requests that change a master's quota and weights, sent with curl to a stand-in."""

import pytest
from click.testing import CliRunner
from hypothesis import event, given, settings
from hypothesis import strategies as st

from allocator.analysis import explain
from allocator.analysis.exports import export_changes
from allocator.scenario import dump_scenario, edit_scenario
from explorer.cli import main
from tests.analysis.stand_in_master import Leader, serving
from tests.analysis.stories import app, story
from tests.services import find_program

NODES = [{"free": {"cpus": 8, "mem": 8}, "static": {}, "active": True}] * 4
UNCHECKED = [{"topic": "quota", "text": "No file holds it."}]


@pytest.fixture(scope="module")
def masters():
    find_program("curl", "curl")
    with serving() as pair:
        yield pair


def text(amounts, role=""):
    return ";".join(f"{name}{role and f'({role})'}:{n}" for name, n in amounts.items())


def cluster(version, quota, agents=NODES, running=None, weights=None, **sections):
    """The scenario of what `Leader` holds, given the same arguments."""
    roles = {r: {"guarantees": text(low), "limits": text(high)} for r, (low, high) in quota.items()}
    for role, weight in (weights or {}).items():
        roles[role] = roles.get(role, {}) | {"weight": weight}
    nodes = [
        {
            "name": f"node{number}",
            "active": agent["active"],
            "resources": ";".join([text(agent["free"]), *map(text, *by_role(agent["static"]))]),
        }
        for number, agent in enumerate(agents)
    ]
    frameworks = [
        {"name": f"f{n}", "roles": [role], "running": [{"agent": "node0", "resources": text(held)}]}
        for n, (role, held) in enumerate((running or {}).items())
    ]
    source = {"mesos_version": version}
    return story(*frameworks, agents=nodes, roles=roles, source=source, **sections)


def by_role(reserved):
    return reserved.values(), reserved.keys()


def both(**cpus):
    return {role: ({"cpus": amount}, {"cpus": amount}) for role, amount in cpus.items()}


def exported(version, old, new, **shared):
    return export_changes(cluster(version, old, **shared), cluster(version, new, **shared))


def reason(export):
    assert not export.requests
    (withheld,) = export.withheld
    return withheld.reason


def send(masters, leader, requests):
    masters.leader = leader
    for request in requests:
        sent = masters.send(request.command)
        assert sent.returncode == 0, (request.command, sent.stdout)
    return leader


def test_a_quota_is_not_removed_if_its_replacement_would_be_refused():
    export = exported("1.7.2", both(api=8, reports=24), both(api=13, reports=24))

    assert "add up to 37 cpus, and the cluster has 32 cpus" in reason(export)


def test_quota_is_given_up_before_it_is_taken(masters):
    old, new = both(api=8, reports=24), both(api=16, reports=16)
    requests, _ = exported("1.7.2", old, new)

    assert [r.path for r in requests] == ["/quota/reports", "/quota", "/quota/api", "/quota"]
    assert send(masters, Leader("1.7.2", NODES, old), requests).quota == new


def test_roles_can_swap_resources_of_which_none_is_spare(masters):
    lean, fat = ({"cpus": 8, "mem": 24},) * 2, ({"cpus": 24, "mem": 8},) * 2
    old, new = {"a": lean, "b": fat}, {"a": fat, "b": lean}

    requests, _ = exported("1.4.0", old, new)

    assert send(masters, Leader("1.4.0", NODES, old), requests).quota == new


def test_the_old_quota_can_be_put_back_though_the_cluster_has_shrunk(masters):
    old = both(api=12)
    (remove, create), _ = exported("1.7.2", old, both(api=16))
    leader = send(masters, Leader("1.7.2", NODES[:1], old), [remove])

    refused = masters.send(create.command)
    assert (refused.returncode, refused.stdout) == (22, "not enough cluster capacity")
    assert "409" in refused.stderr

    assert masters.send(remove.undo).returncode == 0
    assert leader.quota == old


@pytest.mark.parametrize(
    "agents",
    [
        [{"free": {"cpus": 4}, "static": {"db": {"cpus": 4}}, "active": True}] * 4,
        [NODES[0], NODES[0] | {"active": False}] * 2,
    ],
)
def test_only_a_new_master_counts_static_reservations_and_inactive_agents(agents):
    change = both(web=8), both(web=20)

    assert "20 cpus, and the cluster has 16" in reason(exported("1.7.2", *change, agents=agents))
    assert exported("1.9.0", *change, agents=agents).requests


def test_agents_that_the_change_adds_make_no_room_yet():
    after = cluster("1.7.2", both(api=40), NODES * 2)

    assert "has 32 cpus" in reason(export_changes(cluster("1.7.2", both(api=8)), after))


@pytest.mark.parametrize("version", ["1.7.2", "1.11.0"])
def test_an_overcommitted_cluster_is_forced_only_to_promise_less(masters, version):
    old = both(api=40)
    requests, _ = exported(version, old, both(api=36))

    assert "force is on" in requests[-1].note
    assert send(masters, Leader(version, NODES, old), requests).quota == both(api=36)
    assert "41 cpus" in reason(exported(version, old, both(api=41)))


def test_a_limit_below_what_a_role_consumes_is_left_to_the_operator_to_force(masters):
    running, new = {"eng/ml": {"cpus": 6}}, {"eng": ({}, {"cpus": 4})}
    export = exported("1.11.0", {}, new, running=running)
    masters.leader = Leader("1.11.0", NODES, running=running)

    assert "eng consumes 6 cpus, above the new limit" in reason(export)
    assert masters.send(export.withheld[0].override).returncode == 0
    assert masters.leader.quota == new


@pytest.mark.parametrize(
    ("version", "change", "expected"),
    [
        ("0.25.0", {"quota": both(web=4)}, "no quota before 0.27"),
        ("0.28.2", {"quota": both(web=4), "weights": {"web": 2}}, "restart with --weights"),
        ("1.8.1", {"quota": {"web": ({"cpus": 4}, {})}}, "both guarantee and limit"),
        ("1.9.0", {"quota": both(**{"*": 4})}, "before 1.10"),
        ("1.11.0", {"quota": {"web": ({}, {"cpus": 2e12})}}, "no quota above 1,000,000,000,000"),
        (
            "1.11.0",
            {"quota": both(**{"a/b": 4}), "allocator": {"quota_model": "hierarchical"}},
            "nested",
        ),
    ],
)
def test_nothing_is_written_for_what_a_version_lacks(version, change, expected):
    assert expected in reason(export_changes(cluster(version, {}), cluster(version, **change)))


@pytest.mark.parametrize(("version", "proposed"), [("1.9.0", False), ("1.10.0", True)])
def test_the_default_role_is_given_a_guarantee_only_where_the_master_allows(version, proposed):
    rival = app(8, name="ahead", roles=["eng"])
    scenario = story(rival, app(arrival=5), source={"mesos_version": version})

    found = explain(scenario, "app")

    changes = [*(remedy.change for remedy in found.remedies), *found.tried]
    assert any(change.startswith("Guarantee *") for change in changes) == proposed


def test_a_request_says_in_its_note_and_its_command_that_quota_is_unchecked(masters):
    (request,), _ = exported("1.11.0", {}, both(web=4), assumptions=UNCHECKED)

    assert request.note.startswith("Quota was not checked")
    assert request.command.startswith("# Quota was not checked")
    assert send(masters, Leader("1.11.0", NODES), [request]).quota == both(web=4)


def test_an_unchecked_quota_is_not_removed_to_be_set_again():
    export = exported("1.7.2", both(web=4), both(web=2), assumptions=UNCHECKED)

    assert "Import /quota first" in reason(export)


def test_a_master_of_unknown_version_gets_each_form_that_can_be_written():
    before = cluster(None, both(web=4), weights={"web": 2})

    requests, withheld = export_changes(before, cluster(None, {}))
    assert [(r.masters, r.method) for r in requests] == [
        ("1.9 and later", "POST"),
        ("before 1.9", "DELETE"),
        ("any", "PUT"),
    ]

    requests, withheld = export_changes(before, edit_scenario(before, {"roles.web.limits": ""}))
    assert [each.masters for each in (*requests, *withheld)] == ["1.9 and later", "before 1.9"]


def test_a_weight_changed_by_an_event_is_exported():
    before = cluster("1.11.0", {})
    change = {"events[+]": {"at": 5, "set_weight": {"role": "dev", "weight": 3.5}}}

    (request,), _ = export_changes(before, edit_scenario(before, change))

    assert request.body == [{"role": "dev", "weight": 3.5}]


def test_the_command_line_comments_out_what_is_not_to_be_sent_and_gives_reasons(tmp_path):
    def compared(old, new):
        files = [tmp_path / "before.yaml", tmp_path / "after.yaml"]
        for file, quota in zip(files, (old, new), strict=True):
            file.write_text(dump_scenario(cluster("1.7.2", quota)))
        return CliRunner().invoke(main, ["compare", *map(str, files), "--seeds=2"]).output

    lines = [line for line in compared(both(a=8), both(a=4)).splitlines() if "curl" in line]
    assert [line.split()[0] for line in lines] == ["curl", "#", "curl"]
    assert "No request is written for Mesos before 1.9" in compared(both(a=8), both(a=40))


AMOUNTS = st.dictionaries(st.sampled_from(["cpus", "mem"]), st.integers(1, 12), min_size=1)
ROLES = ["api", "db", "it's$(x)`y`%41#?"]
AGENT = st.fixed_dictionaries(
    {
        "free": st.just({"cpus": 8, "mem": 8}),
        "static": st.dictionaries(st.just("db"), AMOUNTS),
        "active": st.sampled_from([True, True, False]),
    }
)


@st.composite
def quotas(draw, single_amount, roles):
    def quota():
        low = draw(AMOUNTS)
        if single_amount:
            return low, low
        above = {name: low.get(name, 0) + more - 1 for name, more in draw(AMOUNTS).items()}
        return draw(st.sampled_from([(low, above), (low, {}), ({}, above), (low, low)]))

    return {role: quota() for role in roles if draw(st.integers(0, 3))}


@pytest.mark.parametrize(
    "version", ["0.26.0", "0.27.1", "1.0.0", "1.7.2", "1.8.1", "1.9.0", "1.10.0", "1.11.0"]
)
@settings(max_examples=20)
@given(data=st.data(), agents=st.lists(AGENT, min_size=2, max_size=5))
def test_every_request_is_accepted_and_ends_at_the_scenario_or_none_is_written(
    masters, version, data, agents
):
    leader = Leader(version, agents, running={"api/web": {"cpus": data.draw(st.integers(1, 6))}})
    is_old, rarely = leader.version < (1, 9), st.sampled_from([False] * 5 + [True])
    if leader.version >= (0, 27):
        leader.quota = data.draw(quotas(is_old, ROLES))
    new = data.draw(quotas(is_old and not data.draw(rarely), ROLES + ["*"] * data.draw(rarely)))
    weights = {ROLES[2]: 2.5} if data.draw(rarely) else {}
    before = cluster(version, leader.quota, agents, leader.running)
    after = cluster(version, new, agents, leader.running, weights)

    export = export_changes(before, after)

    event("withheld" if export.withheld else "written")
    if export.withheld:
        assert reason(export)
        assert not takes_unforced(leader, new, weights)
    else:
        send(masters, leader, export.requests)
        assert (leader.quota, leader.weights) == (new, weights)


def takes_unforced(leader, quota, weights):
    """Whether the stand-in can be brought there at all, so that no reason is an excuse."""
    changed = [role for role in quota | leader.quota if quota.get(role) != leader.quota.get(role)]
    calls = [("PUT", "/weights", [])] * bool(weights)
    if leader.version >= (1, 9):
        configs = [
            {"role": role}
            | {
                side: {name: {"value": n} for name, n in amounts.items()}
                for side, amounts in zip(
                    ("guarantees", "limits"), quota.get(role, ({}, {})), strict=True
                )
            }
            for role in changed
        ]
        calls += [("POST", "/api/v1", {"update_quota": {"force": False, "quota_configs": configs}})]
    else:
        leader.quota = {}
        for role, (low, _) in quota.items():
            guarantee = [{"name": name, "scalar": {"value": n}} for name, n in low.items()]
            calls += [("POST", "/quota", {"role": role, "guarantee": guarantee})]
    return all(leader.answer(*call)[0] == 200 for call in calls) and leader.quota == quota
