import re

from playwright.sync_api import expect

from tests.conftest import SMALL_SCENARIO
from tests.importers.dumps import agent, imported, state
from tests.pages.accessibility import serious_violations
from tests.sweeps.test_sizing import POOL

NEVER_QUIET = """
agents: [{name: node, count: 20, resources: "cpus:1"}]
frameworks: [{name: idle}]
"""


def test_from_the_form_to_the_best_point_and_its_run(page, server, console_errors):
    scenario = server.upload(SMALL_SCENARIO.replace("Two teams", "Two <b>teams</b> to sweep"))
    page.goto(f"/sweeps/new/?scenario={scenario}")
    page.get_by_label("Field").first.select_option("roles.dev.weight")
    page.get_by_label("Values").fill("4..1")
    page.get_by_role("button", name="Start the sweep").click()
    expect(page.get_by_role("alert")).to_contain_text("must go upwards")
    expect(page.get_by_label("Values")).to_have_value("4..1")
    console_errors.clear()

    page.get_by_label("Values").fill("100, 0.1, 1")
    page.get_by_label("Seeds").fill("2")
    expect(page.locator("#size")).to_have_text("3 settings × 2 seeds = 6 runs")
    page.get_by_role("button", name="Start the sweep").click()
    expect(page.locator(".meta")).to_contain_text("Two <b>teams</b> to sweep")
    expect(page.locator("#verdict")).to_contain_text("no difference")
    page.get_by_role("combobox", name="For").select_option("roles.dev")
    page.get_by_role("combobox", name="Figure").select_option("launched")
    expect(page.locator("#verdict")).to_contain_text(
        "The best setting is roles.dev.weight = 100, with tasks launched for dev at 8."
    )
    assert serious_violations(page) == []

    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert "roles.dev.launched" in download.value.path().read_text()

    page.locator("#plot .scatterlayer .trace").last.locator(".point").click(force=True)
    page.wait_for_url(re.compile(r"/runs/\d+/"))
    run = server.get(f"runs/{re.search(r'/runs/([0-9]+)', page.url)[1]}/")
    assert run["changes"] == {"roles.dev.weight": 100}


def test_a_heat_map_can_be_cancelled_resumed_and_drawn_as_lines(page, server):
    axes = [
        {"field": "duration", "values": "5s, 100d"},
        {"field": "allocator.interval", "values": "10d, 2s"},
    ]
    sweep = server.post(
        "sweeps/", {"scenario": server.upload(NEVER_QUIET), "axes": axes, "seeds": 1}
    )
    page.goto(f"{sweep['url']}?figure=offers")
    expect(page.locator("#standing")).to_contain_text("3 of 4 points done")
    expect(page.locator("#verdict")).to_contain_text("The best setting so far is duration = 5s")
    expect(page.locator("#plot .heatmaplayer image")).to_be_visible()

    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Resume").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#standing")).to_contain_text("1 cancelled")

    page.get_by_role("button", name="Lines").click()
    expect(page.locator("#plot .legend")).to_contain_text("2s")
    page.go_back()
    expect(page.locator("#plot .heatmaplayer image")).to_be_visible()

    page.get_by_role("combobox", name="Figure").select_option("p95_wait")
    expect(page.locator("#plot")).to_contain_text("Nothing to draw")
    page.go_back()
    expect(page.locator("#plot .heatmaplayer image")).to_be_visible()

    page.locator("#plot .textpoint").first.click(force=True)
    page.wait_for_url(re.compile(r"/runs/\d+/"))

    page.goto("/sweeps/")
    expect(page.get_by_role("row", name=f"Sweep {sweep['id']} ")).to_contain_text("3 of 4")


def test_the_form_proposes_scales_at_which_a_trace_contends(page, server):
    trace = imported("arrival,duration,cpus\n0,600,2\n", state([agent()]))

    page.goto(f"/sweeps/new/?scenario={server.upload(trace.text)}")

    expect(page.locator("#warnings")).to_contain_text("Set scale.cluster to about 0.25")
    expect(page.get_by_label("Values")).to_have_value("0.125, 0.25, 0.375, 0.5")


def test_the_revision_that_was_open_is_named_and_swept_and_back_keeps_the_form(page, server):
    text = f"{SMALL_SCENARIO}events: [{{at: 9, set_weight: {{role: dev, weight: 4}}}}]"
    scenario = server.upload(text)
    server.post(f"scenarios/{scenario}/revisions/", {"changes": {"roles.dev.weight": 7}})
    page.set_viewport_size({"width": 390, "height": 800})
    fits = "document.documentElement.scrollWidth <= innerWidth"

    page.goto(f"/scenarios/{scenario}/?revision=1")
    page.get_by_role("link", name="Sweep", exact=True).click()
    expect(page.get_by_label("Revision").locator(":checked")).to_contain_text("Revision 1")
    page.get_by_label("Field").first.select_option(label="roles.dev.weight (now 1)")
    page.get_by_label("Values").fill("1, 3")
    expect(page.locator("#field-warnings")).to_contain_text("holds only until 9 s")
    assert page.evaluate(fits)

    page.get_by_role("button", name="Start the sweep").click()
    expect(page.locator(".meta")).to_contain_text("revision 1")
    expect(page.locator("#field-warnings")).to_contain_text("holds only until 9 s")
    expect(page.locator("#plot .scatterlayer")).to_be_attached()
    assert page.evaluate(fits)

    page.go_back(wait_until="commit")
    expect(page.get_by_label("Values")).to_have_value("1, 3")
    expect(page.get_by_label("Revision")).to_have_value("1")


def test_from_a_target_on_the_form_to_the_fewest_nodes(page, server):
    page.goto(f"/scenarios/{server.upload(POOL)}/")
    page.get_by_role("link", name="Size", exact=True).click()
    expect(page.get_by_label("Field").first).to_have_value("agents.gpu.count")
    expect(page.get_by_label("Values")).to_have_value("1..8")
    page.get_by_label("Values").fill("1..64")
    page.get_by_role("combobox", name="For").select_option("roles.ml")
    page.get_by_label("Target").fill("10m")
    expect(page.locator("#size")).to_have_text("About 33 of 192 possible runs")
    assert serious_violations(page) == []
    page.get_by_role("button", name="Start the search").click()

    answer = "The least that keeps 95th-percentile wait"
    expect(page.locator("#verdict")).to_contain_text(answer, timeout=300_000)  # 27 runs, in steps
    expect(page.locator("#verdict strong")).to_have_text("agents.gpu.count = 5")
    expect(page.locator("#remarks")).to_contain_text("One step less, 4, saves 8 cpus and 8 gpus")
    expect(page.locator("#plot")).to_contain_text("Target: 10")
    expect(page.get_by_role("row", name="least that is enough")).to_contain_text("40")

    # The last point can end a moment before the search does.
    def as_still_running(route):
        route.fulfill(json=route.fetch().json() | {"status": "running"})

    page.route("**/api/v1/sweeps/*/", as_still_running, times=1)
    page.reload()
    expect(page.get_by_role("row", name="least that is enough")).to_contain_text("40")
    assert serious_violations(page) == []

    with page.expect_download() as download:
        page.get_by_role("link", name="Save a report").click()
    assert "is agents.gpu.count = 5." in download.value.path().read_text()

    page.get_by_role("link", name="Sweep again").click()
    expect(page.get_by_label("Target")).to_have_value("10m")
    expect(page.get_by_role("combobox", name="For")).to_have_value("roles.ml")


def test_a_sweep_without_the_estimate_offers_one_and_a_setting_leads_to_a_comparison(page, server):
    axes = [{"field": "allocator.sorter", "values": "drf, random"}]
    asked = {"scenario": server.upload(SMALL_SCENARIO), "axes": axes, "seeds": 1}
    page.goto(f"{server.post('sweeps/', asked)['url']}?figure=mesos_round")
    page.get_by_role("button", name="Sweep again with the estimate").click()
    expect(page.locator("#plot .barlayer .point")).to_have_count(2)

    page.locator("#settings").get_by_role("button", name="Compare").click()
    expect(page.get_by_text("allocator.sorter = random")).to_be_visible()
    assert "/compare/" in page.url
