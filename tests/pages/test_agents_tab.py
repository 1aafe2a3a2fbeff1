import re
from base64 import b64decode

import pytest
from playwright.sync_api import expect

from allocator.simulation.history import pack, unpack
from explorer.runs.models import Chunk, Run
from tests.pages.accessibility import serious_violations

# gpu-1's CPUs are all taken, which strands three GPUs. `hoarder` sits on all that it is offered.
CLUSTER = """
duration: 5s
allocator: {agent_order: id}
agents:
  - {name: gpu, count: 2, resources: "cpus:8;mem:800;gpus:4", attributes: {rack: r10}}
  - {name: db, resources: "cpus:2;cpus(db):6;mem:800", attributes: {rack: r9}}
  - {name: late, resources: "cpus:8;mem:800", joins: 3s}
frameworks:
  - name: train
    roles: [ml]
    capabilities: [GPU_RESOURCES]
    constraints: [[{attribute: rack, test: equals, value: r10}]]
    behavior: {refuse: 1m}
    tasks:
      - {resources: "cpus:8;mem:100;gpus:1", running_on: gpu-1}
      - {resources: "cpus:2;mem:100;gpus:2", running_on: gpu-2, duration: 1h}
      - {resources: "cpus:1;mem:100;gpus:3"}
  - {name: hoarder, roles: [web], joins: 2s, behavior: {hold_offers: 1h}}
"""
LARGE = CLUSTER.replace("joins: 3s", "joins: 3s, count: 60")
COLOURS = """() => {
  const canvas = document.querySelector("canvas"), found = new Set();
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  for (let at = 0; at < data.length; at += 4) found.add(data.slice(at, at + 3).join(", "));
  return [...found].map((channels) => `rgb(${channels})`);
}"""


def cells(picture):
    data = b64decode(picture["cells"])
    return [tuple(data[at : at + 3]) for at in range(0, len(data), 3)]


def test_the_picture_has_each_agents_holder_and_how_much_is_allocated_and_offered(run_of):
    read = run_of(CLUSTER)
    first, last = read("agent-picture", round=1), read("agent-picture", resource="gpus")

    assert cells(first) == [(3, 100, 0), (3, 50, 0), (1, 0, 0), (0, 0, 0)]
    assert [key["name"] for key in last["keys"]] == ["ml", "web"]
    assert cells(last) == [(3, 25, 0), (3, 50, 0), (4, 101, 0), (4, 101, 0)]
    assert cells(read("agent-picture"))[3] == (4, 0, 100)
    assert (last["agents"], last["in_use"], last["on_offer"]) == (4, 2, 2)


def test_what_is_left_tells_free_from_stranded_and_from_what_one_task_could_take(run_of):
    room = {each["resource"]: each for each in run_of(CLUSTER)("agent-picture", round=1)["room"]}

    assert (room["gpus"]["free"], room["gpus"]["stranded"]) == (5, 3)
    assert room["gpus"]["largest_task"] == {"cpus": 6, "mem": 700, "gpus": 2}
    assert (room["cpus"]["free"], room["cpus"]["agent"]) == (
        14,
        "gpu-2",
    )  # db's 8 are mostly reserved


def test_nothing_is_stranded_by_an_offer(run_of):
    room = {each["resource"]: each for each in run_of(CLUSTER)("agent-picture")["room"]}

    assert (room["cpus"]["free"], room["cpus"]["stranded"]) == (12, 0)


def test_groups_come_in_natural_order_and_a_cell_leads_to_its_agent(run_of):
    read = run_of(CLUSTER)
    picture = read("agent-picture", group="rack", agent="gpu-2")

    assert [(g["value"], g["count"]) for g in picture["groups"]] == [
        ("r9", 1),
        ("r10", 2),
        (None, 1),
    ]
    assert read("agent", group="rack", cell=picture["selected"])["agent"] == "gpu-2"
    assert read("agents", round=1, ordering="-full")["results"][0]["agent"] == "gpu-1"


def test_an_agents_contents_are_right_going_forward_and_back(run_of):
    read = run_of(CLUSTER)
    late, early = (read("agent/contents", agent="db", round=n)["contents"] for n in (4, 1))
    gpu = read("agent/contents", agent="gpu-2", round=2)

    assert late["offers"] == [
        {"framework": "hoarder", "role": "web", "amounts": {"cpus": 2, "mem": 800}}
    ]
    assert early["offers"] == []
    assert early["reservations"] == [{"role": "db", "amounts": {"cpus": 6}, "free": {"cpus": 6}}]
    assert [(t["job"], t["ends"]) for t in gpu["contents"]["tasks"]] == [(2, 3600)]
    assert [(f["framework"], f["until"]) for f in gpu["contents"]["filters"]] == [("train", 60)]
    assert gpu["mismatch"] is None


def test_fractions_of_gpus_are_shown_on_their_cards(run_of):
    read = run_of("""
        allocator: {mode: direct}
        duration: 1s
        agents: [{name: n, resources: "cpus:4;gpus:3"}]
        frameworks: [{name: f, tasks: [{count: 2, resources: "cpus:1;gpus:0.75"}]}]
        """)
    contents = read("agent/contents", agent="n")["contents"]

    assert contents["cards"] == [0.75, 0.75, 0]
    assert [task["cards"] for task in contents["tasks"]] == ["1", "2"]


@pytest.mark.parametrize("differs", [False, True])
def test_a_run_without_agents_is_recorded_again_and_says_if_that_differs(
    api, work, run_of, differs
):
    read = run_of(CLUSTER)
    before, path = read("agent-picture"), f"/api/v1/runs/{Run.objects.get().pk}/"
    Chunk.objects.filter(name__startswith="agents").delete()
    index, result = (Chunk.objects.get(name=name) for name in ("index", "result"))
    index.data = pack({key: value for key, value in unpack(index.data).items() if key != "agents"})
    result.data = pack(unpack(result.data) | ({"digest": "other"} if differs else {}))
    Chunk.objects.bulk_update([index, result], ["data"])
    Run.objects.update(finished=Run.objects.get().created)  # which makes it a run not yet opened

    assert api.get(f"{path}agent-picture/").status_code == 409
    assert (
        api.post(f"{path}rerecording/").json()["id"] == api.post(f"{path}rerecording/").json()["id"]
    )
    work()
    assert read("rerecording")["differs"] == differs
    assert read("agent-picture") == before


def test_a_tile_opens_its_agent_and_follows_the_slider(page, server):
    page.goto(f"/runs/{server.run(server.upload(CLUSTER))['id']}/?tab=agents&round=1")
    expect(page.locator(".answer")).to_contain_text("Of the 5 gpus free, 3 cannot be used")
    page.locator("[data-agent=db]").click()
    expect(page.get_by_role("table", name="Reservations")).to_contain_text("6 cpus")
    page.get_by_label("Go to round").fill("4")
    page.keyboard.press("Enter")

    expect(page.get_by_role("table", name="Offers")).to_contain_text("hoarder")
    assert serious_violations(page) == []


def test_the_why_tab_leads_to_the_cluster_coloured_by_cause_and_keys_pick_a_cell(page, server):
    page.goto(f"/runs/{server.run(server.upload(LARGE))['id']}/?tab=why&framework=train")
    page.get_by_role("link", name="Show on the cluster").click()
    expect(page.locator(".legend [data-cause=never_fits]")).to_be_visible()
    page.locator("canvas").press("ArrowRight")

    expect(page.locator(".agent-card h2")).to_have_text("db")  # the first of the commonest size
    assert serious_violations(page) == []


def test_playing_paints_each_round_with_its_time_and_the_cells_in_their_colours(page, server):
    page.goto(f"/runs/{server.run(server.upload(LARGE))['id']}/?tab=agents&round=3")
    expect(page.locator("[data-round='3'] canvas")).to_be_visible()
    page.get_by_role("button", name="Play").click()

    expect(page.locator("[data-round='5'] canvas")).to_be_visible()
    expect(page.locator(".slider .clock")).to_have_text("4 s")
    chip = page.locator(".legend [title=ml] .swatch")
    assert chip.evaluate("chip => getComputedStyle(chip).backgroundColor") in page.evaluate(COLOURS)


def test_a_run_that_took_long_shows_what_is_stored_and_is_repeated_only_on_request(page, server):
    run = server.run(server.upload(CLUSTER.replace("agent_order: id", "mode: direct")))

    def as_if_begun_long_ago(route):
        html = re.sub(r'"started": "\d{4}', '"started": "2000', route.fetch().text())
        route.fulfill(body=html, content_type="text/html")

    page.route(f"**/runs/{run['id']}/?tab=*", as_if_begun_long_ago)
    page.goto(f"/runs/{run['id']}/?tab=agents&agent=gpu-2")
    expect(page.get_by_role("table", name="Jobs on this agent")).to_contain_text("2 gpus")
    page.get_by_role("button", name="Show all that is on it").click()
    expect(page.get_by_role("table", name="Tasks")).to_contain_text("train")

    page.goto(f"/runs/{run['id']}/?tab=rounds&round=1&step=1")
    expect(page.locator(".step-decision")).to_be_visible()
    page.get_by_role("button", name="Next round").click()
    expect(page.locator(".steps-body")).to_contain_text("No job started or stopped")
    page.get_by_role("button", name="Work out its steps").click()
    expect(page.locator(".step-decision")).to_contain_text("cannot start")
