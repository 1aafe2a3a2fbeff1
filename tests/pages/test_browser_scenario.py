"""A scenario's page, in Chromium, against a real server and worker."""

import re

import pytest
from playwright.sync_api import expect

from tests.pages.accessibility import serious_violations

CLUSTER = """\
name: Edited
duration: 10s
assumptions:
  - {topic: behavior, text: All refuse for 5 s., fields: ["frameworks[*].behavior.refuse"]}
agents:
  - {name: node, count: 2, resources: "cpus:4;mem:4096"}
frameworks:
  - {name: marathon, tasks: [{count: 2, resources: "cpus:1;mem:512"}]}
"""


@pytest.fixture
def scenario_id(server):
    return server.upload(CLUSTER)


def type_on_line(page, line, text):
    # By keyboard, because Ace replaces its lines' elements whenever it redraws.
    page.locator(".ace_scroller").click()
    for key in ["Control+Home", *["ArrowDown"] * (line - 1), "Shift+End"]:
        page.keyboard.press(key)
    page.keyboard.insert_text(text)


def allow_late_requests(console_errors, status):
    """A page goes on asking for a moment after its user has logged out, or deleted its subject."""
    console_errors[:] = [each for each in console_errors if f"status of {status}" not in each]


def test_an_error_is_shown_on_its_line_and_the_text_outlives_a_reload(page, scenario_id):
    page.goto(f"/scenarios/{scenario_id}/?tab=editor")
    page.set_viewport_size({"width": 1024, "height": 640})

    type_on_line(page, 2, "duratoin: 20s")
    page.reload()

    expect(page.locator(".ace_line").nth(1)).to_have_text("duratoin: 20s")
    expect(page.get_by_role("button", name="error, line 2")).to_be_in_viewport()
    expect(page.locator(".problems")).to_contain_text("duration")
    assert not serious_violations(page)

    type_on_line(page, 2, "duration: 20s")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator(".meta")).to_contain_text("Revision 2 of 2")


def test_clashing_edits_are_both_kept(page, server, scenario_id, console_errors):
    page.goto(f"/scenarios/{scenario_id}/?tab=editor")
    type_on_line(page, 2, "duration: 20s")
    theirs = {"base": 1, "text": CLUSTER.replace("10s", "30s")}
    server.post(f"scenarios/{scenario_id}/revisions/", theirs)

    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_role("button", name="Show both edits").click()

    expect(page.locator(".editor")).to_contain_text("duration: 30s")
    expect(page.locator(".editor")).to_contain_text("duration: 20s")
    [refusal] = console_errors
    assert "409" in refusal
    console_errors.clear()


def test_an_assumption_is_changed_in_a_dialog(page, scenario_id):
    page.goto(f"/scenarios/{scenario_id}/")

    page.get_by_role("button", name="Change", exact=True).click()
    page.get_by_label("frameworks[*].behavior.refuse").fill("45s")
    page.keyboard.press("Enter")

    expect(page.get_by_role("cell", name="45 s")).to_be_visible()
    assert not serious_violations(page)


def test_asking_for_more_tasks_leads_to_the_why_tab(page, scenario_id):
    page.goto(f"/scenarios/{scenario_id}/")

    page.get_by_role("button", name="Find out").click()

    expect(page).to_have_url(re.compile(r"/runs/\d+/\?tab=why&framework=marathon"))
    expect(page.locator(".tab-panel")).to_contain_text("marathon")


def test_deleting_asks_first_and_says_what_goes(page, server, scenario_id, console_errors):
    server.run(scenario_id)
    page.goto(f"/scenarios/{scenario_id}/")

    page.get_by_role("button", name="Delete").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("runs: 1")
    dialog.get_by_role("button", name="Delete").click()

    expect(page).to_have_url(re.compile("/scenarios/$"))
    assert server.request(f"/scenarios/{scenario_id}/")[0] == 404
    allow_late_requests(console_errors, 404)


def test_one_of_a_resource_is_singular(page):
    page.goto("/scenarios/")
    script = "new URL('format.js', document.querySelector('script[src$=\"site.js\"]').src)"

    words = page.evaluate(f"import({script}).then((f) => f.quantities({{cpus: 1, ports: 1}}))")

    assert words == "1 cpu, 1 port"
