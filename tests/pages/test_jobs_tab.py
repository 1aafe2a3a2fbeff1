import pytest
from playwright.sync_api import expect

from tests.pages.accessibility import serious_violations

# One at a time: train's jobs wait 0, 10 and 20 s, and serve's never fits.
QUEUE = """
duration: 1m
allocator: {mode: direct}
agents: [{name: node, resources: "cpus:4;mem:400"}]
frameworks:
  - name: train
    roles: [ml]
    tasks: [{count: 3, resources: "cpus:4;mem:100", duration: 10s, recorded_wait: 5m}]
  - {name: serve, roles: [web], tasks: [{resources: "cpus:8;mem:100"}]}
"""


def test_the_table_is_of_a_role_an_agent_or_a_state_and_downloads_whole(run_of):
    read = run_of(QUEUE)

    def jobs(**query):
        return [(row["framework"], row["job"]) for row in read("jobs", **query)["results"]]

    assert jobs(ordering="-wait", page_size=2, page=2) == [("train", 2), ("train", 1)]
    assert jobs(role="web") == [("serve", 1)]
    assert jobs(agent="node", state="waiting", round=2) == [("train", 3)]
    assert read("job-counts", round=1) == {"round": 1, "waiting": 3, "running": 1}
    assert [row["why_round"] for row in read("jobs", round=2)["results"]] == [2, None, 1, 2]
    lines = read("jobs", format="csv", ordering="-wait", role="ml").splitlines()
    assert len(lines) == 4
    assert lines[1].startswith('"train",3,"ml",1,0.0,20.0,30.0,20.0,0,"node",')


@pytest.mark.parametrize("text", [QUEUE, QUEUE.split("frameworks")[0] + "frameworks: []"])
def test_no_jobs_is_an_empty_answer(run_of, text):
    read = run_of(text)

    assert read("job-waits", agent="nowhere")["whole"] is None
    assert read("job-timeline", agent="nowhere")["lanes"] == []
    assert read("jobs", agent="nowhere", ordering="-role")["count"] == 0


@pytest.mark.parametrize("query", ["ordering=colour", "round=9999", "state=asleep"])
def test_a_wrong_parameter_is_named(api, finished_run, query):
    reply = api.get(f"/api/v1/runs/{finished_run.pk}/jobs/?{query}")

    assert reply.status_code == 400
    assert reply.json()["error"]["problems"][0]["field"] == query.split("=")[0]


def test_the_tab_follows_the_slider_narrows_to_a_role_and_leads_to_why(page, server):
    page.goto(f"/runs/{server.run(server.upload(QUEUE))['id']}/?tab=jobs&round=1")
    jobs = page.get_by_role("table", name="Jobs", exact=True).locator("tbody tr")
    expect(page.locator(".answer")).to_contain_text("Of 4 jobs, 3 waited.")
    expect(page.get_by_role("table", name="Recorded and simulated")).to_contain_text("5 min")
    page.get_by_role("button", name="Waiting now").click()
    expect(jobs).to_have_count(3)
    page.get_by_role("button", name="Next round").click()
    expect(page.get_by_text("After round 2, 2 are waiting and 1 running.")).to_be_visible()
    expect(jobs).to_have_count(2)
    assert serious_violations(page) == []

    lanes = page.locator(".lanes-area")
    expect(lanes.locator(".waits")).to_have_count(3)
    width = lanes.bounding_box()["width"]
    lanes.hover(position={"x": 2, "y": 50})
    expect(lanes.locator(".readout")).to_contain_text("train #2")
    lanes.drag_to(
        lanes, source_position={"x": width * 0.6, "y": 5}, target_position={"x": width - 2, "y": 5}
    )
    page.get_by_role("button", name="Show the whole run").click()

    page.get_by_role("table", name="Waits by role").get_by_role("link", name="ml").click()
    page.reload()
    expect(jobs).to_have_count(1)
    page.get_by_role("link", name="Why did job 3 of train wait?").click()
    expect(page.locator(".why .answer")).to_contain_text("ob 3")
    page.go_back()
    expect(page.locator(".answer")).to_contain_text("Of 3 jobs of ml, 2 waited.")
