"""A run's page, in Chromium, against a real server and worker."""

import csv
import json
import re

import pytest
from playwright.sync_api import expect

from tests.pages.accessibility import serious_violations
from tests.pages.stories import scenario_text

MARKUP = "<img/src=x/onerror=alert(1)>"
CLUSTER = f"""
name: Teams & <b>markup</b>
duration: 20s
roles:
  prod: {{weight: 2, guarantees: "cpus:40"}}
agents:
  - {{name: node, count: 40, resources: "cpus:4;mem:4096"}}
frameworks:
  - name: "=web"
    roles: [prod]
    tasks: [{{count: 20, resources: "cpus:1;mem:1024", arrival: 10s}}]
  - name: "{MARKUP}"
    roles: ["<b>dev&co/研究"]
    tasks: [{{count: 900, resources: "cpus:1;mem:1024", duration: 3s}}]
"""
# Teams 10 and 18 lead, and are eight apart, so they share a colour. Those between hold nothing.
TASKS_BY_TEAM = {10: 3, 18: 2} | dict.fromkeys(range(19, 63), 1)
WHOLE_AGENT = "cpus:1;mem:64;disk:64"
CROWD_IN_ONE_ROUND = {
    "duration": "150s",
    "roles": {f"team-{team}": {"weight": 8 if team == 10 else 3} for team in range(10, 19)},
    "agents": [
        {"name": "node", "count": 50, "resources": WHOLE_AGENT},
        {"name": "store", "resources": "disk:10000"},
    ],
    "frameworks": [
        {
            "name": f"batch-{team}",
            "roles": [f"team-{team}"],
            "behavior": {"refuse": "0s"},
            "tasks": [{"count": count, "resources": WHOLE_AGENT}],
        }
        for team, count in TASKS_BY_TEAM.items()
    ],
}
ENDLESS = """
duration: 2d
agents: [{name: node, count: 300, resources: "cpus:4"}]
frameworks: [{name: idle, behavior: {refuse: 0s}}]
"""


@pytest.fixture(scope="module")
def run_page(server):
    return server.run(server.upload(CLUSTER))["url"]


def open_tab(page, name):
    page.get_by_role("navigation", name="Views of this run").get_by_role("link", name=name).click()


def test_a_file_is_uploaded_run_and_explored_in_every_tab(page):
    page.goto("/")
    upload = {"name": "teams.yaml", "mimeType": "text/yaml", "buffer": CLUSTER.encode()}
    page.locator(".dropzone input").set_input_files(upload)
    expect(page.get_by_role("heading", level=1)).to_have_text("Teams & <b>markup</b>")
    sentence = page.locator(".answer").first
    expect(sentence).to_contain_text("40 agents with 160 cpus and 160 GB mem")

    page.get_by_role("button", name="Run", exact=True).click()
    expect(sentence).to_contain_text("tasks launched")
    expect(page.get_by_role("cell", name=MARKUP)).to_be_visible()
    expect(page.locator(".legendtext", has_text="<b>dev&co")).to_be_visible()

    open_tab(page, "Roles")
    expect(sentence).to_contain_text("After round 20")
    page.get_by_role("slider", name="Round").fill("5")
    expect(sentence).to_contain_text("After round 5, <b>dev&co holds the largest share: 75%")

    open_tab(page, "Quota")
    expect(sentence).to_contain_text("40 cpus sit idle, kept back")
    open_tab(page, "Rounds")
    expect(sentence).to_contain_text("A typical round takes")
    open_tab(page, "Why")
    expect(page.locator(".tab-panel")).to_contain_text("guarantee")

    open_tab(page, "Profile")
    flamegraph = page.locator(".flame-scroller canvas")
    expect(flamegraph).to_be_visible()
    flamegraph.dblclick(position={"x": flamegraph.bounding_box()["width"] / 2, "y": 50})
    expect(page).to_have_url(re.compile("zoom="))


def test_an_example_is_finished_after_one_click(page):
    page.goto("/")
    expect(page.locator(".dropzone")).to_be_visible()
    assert not serious_violations(page)

    page.get_by_role("button", name="Fair sharing in five turns").click()
    open_tab(page, "Roles")

    sentence = page.locator(".answer")
    expect(sentence).to_contain_text("After round 1, databases holds the largest share: 22.2%")
    assert not serious_violations(page)
    page.get_by_role("slider", name="Round").fill("5")
    expect(sentence).to_contain_text("databases and rendering hold equal shares")
    expect(sentence).to_contain_text("but no cpu is free")
    # Second in the order: between equal shares, the role with fewer grants so far goes first.
    databases = page.locator(".tree tbody tr").first
    expect(databases.locator("td")).to_have_text(["1", "66.7%of mem", "2", "1", "3", "12 GB"])


def test_the_other_tabs_are_accessible_in_the_dark(page, run_page):
    page.emulate_media(color_scheme="dark")
    page.goto(run_page)

    for tab, title in (("Overview", "Findings"), ("Quota", "Headroom"), ("Rounds", "Offers made")):
        open_tab(page, tab)
        expect(page.get_by_role("heading", name=title)).to_be_visible()
        expect(page.locator(".state.loading")).to_have_count(0)
        assert not serious_violations(page)


def test_keys_play_and_back_all_move_the_one_round(page, run_page):
    page.goto(f"{run_page}?tab=roles&round=17")
    sentence = page.locator(".answer")
    expect(sentence).to_contain_text("After round 17")

    page.keyboard.press("ArrowRight")
    expect(sentence).to_contain_text("After round 18")
    open_tab(page, "Quota")
    expect(sentence).to_contain_text("After round 18, every quota holds")
    page.go_back()
    page.go_back()
    expect(sentence).to_contain_text("After round 17, <b>dev&co")

    page.get_by_role("button", name="Play").click()
    expect(sentence).to_contain_text("After round 20")
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_the_tree_s_search_and_selection_survive_a_reload(page, run_page):
    page.goto(f"{run_page}?tab=roles")
    page.get_by_role("searchbox", name="Search roles").fill("研究")
    expect(page.locator(".tree tbody tr")).to_have_count(2)
    page.get_by_role("button", name="<b>dev&co/研究", exact=True).click()

    page.reload()

    expect(page.locator(".tree tbody tr")).to_have_count(2)
    expect(page.get_by_role("cell", name=MARKUP)).to_be_visible()


def test_a_what_if_in_the_tree_keeps_a_refused_value_and_then_compares(
    page, run_page, console_errors
):
    page.goto(f"{run_page}?tab=roles")
    page.get_by_role("button", name="try another weight or quota for prod").click()
    guarantee = page.get_by_role("textbox", name="Guarantee")

    guarantee.fill("cpus:lots")
    guarantee.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("lots")
    expect(guarantee).to_have_value("cpus:lots")
    console_errors.clear()

    guarantee.fill("cpus:20")
    guarantee.press("Enter")
    expect(page).to_have_url(re.compile(r"/compare/\d+/"))


def test_a_click_on_a_round_opens_its_offers_and_flamegraph(page, run_page):
    page.goto(f"{run_page}?tab=rounds")
    plot = page.locator(".chart .nsewdrag").first
    expect(plot).to_be_attached()

    plot.click(position={"x": plot.bounding_box()["width"] / 40, "y": 60}, force=True)

    expect(page.get_by_role("heading", name="Offers in round 1")).to_be_visible()
    expect(page.get_by_text("1–10 of 40")).to_be_visible()
    expect(page.locator(".flame-scroller canvas")).to_be_visible()


def styles(locator, name):
    return locator.evaluate_all("(all, name) => all.map((e) => getComputedStyle(e)[name])", name)


def test_one_busy_round_and_a_crowd_of_roles_stay_legible(page, server):
    run = server.run(server.upload(json.dumps(CROWD_IN_ONE_ROUND)))
    page.set_viewport_size({"width": 1024, "height": 768})

    page.goto(f"{run['url']}?tab=rounds")

    expect(page.locator(".annotation-text", has_text="↑ 50 in round 1")).to_be_visible()
    expect(page.locator(".slider .clock")).to_have_text("2 min 29 s")

    open_tab(page, "Roles")
    icicle = page.get_by_role("group", name="The cluster by role")
    expect(icicle.locator("button .name:visible")).to_have_count(len(TASKS_BY_TEAM))
    tree = page.get_by_role("table", name="Roles").bounding_box()
    assert icicle.bounding_box()["x"] > tree["x"] + tree["width"]

    leaders = icicle.get_by_role("button", name=re.compile("team-1[08]"))
    assert len(set(styles(leaders, "borderLeftColor"))) == 1
    assert len(set(styles(leaders, "backgroundColor"))) == 2
    lines = page.locator(".scatterlayer .js-line")
    expect(lines).to_have_count(6)
    assert len(set(styles(lines, "strokeDasharray")[:2])) == 2

    page.get_by_role("button", name="disk", exact=True).click()
    expect(icicle.locator(".rest")).to_contain_text(re.compile("44 small roles.*team-19"))
    leaders.last.click()
    expect(page.get_by_role("heading", name="Frameworks in team-18")).to_be_visible()


def test_a_table_outlives_failed_findings_and_downloads_with_no_formula_in_it(
    page, run_page, console_errors
):
    page.route("**/findings/", lambda route: route.fulfill(status=503))
    page.goto(run_page)
    expect(page.get_by_role("alert")).to_contain_text("503")
    console_errors.clear()

    with page.expect_download() as download:
        page.get_by_role("button", name="Download as CSV: Frameworks").click()

    with download.value.path().open(encoding="utf-8-sig") as file:
        assert [row["framework"] for row in csv.DictReader(file)] == [MARKUP, "'=web"]


def test_a_long_run_shows_progress_and_can_be_cancelled(page, server):
    run = server.post("runs/", {"scenario": server.upload(ENDLESS)})
    page.goto(run["url"])
    expect(page.get_by_role("progressbar")).to_have_attribute("aria-valuenow", re.compile(r"\d+"))

    page.get_by_role("button", name="Cancel").click()

    expect(page.locator(".answer")).to_contain_text("This run was cancelled")


@pytest.fixture(scope="module")
def two_breaches(server):
    return server.run(server.upload(scenario_text("two-breaches")))["url"]


def point_at(page, plot, along):
    plot.scroll_into_view_if_needed()
    box = plot.bounding_box()
    place = box["x"] + along * box["width"], box["y"] + box["height"] / 2
    page.mouse.move(*place)
    return place


def test_a_step_chart_reads_the_value_under_the_pointer(page, two_breaches):
    page.goto(f"{two_breaches}?tab=quota&role=eng")

    place = point_at(page, page.locator(".nsewdrag").first, 85.5 / 199)

    expect(page.locator(".readout:visible")).to_contain_text(re.compile(r"85.*consumed60 cpus"))
    page.mouse.click(*place)
    expect(page.locator(".answer")).to_contain_text("After round 86, eng is 50 cpus over")


def test_quota_names_its_role_in_the_link_and_breaches_in_other_rounds(page, two_breaches):
    page.goto(f"{two_breaches}?tab=quota&round=125")

    expect(page).to_have_url(re.compile("role=prod&resource=cpus"))
    expect(page.get_by_role("table", name="Quotas")).to_contain_text("40\xa0s after the change")
    expect(page.locator(".answer")).to_contain_text("Earlier, eng was up to 50 cpus over its limit")
    page.get_by_role("table", name="Breaches").get_by_text("11 to 50").click()
    expect(page.locator(".answer")).to_contain_text("After round 11, eng is 2 cpus over")


def test_a_role_s_quota_opens_on_the_resource_that_it_names(page, two_breaches):
    page.goto(f"{two_breaches}?tab=roles&role=eng&resource=mem&round=80")

    page.get_by_role("link", name="Its quota").click()

    expect(page.get_by_role("heading", name="against its")).to_contain_text("over its limit")


def test_an_open_what_if_follows_the_slider(page, two_breaches):
    page.goto(f"{two_breaches}?tab=roles&round=10")
    page.get_by_role("button", name="try another weight or quota for prod").click()
    page.get_by_role("spinbutton", name="Weight").fill("3")

    page.get_by_role("slider", name="Round").fill("150")

    expect(page.get_by_role("textbox", name="Guarantee")).to_have_value("cpus:40")
    with page.expect_request("**/comparisons/") as request:
        page.get_by_role("button", name="Compare", exact=True).click()
    sent = request.value.post_data_json
    assert (sent["round"], sent["keep"]) == (150, False)
    assert sent["changes"] == [{"role": "prod", "weight": 3}]


def test_a_click_near_a_spike_among_thousands_of_rounds_opens_that_round(page, server):
    spike = """
    duration: 3000s
    agents:
      - {name: node, resources: "cpus:1"}
      - {name: late, count: 9, resources: "cpus:1", joins: 1700s}
    frameworks:
      - name: web
        behavior: {refuse: 0s}
        tasks: [{count: 9, resources: "cpus:1", arrival: 1700s}]
    """
    page.goto(f"{server.run(server.upload(spike))['url']}?tab=rounds")
    offers = page.get_by_role("img", name="Offers made").locator(".nsewdrag")

    page.mouse.click(*point_at(page, offers, 1707 / 3000))

    expect(page.get_by_role("heading", name="Offers in round 1,701")).to_be_visible()


def test_the_offers_page_and_a_one_round_profile_follow_the_slider(page, run_page):
    page.goto(f"{run_page}?tab=rounds&round=1&opened=1&offers_page=2&from=1&to=1")
    expect(page.get_by_text("11–20 of 40")).to_be_visible()

    page.get_by_role("slider", name="Round").fill("4")
    expect(page).not_to_have_url(re.compile("offers_page"))
    open_tab(page, "Profile")

    expect(page.get_by_text("Round 4. Move the slider")).to_be_visible()


def test_every_resource_can_be_seen_in_roles(page, server):
    many = ";".join(f"r{number}:8" for number in range(9))
    tasks = [{"resources": "cpus:1;r8:3"}]
    scenario = {
        "duration": 2,
        "agents": [{"name": "node", "resources": f"cpus:4;{many}"}],
        "frameworks": [{"name": "web", "tasks": tasks}],
    }
    page.goto(f"{server.run(server.upload(json.dumps(scenario)))['url']}?tab=roles")

    page.get_by_role("combobox", name="More resources").select_option("r8")

    expect(page.locator(".tree .meter-label").last).to_have_text("3")
    expect(page.get_by_text("Who holds the 8 r8")).to_be_visible()


def test_a_run_that_is_deleted_while_it_is_watched_says_so(page, server, console_errors):
    run = server.post("runs/", {"scenario": server.upload(ENDLESS)})
    page.goto(run["url"])
    expect(page.get_by_role("progressbar")).to_be_visible()

    server.request(f"runs/{run['id']}/", method="DELETE")

    expect(page.locator(".answer")).to_have_text("This run was deleted.")
    console_errors.clear()


def test_no_tab_scrolls_sideways_on_a_phone(page, two_breaches):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{two_breaches}?role=eng")

    for tab in ("Overview", "Roles", "Quota", "Rounds"):
        open_tab(page, tab)
        expect(page.locator(".nsewdrag").first).to_be_attached()
        expect(page.locator(".state.loading")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, tab


def test_a_direct_run_has_every_tab_and_no_word_of_offers(page, server):
    scenario = server.upload(scenario_text("lending"))
    page.goto(f"/scenarios/{scenario}/")
    expect(page.locator(".stats")).to_contain_text("Direct scheduling")
    page.goto(f"{server.run(scenario)['url']}?round=2&opened=2")
    says = {
        "Overview": "Job 2 of train was evicted 2 times",
        "Roles": "1 task is waiting, in research",
        "Quota": "3,400 gpu-seconds",
        "Rounds": "evicted for serve",
    }

    for tab, text in says.items():
        open_tab(page, tab)
        expect(page.locator(".tab-panel")).to_contain_text(text)
        if tab != "Rounds":  # Its flamegraph names the engine's functions.
            expect(page.locator(".state.loading")).to_have_count(0)
            expect(page.locator(".tab-panel")).not_to_contain_text(re.compile("[Oo]ffer|filter"))
            assert not serious_violations(page)
    expect(page.locator(".slider .clock")).to_have_text("100\xa0s")
