from allocator.simulation import episodes
from allocator.simulation.history import pack
from explorer.runs.models import Chunk
from tests.pages.stories import scenario_text

QUOTAS = """
duration: 5s
allocator: {agent_order: id}
roles:
  idle: {guarantees: "cpus:3"}
  eng: {limits: "cpus:1"}
  late: {guarantees: "cpus:2", limits: "gpus:0"}
agents: [{name: node, resources: "cpus:10;mem:1000"}]
frameworks:
  - {name: train, roles: [eng/ml], tasks: [{count: 4, resources: "cpus:1", running_on: [node]}]}
  - {name: api, roles: [late], tasks: [{count: 2, resources: "cpus:1", arrival: 2s}]}
"""

SUBTREE = """
duration: 2s
allocator: {quota_model: hierarchical}
roles:
  eng: {guarantees: "cpus:5", limits: "cpus:8"}
  eng/web: {guarantees: "cpus:3"}
agents: [{name: node, resources: "cpus:20;mem:1000"}]
frameworks:
  - {name: train, roles: [eng/ml], tasks: [{count: 4, resources: "cpus:1", running_on: [node]}]}
"""


def test_exceeded_unused_zero_and_met_quota_are_told_apart(run_of):
    rows = run_of(QUOTAS)("quotas")["results"]

    assert [
        (r["role"], r["state"], r["guarantee"], r["limit"], r["reached_round"]) for r in rows
    ] == [
        ("eng", "over_limit", None, 1, None),
        ("idle", "unused", 3, None, None),
        ("late", "forbidden", None, 0, 3),
        ("late", "met", 2, None, 3),
    ]


def test_the_role_furthest_from_its_quota_comes_first(run_of):
    rows = run_of("""
duration: 1s
roles: {a: {limits: "cpus:3"}, b: {limits: "cpus:1"}}
agents: [{name: node, resources: "cpus:10"}]
frameworks:
  - {name: x, roles: [a/x], tasks: [{count: 4, resources: "cpus:1", running_on: [node]}]}
  - {name: y, roles: [b/y], tasks: [{count: 4, resources: "cpus:1", running_on: [node]}]}
""")("quotas")["results"]

    assert [(row["role"], row["state"]) for row in rows] == [
        ("b", "over_limit"),
        ("a", "over_limit"),
    ]


def test_what_unmet_guarantees_require_is_kept_back(run_of):
    read = run_of(QUOTAS)

    before, after = read("quota", round=1), read("quota", round=5)

    assert (before["available"]["cpus"], before["kept_back"]) == (6, {"cpus": 5})
    assert (after["available"]["cpus"], after["kept_back"]) == (4, {"cpus": 3})
    assert (after["worst"]["role"], after["worst"]["consumed_below"]) == ("eng", 4)


def test_consumption_is_drawn_against_a_guarantee_and_no_limit(run_of):
    reply = run_of(QUOTAS)("series/consumption", role="late", resource="cpus")
    consumed, guarantee, limit = reply["series"]

    assert dict(zip(consumed["rounds"], consumed["values"], strict=True))[3] == 2
    assert consumed["values"][0] == 0
    assert (set(guarantee["values"]), set(limit["values"])) == ({2}, {None})


def test_a_subrole_s_room_leaves_out_what_its_sibling_is_promised(run_of):
    read = run_of(SUBTREE)

    parent, child = (read("quota", role=role)["chosen"] for role in ("eng", "eng/ml"))

    assert (parent["promised_below"], parent["unmet"]) == (3, 3)
    assert (child["state"], child["room"], child["room_under"]) == ("no_quota", 1, "eng")


def test_a_quota_set_later_is_still_found_in_round_one(run_of):
    later = """
    duration: 5s
    agents: [{name: node, resources: "cpus:10"}]
    frameworks: [{name: web, roles: [prod]}]
    events: [{at: 2s, set_quota: {role: prod, limits: "cpus:4"}}]
    """

    reply = run_of(later)("quota", round=1)

    assert (reply["ever"], reply["worst"], reply["chosen"]["role"]) == (True, None, "prod")


def test_a_run_without_quota_says_so(api, finished_run):
    reply = api.get(f"/api/v1/runs/{finished_run.pk}/quota/")

    assert reply.json() == {"ever": False, "unchecked": False}


TWO_BREACHES = [
    ("eng", "over_limit", {"cpus": 50}, 71, 90, 20),
    ("prod", "under_guarantee", {"cpus": 20}, 121, 160, 40),
    ("eng", "over_limit", {"cpus": 2}, 11, 50, 40),
]


def breaches(read):
    columns = ("role", "kind", "amount", "first_round", "last_round", "seconds")
    return [tuple(map(row.get, columns)) for row in read("breaches")["results"]]


def test_every_breach_is_listed_with_the_largest_first(run_of):
    assert breaches(run_of(scenario_text("two-breaches"))) == TWO_BREACHES


def test_a_recording_that_kept_only_the_longest_breach_shows_them_all(run_of):
    read = run_of(scenario_text("two-breaches"))
    as_released = {
        "spells": [["over_limit", "eng", 11, 50, {"cpus": 2000}]],
        "reached": {"prod": 1},
    }
    Chunk.objects.filter(name="spells").update(data=pack(as_released))

    assert breaches(read) == TWO_BREACHES
    assert read("quota", role="prod", round=125)["chosen"]["reached_after"] == 40
    assert "by up to 50 cpus" in read("findings", format="csv")


def test_past_the_most_that_are_kept_a_role_still_has_its_worst(run_of, monkeypatch):
    monkeypatch.setattr(episodes, "MOST_BREACHES", 1)

    assert breaches(run_of(scenario_text("two-breaches"))) == TWO_BREACHES


def test_the_time_to_a_guarantee_counts_from_its_last_change(run_of):
    read = run_of(scenario_text("two-breaches"))

    before, after = (read("quota", role="prod", round=round)["chosen"] for round in (100, 125))

    assert (before["state"], before["set_round"], before["reached_after"]) == ("met", 1, 0)
    assert (after["state"], after["set_round"], after["reached_after"]) == ("short", 121, 40)


def test_a_parent_s_limit_does_not_bind_a_subrole_under_mesos_s_model(run_of):
    read = run_of(QUOTAS)

    assert [read("quota", role=role)["chosen"]["room"] for role in ("eng", "eng/ml")] == [0, None]
