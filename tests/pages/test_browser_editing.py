"""What is on screen is what is saved and run, forwards and backwards, and nothing typed is lost."""

import re

import pytest
from playwright.sync_api import expect

from tests.pages.test_browser_scenario import CLUSTER, allow_late_requests, type_on_line

RUN = re.compile(r"/runs/(\d+)/")
LONGER = CLUSTER.replace("10s", "20s")
LARGER = CLUSTER.replace("count: 2,", "count: 3,", 1)
THREE_MISTAKES = b"""\
name: Hand typed
roles:
  prod: {weight: -2}
agents:
  - {name: node, resorces: {cpus: 8, mem: 32GB}}
frameworks:
  - {name: web, tasks: [{resources: {cpus: 1}, duration: 5 minuts}]}
"""


@pytest.fixture
def pk(server):
    return server.upload(CLUSTER)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def back(page):
    page.evaluate("history.back()")  # a page from the back/forward cache fires no load event


def run_on_screen(page, server):
    expect(page).to_have_url(RUN)
    return server.get(f"runs/{RUN.search(page.url)[1]}/")


def text_of(server, pk):
    return server.request(f"scenarios/{pk}/download/")[1].decode()


def expect_refusals(console_errors, *statuses):
    assert [int(re.search(r"status of (\d+)", each)[1]) for each in console_errors] == [*statuses]
    console_errors.clear()


def test_a_dropped_file_with_mistakes_is_corrected_in_the_editor(page, server, console_errors):
    page.goto("/")
    dropped = {"name": "typed.yaml", "mimeType": "text/yaml", "buffer": THREE_MISTAKES}
    page.locator(".dropzone input").set_input_files(dropped)

    marks = ["error, line 3", "error, line 5", "error, line 7"]
    expect(page.locator(".problems .badge")).to_have_text(marks)
    expect(page.locator(".problem-line")).to_have_count(3)
    type_on_line(page, 3, "  prod: {weight: 2}")
    page.reload()
    expect(page.locator(".answer")).to_contain_text("2 errors")
    type_on_line(page, 5, "  - {name: node, resources: {cpus: 8, mem: 32GB}}")
    type_on_line(page, 7, "  - {name: web}")
    expect(page.locator(".answer")).not_to_contain_text("error")
    press(page, "Save and run")

    assert "32GB" in text_of(server, run_on_screen(page, server)["scenario"])
    back(page)
    expect(page.locator("h1")).to_have_text("Hand typed")
    expect_refusals(console_errors, 400)


@pytest.mark.parametrize("query", ["", "?revision=1"])
def test_back_from_a_run_leads_to_the_revision_that_was_saved(page, server, pk, query):
    page.goto("/scenarios/")
    page.goto(f"/scenarios/{pk}/{query}")
    page.get_by_role("link", name="Editor").click()
    type_on_line(page, 2, "duration: 20s")
    press(page, "Save and run")
    assert run_on_screen(page, server)["revision"] == 2

    back(page)
    expect(page.locator(".meta")).to_contain_text("Revision 2 of 2")
    press(page, "Run")
    assert run_on_screen(page, server)["revision"] == 2

    back(page)
    expect(page.locator(".ace_line").nth(1)).to_have_text("duration: 20s")
    back(page)
    expect(page.locator(".meta")).to_contain_text(f"Revision {1 if query else 2} of 2")
    back(page)
    row = page.get_by_role("row").filter(has=page.locator(f'a[href="/scenarios/{pk}/"]'))
    expect(row.get_by_role("cell", name="2", exact=True)).to_be_visible()


def test_an_edit_of_an_earlier_revision_runs_the_text_on_screen(page, server, pk):
    server.post(f"scenarios/{pk}/revisions/", {"base": 1, "text": LARGER})
    page.goto(f"/scenarios/{pk}/?revision=1&tab=editor")

    type_on_line(page, 2, "duration: 20s")
    expect(page.locator(".answer")).to_contain_text("without what changed up to revision 2")
    press(page, "Save and run")

    assert run_on_screen(page, server)["revision"] == 3
    assert text_of(server, pk) == LONGER


def test_a_merge_is_shown_before_it_is_saved(page, server, pk, console_errors):
    page.goto(f"/scenarios/{pk}/?tab=editor")
    type_on_line(page, 2, "duration: 20s")
    server.post(f"scenarios/{pk}/revisions/", {"base": 1, "text": LARGER})

    press(page, "Save")
    expect(page.get_by_role("status").filter(has_text="Revision 2 was saved while")).to_be_visible()
    press(page, "Show both edits")
    expect(page.locator(".editor")).to_contain_text("count: 3")
    assert text_of(server, pk) == LARGER
    press(page, "Save")

    expect(page.locator(".meta")).to_contain_text("Revision 3 of 3")
    assert text_of(server, pk) == LARGER.replace("10s", "20s")
    expect_refusals(console_errors, 409)


def test_restoring_from_a_page_that_is_out_of_date_gives_that_revisions_text(page, server, pk):
    server.post(f"scenarios/{pk}/revisions/", {"base": 1, "text": LONGER})
    page.goto(f"/scenarios/{pk}/?tab=history")
    server.post(f"scenarios/{pk}/revisions/", {"changes": {"agents.node.count": 3}})

    press(page, "Restore")

    expect(page.locator(".meta")).to_contain_text("Revision 4 of 4")
    assert text_of(server, pk) == CLUSTER


def test_saving_in_one_tab_keeps_what_was_typed_in_another(page, browser, pk):
    page.goto(f"/scenarios/{pk}/?tab=editor")
    type_on_line(page, 2, "duration: 20s")
    page.get_by_label("Note for this revision").fill("Twice as long")
    with browser.new_page() as other:
        other.goto(f"/scenarios/{pk}/?tab=editor")
        type_on_line(other, 2, "duration: 30s")
        press(other, "Save")
        expect(other.locator(".meta")).to_contain_text("Revision 2 of 2")
        expect(other.get_by_text("You also have an unsaved edit of revision 1")).to_be_visible()

    page.reload()

    expect(page.locator(".ace_line").nth(1)).to_have_text("duration: 20s")
    expect(page.get_by_label("Note for this revision")).to_have_value("Twice as long")


def test_what_is_typed_during_a_slow_save_is_kept(page, server, pk):
    held = []
    page.goto(f"/scenarios/{pk}/?tab=editor")
    page.route("**/revisions/", lambda route: held.append(route))
    type_on_line(page, 2, "duration: 20s")
    with page.expect_request("**/revisions/"):
        press(page, "Save")

    type_on_line(page, 1, "name: Typed meanwhile")
    held.pop().continue_()

    expect(page.locator(".meta")).to_contain_text("Revision 2 of 2")
    expect(page.locator(".ace_line").first).to_have_text("name: Typed meanwhile")
    assert text_of(server, pk) == LONGER


def test_a_draft_kept_by_the_first_release_comes_back(page, server, pk):
    page.goto(f"/scenarios/{pk}/?tab=editor")
    keep = """(text) => {
      const { id, created } = JSON.parse(document.getElementById("page-data").textContent);
      localStorage.setItem(`draft:${id}:${created}`, JSON.stringify({ text, base: 1 }));
    }"""
    page.evaluate(keep, LONGER)
    page.reload()

    expect(page.locator(".ace_line").nth(1)).to_have_text("duration: 20s")


def test_whatever_would_ignore_unsaved_edits_asks_first(page, pk):
    page.goto(f"/scenarios/{pk}/?tab=editor")
    type_on_line(page, 2, "duration: 20s")

    for name in ("Run", "Run with…", "Compare", "Sweep", "Fork", "Download"):
        page.locator("#scenario-actions").get_by_text(name, exact=True).click()
        expect(page.get_by_role("dialog")).to_contain_text("changes that are not saved")
        press(page, "Cancel")

    page.get_by_role("link", name="Download").click()
    with page.expect_download():
        press(page, "Download")
    press(page, "Discard")
    page.get_by_role("dialog").get_by_role("button", name="Discard").click()
    expect(page.locator(".ace_line").nth(1)).to_have_text("duration: 10s")


def test_a_second_click_before_the_next_page_arrives_does_nothing(page, server):
    def click_until_the_page_goes(name):
        button = page.get_by_role("button", name=name, exact=True)
        button.evaluate("(button) => void setInterval(() => button.click())")

    page.goto("/scenarios/")
    before = server.get("scenarios/")["count"]
    click_until_the_page_goes("Write one")
    type_on_line(page, 3, "duration: 20s")
    click_until_the_page_goes("Save")

    expect(page.locator(".meta")).to_contain_text("Revision 2 of 2")
    stored = server.get("scenarios/")
    assert (stored["count"], stored["results"][0]["revision"]) == (before + 1, 2)


def test_a_seed_past_two_to_the_53_is_run_and_listed_as_typed(page, server, pk):
    seed = 2**53 + 1
    page.goto(f"/scenarios/{pk}/?tab=history")
    press(page, "Run with…")
    page.get_by_role("dialog").get_by_label("Seed").fill(str(seed))
    page.keyboard.press("Enter")

    assert run_on_screen(page, server)["seed"] == seed
    back(page)
    expect(page.get_by_role("cell", name=str(seed))).to_be_visible()


def test_a_run_with_changes_is_told_apart_in_lists(page, server, pk):
    server.run(pk, changes={"agents.node.count": 3})
    page.goto(f"/scenarios/{pk}/?tab=history")

    expect(page.get_by_role("cell", name="agents.node.count = 3")).to_be_visible()


def test_the_error_count_goes_when_the_text_can_no_longer_be_checked(page, pk, console_errors):
    page.goto(f"/scenarios/{pk}/?tab=editor")
    type_on_line(page, 2, "duratoin: 20s")
    expect(page.locator(".answer")).to_contain_text("1 error")

    page.route("**/validate/", lambda route: route.fulfill(status=503))
    type_on_line(page, 2, "duration: 20s")

    expect(page.locator(".answer")).to_contain_text("unsaved changes")
    console_errors.clear()


def test_a_tried_what_if_changes_the_scenario_only_once_it_is_kept(page, server, pk):
    tried = {"run": server.run(pk)["id"], "changes": [{"role": "dev", "weight": 3}], "keep": False}
    comparison = server.post("comparisons/", tried | {"seeds": 2})
    page.goto(f"/scenarios/{pk}/")
    expect(page.locator(".meta")).to_contain_text("Revision 1 of 1")
    page.goto(comparison["url"])

    press(page, "Keep this change")

    expect(page.locator(".page-head")).to_contain_text("Revision 2 of 2")
    back(page)
    expect(page.get_by_role("link", name="Kept as revision 2")).to_be_visible()
    page.get_by_role("link", name="Edited, revision 1").first.click()
    sweep = page.get_by_role("link", name="Sweep", exact=True)
    expect(sweep).to_have_attribute("href", f"/sweeps/new/?scenario={pk}&revision=1")


def test_back_from_an_example_lists_its_run_and_back_from_deleting_finds_nothing(
    page, server, console_errors
):
    page.goto("/")
    page.locator("[data-example=drf-basics]").click()
    run = run_on_screen(page, server)
    server.wait(run["id"])
    link = page.get_by_role("link", name=f"Run {run['id']}", exact=True)

    back(page)
    expect(page.get_by_role("row").filter(has=link)).to_contain_text("done")
    link.click()
    page.wait_for_url(RUN)  # and for its scripts
    press(page, "Delete")
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page).not_to_have_url(RUN)
    back(page)

    expect(page.locator(".hero")).to_be_visible()
    expect(page.locator(".state.loading")).to_have_count(0)
    expect(link).to_have_count(0)
    allow_late_requests(console_errors, 404)
