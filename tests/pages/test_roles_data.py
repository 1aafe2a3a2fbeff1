import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from allocator.examples import EXAMPLES

COMPANY = """
duration: 3s
allocator: {agent_order: id}
agents: [{name: node, resources: "cpus:10;mem:1000"}]
frameworks:
  - {name: train, roles: [eng/ml],
     tasks: [{count: 4, resources: "cpus:1;mem:10", running_on: [node]}]}
  - {name: site, roles: [eng/web],
     tasks: [{count: 1, resources: "cpus:1;mem:200", running_on: [node]}]}
  - {name: crm, roles: [engage],
     tasks: [{count: 1, resources: "cpus:1;mem:10", running_on: [node]}]}
"""


def many_teams(count):
    frameworks = "".join(
        f"  - {{name: f{n}, roles: [org/team-{n}], tasks: [{{resources: 'cpus:1'}}]}}\n"
        for n in range(count)
    )
    agents = f"[{{name: node, count: {count}, resources: 'cpus:1'}}]"
    return f"duration: 2s\nagents: {agents}\nframeworks:\n{frameworks}"


def paths(reply):
    return [row["role"] for row in reply["results"]]


def test_parents_roll_up_and_name_their_dominant_resource(run_of):
    rows = {row["role"]: row for row in run_of(COMPANY)("roles")["results"]}

    assert list(rows) == ["eng", "eng/ml", "eng/web", "engage"]
    assert rows["eng"]["allocated"] == {"cpus": 5, "mem": 240}
    assert (rows["eng"]["share"], rows["eng"]["dominant"]) == (0.5, "cpus")
    assert (rows["eng/web"]["share"], rows["eng/web"]["dominant"]) == (0.2, "mem")
    assert [rows[path]["rank"] for path in rows] == [None, 3, 2, 1]


def test_the_tree_closes_searches_and_sorts_among_siblings(run_of):
    read = run_of(COMPANY)

    assert paths(read("roles", toggled="eng")) == ["eng", "engage"]
    assert paths(read("roles", toggled="eng", role="eng/ml")) == [
        "eng",
        "eng/ml",
        "eng/web",
        "engage",
    ]
    assert paths(read("roles", search="WEB")) == ["eng", "eng/web"]
    assert paths(read("roles", ordering="rank")) == ["engage", "eng", "eng/web", "eng/ml"]


def test_a_large_tree_starts_closed_and_opens_at_the_chosen_role(run_of):
    read = run_of(many_teams(40))

    assert paths(read("roles")) == ["org"]
    chosen = read("roles", role="org/team-25", page_size=10)
    assert (chosen["page"], chosen["count"]) == (3, 41)
    assert "org/team-25" in paths(chosen)
    assert read("roles", format="csv").count("org/team-") == 40


def test_the_icicle_divides_the_whole_cluster(run_of):
    read = run_of(COMPANY)

    def blocks(**query):
        found = read("roles", **query)["icicle"]["blocks"]
        return [(b.get("role", b["kind"]), b["level"], b["start"], b["size"]) for b in found]

    inside_eng = [("eng", 0, 0, 5), ("eng/ml", 1, 0, 4), ("eng/web", 1, 4, 1)]
    assert blocks() == [*inside_eng, ("engage", 0, 5, 1), ("free", 0, 6, 4)]
    assert blocks(within="eng") == inside_eng


def test_a_role_lists_its_subroles_frameworks_but_not_a_namesake_s(run_of):
    rows = run_of(COMPANY)("role-frameworks", role="eng", ordering="-running")["results"]

    assert [row["framework"] for row in rows] == ["train", "site"]


def test_the_first_example_takes_turns_and_ends_level(run_of):
    read = run_of(EXAMPLES[0].text())

    first, last = read("roles", round=1)["standing"], read("roles")["standing"]

    assert (first["largest"]["role"], first["next"]["role"]) == ("databases", "rendering")
    assert last["largest"]["share"] == last["tied"]["share"] == pytest.approx(2 / 3)
    assert (first["exhausted"], last["exhausted"]) == (None, "cpus")


def test_a_run_that_ends_empty_points_to_its_busiest_round(run_of):
    reply = run_of("""
duration: 10s
agents: [{name: node, resources: "cpus:4"}]
frameworks:
  - name: batch
    behavior: {refuse: 0s}
    tasks:
      - {resources: "cpus:1", duration: 5s}
      - {resources: "cpus:1", arrival: 3s, duration: 1s}
""")("roles")

    assert (reply["standing"]["largest"], reply["busiest_round"]) == (None, 4)


def test_query_counts_do_not_grow_with_rows(api, run_of):
    def count(action, address):
        with CaptureQueriesContext(connection) as captured:
            action(address)
        return len(captured)

    def queries(read):
        tabs = ["outline", "outcome", "framework-outcomes", "roles", "role-frameworks", "quotas"]
        tabs += ["timings", "series/shares", "series/stages"]
        lists = ["/", "/runs/", "/scenarios/", "/api/v1/runs/", "/api/v1/scenarios/"]
        return {tab: count(read, tab) for tab in tabs} | {at: count(api.get, at) for at in lists}

    few = queries(run_of(many_teams(2)))

    # 300 roles fill several of a recording's tiles, and each list has a second row.
    assert queries(run_of(many_teams(300))) == few


@pytest.mark.parametrize(
    ("route", "status", "says"),
    [
        ("roles/?round=21", 400, "rounds 1 to 20"),
        ("roles/?round=soon", 400, "round"),
        ("rounds/0/", 400, "rounds 1 to 20"),
        ("series/consumption/?role=nobody", 400, 'no role "nobody"'),
        ("series/weather/", 404, "utilisation"),
        ("role-frameworks/?ordering=allocated", 400, "cannot be sorted"),
        ("rounds/1/offers/", 404, "rerun"),
    ],
)
def test_a_wrong_request_says_what_is_wrong(api, finished_run, route, status, says):
    reply = api.get(f"/api/v1/runs/{finished_run.pk}/{route}")

    assert reply.status_code == status
    assert says in reply.json()["error"]["message"]


def test_a_role_s_own_frameworks_have_a_row_a_block_and_a_line(run_of):
    own = """
  - {name: boss, roles: [eng], tasks: [{count: 2, resources: "cpus:1;mem:30", running_on: [node]}]}
"""
    read = run_of(COMPANY + own)
    reply = read("roles")
    parent, *children = reply["results"][:4]

    assert [row["role"] for row in children] == ["eng/.", "eng/ml", "eng/web"]
    assert (children[0]["allocated"], children[0]["share"]) == ({"cpus": 2, "mem": 60}, 0.2)
    assert sum(row["running"] for row in children) == parent["running"] == 7
    assert [row["place"] for row in (parent, *children)] == [None, 2, 4, 3]
    assert [b["size"] for b in reply["icicle"]["blocks"] if b["level"] == 1] == [2, 4, 1]
    assert '"eng/."' in read("roles", format="csv")
