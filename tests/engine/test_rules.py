"""Rules that Mesos's recorded answers cannot show: ours alone, or where Mesos misbehaves."""

from collections import Counter

import pytest

from allocator.engine import Constraint, Usage
from allocator.errors import InputError
from allocator.resources import parse_resources
from allocator.resources.bundle import FEW_KINDS
from tests.engine.conftest import Master

VOLUME = {
    "name": "disk",
    "type": "SCALAR",
    "scalar": {"value": 10},
    "reservations": [{"type": "STATIC", "role": "eng"}],
    "disk": {"persistence": {"id": "v"}},
    "shared": {},
}


def test_unused_guarantee_is_kept_back(cluster):
    cluster.add_agents(4, "cpus:4;mem:4096")
    cluster.set_quota("prod", guarantees="cpus:12;mem:12288")
    cluster.add_framework("jobs", role="dev")

    assert cluster.allocate().offered_to("jobs") == "cpus:4;mem:4096"
    assert cluster.allocator.headroom() == ({"cpus": 12_000, "mem": 12_288_000},) * 2


def test_weight_of_a_role_with_only_subroles_applies_at_once(cluster):
    cluster.add_framework("training", role="eng/ml")
    cluster.add_framework("web", role="ops")
    cluster.allocator.set_weight("eng", 3)
    cluster.add_agents(8, "cpus:1")

    assert cluster.allocate().offered_to("training") == "cpus:6"


def test_inactive_framework_stays_ineligible_after_reviving(cluster):
    cluster.add_agents(1, "cpus:1")
    cluster.add_framework("f")
    cluster.allocator.deactivate_framework("f")
    cluster.allocator.revive("f")
    cluster.allocator.update_framework("f", ["*"])
    assert cluster.allocate().offers == []

    cluster.allocator.activate_framework("f")
    assert cluster.allocate().offered_to("f") == "cpus:1"


def test_the_default_role_has_a_quota_like_any_other(cluster):
    cluster.add_agents(4, "cpus:4")
    cluster.set_quota("*", guarantees="cpus:10", limits="cpus:10")
    cluster.add_framework("plain", role="*")
    cluster.add_framework("jobs", role="dev")

    offers = cluster.allocate()
    assert (offers.offered_to("plain"), offers.offered_to("jobs")) == ("cpus:10", "cpus:6")


def test_shared_volume_granted_in_both_stages_is_held_once(cluster):
    cluster.add_agents(1, [VOLUME, {"name": "cpus", "type": "SCALAR", "scalar": {"value": 1}}])
    cluster.set_quota("eng", guarantees="cpus:1")
    cluster.add_framework("f", role="eng", capabilities=["SHARED_RESOURCES"])

    [offer] = cluster.allocate().offers
    cluster.allocator.decline(*offer)

    assert cluster.allocator.role_status("eng").offered == {}


def test_agent_with_a_region_is_remote_when_none_is_configured(cluster):
    cluster.add_agents(1, "cpus:1", region="west")
    cluster.add_framework("local")
    cluster.add_framework("roaming", capabilities=["REGION_AWARE"])

    assert [offer.framework for offer in cluster.allocate().offers] == ["roaming"]


def test_ten_tenths_of_a_second_end_a_one_second_filter(cluster):
    cluster.add_agents(1, "cpus:1")
    cluster.add_framework("f")
    cluster.allocate().allocator.decline_all(refuse_seconds=1)
    for _ in range(10):
        assert cluster.allocate().offers == []
        cluster.allocator.advance(0.1)

    assert cluster.allocate().offered_to("f") == "cpus:1"


ONE_CPU = parse_resources("cpus:1")


@pytest.mark.parametrize(
    ("call", "arguments", "cause"),
    [
        ("accept", ("f", "*", "a1", parse_resources("cpus:3")), "cpus:1 is not on offer"),
        ("release", ("f", "*", "a1", ONE_CPU), "cpus:1 is not allocated"),
        ("decline", ("g", "*", "a1", ONE_CPU), 'no framework "g"'),
        ("convert", ("f", "*", "a1", ONE_CPU, parse_resources("cpus(a):2")), "amounts differ"),
        ("add_agent", ("a2", ONE_CPU, None, "", None, None, [Usage("g", "*", ONE_CPU)]), '"g"'),
        ("add_agent", ("a1", ONE_CPU), "already an agent"),
        ("update_agent", ("a1", ONE_CPU, "rack"), "needs a name and a value"),
        ("update_framework", ("f", ["a", "b//c"]), "not a role"),
        (
            "update_framework",
            ("f", ["a"], (), (), None, {"a": [[Constraint("x", "matches", "(")]]}),
            "not an RE2",
        ),
        ("suppress", ("f", ["*", "eng"]), "does not subscribe"),
        ("set_quota", ("eng/ml", {"cpus": 1}), "only on top-level roles"),
        ("set_weight", ("eng", 0), "above zero"),
        ("advance", (-1,), "not a time"),
    ],
)
def test_bad_call_is_refused_and_changes_nothing(cluster, call, arguments, cause):
    cluster.add_agents(1, "cpus:2")
    cluster.add_framework("f")
    offers = cluster.allocate().offers

    with pytest.raises(InputError, match=cause):
        getattr(cluster.allocator, call)(*arguments)

    cluster.allocator.decline_all()
    assert cluster.allocate().offers == offers


def test_hierarchical_limit_bounds_a_subrole(start):
    cluster = start(quota_model="hierarchical")
    cluster.add_agents(4, "cpus:4")
    cluster.set_quota("eng", limits="cpus:6")
    cluster.add_framework("training", role="eng/ml")

    assert cluster.allocate().offered_to("training") == "cpus:6"


def test_hierarchical_guarantee_serves_a_subrole_but_not_from_its_siblings_part(start):
    cluster = start(quota_model="hierarchical")
    cluster.add_agents(3, "cpus:4")
    cluster.set_quota("eng", guarantees="cpus:12")
    cluster.set_quota("eng/ci", guarantees="cpus:5")
    cluster.add_framework("training", role="eng/ml")
    cluster.add_framework("outsider", role="dev")

    assert cluster.allocate().offered_to("training") == "cpus:7"
    assert cluster.offered_to("outsider") == ""


def test_hierarchical_limit_keeps_room_for_a_siblings_guarantee(start):
    cluster = start(quota_model="hierarchical")
    cluster.add_agents(10, "cpus:4")
    cluster.set_quota("eng", limits="cpus:10")
    cluster.set_quota("eng/ci/linux", guarantees="cpus:4")
    cluster.add_framework("training", role="eng/ml")
    assert cluster.allocate().offered_to("training") == "cpus:6"

    cluster.add_framework("builds", role="eng/ci/linux")
    assert cluster.allocate().offered_to("builds") == "cpus:4"


def test_random_sorters_first_pick_follows_the_weights(start):
    cluster = start(sorter="random")
    cluster.add_agents(2000, "cpus:1")
    for role, weight in {"a": 1, "b": 3, "c": 6}.items():
        cluster.add_framework(role, role=role)
        cluster.allocator.set_weight(role, weight)

    picks = Counter(offer.role for offer in cluster.allocate().offers)

    # Three standard deviations are at most 66.
    assert picks == pytest.approx({"a": 200, "b": 600, "c": 1200}, abs=66)


def test_shuffle_makes_every_order_of_agents_equally_likely(start):
    cluster = start(agent_order="shuffle")
    cluster.add_agents(3, "cpus:1")
    cluster.add_framework("f")
    orders = Counter()
    for _ in range(900):
        orders[tuple(offer.agent for offer in cluster.allocate().offers)] += 1
        cluster.allocator.decline_all()
        cluster.allocator.advance(1)

    assert list(orders.values()) == pytest.approx([150] * 6, abs=35)


def test_a_new_reservation_is_offered_though_everyone_has_refused_the_agent(cluster):
    cluster.add_agents(1, "cpus:1")
    for role in ("web", "ml"):
        cluster.add_framework(role, role=role)
        cluster.allocate().allocator.decline_rest(role, 3600)
    assert not cluster.allocate().offers
    cluster.allocator.update_agent("a1", parse_resources("cpus(absent):1"))
    assert not cluster.allocate().offers

    cluster.allocator.update_agent("a1", parse_resources("cpus(ml):2"))

    assert cluster.allocate().offered_to("ml") == "cpus(ml):2"


def test_declining_the_rest_refuses_each_agent_and_leaves_others_offers_alone(cluster):
    cluster.add_agents(4, "cpus:1")
    for framework in ("picky", "patient"):
        cluster.add_framework(framework)

    declined = cluster.allocate().allocator.decline_rest("picky", 5)

    assert declined == [("*", [parse_resources("cpus:1")] * 2)]
    assert cluster.allocate().offered_to("patient") == "cpus:2"
    assert cluster.allocator.framework_status("patient", "*").offered == {"cpus": 4000}


def test_an_agent_shared_out_among_many_owners_does_not_keep_each_rest_in_memory():
    master, roles = Master("fast"), [f"r{n}" for n in range(60)]
    master.add_agents(1, ";".join(f"cpus({role}):1" for role in roles))
    for role in roles:
        master.add_framework(role, role=role)

    assert len(master.allocate().offers) == 60

    vacancies = master.allocator._engine.vacancies
    (first,) = vacancies._seen.values()
    assert first.left is None
    assert max(len(each.available) for each in vacancies._by_content.values()) <= FEW_KINDS


def test_a_minimum_that_the_caller_raises_in_the_same_list_is_tested_afresh(cluster):
    allocator, minimum = cluster.allocator, [{"cpus": 1000}]
    cluster.add_agents(1, "cpus:2;mem:1024")
    allocator.add_framework("f", ["r"], (), (), {"r": minimum})
    assert len(allocator.allocate().offers) == 1
    allocator.decline_all(0)

    minimum[0] = {"cpus": 4000}
    allocator.update_framework("f", ["r"], (), (), {"r": minimum})

    assert not allocator.allocate().offers
