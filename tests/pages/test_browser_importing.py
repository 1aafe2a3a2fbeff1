"""The choices of a trace's import, in Chromium."""

from pathlib import Path

from playwright.sync_api import expect

TRACES = Path(__file__).parents[1] / "importers" / "files"


def test_home_passes_on_the_mode(page):
    page.goto("/")
    page.get_by_text("Options for workload traces").click()
    page.get_by_label("Scheduling").select_option("offers")
    page.locator("input[type=file]").set_input_files(TRACES / "gang.swf")

    expect(page.locator(".assumptions")).to_contain_text("A round runs every")


def test_one_click_makes_qos_classes_priorities(page, server):
    page.goto("/")
    page.locator("input[type=file]").set_input_files(
        [TRACES / "nan-nodes.csv", TRACES / "nan-pods.csv"]
    )
    page.get_by_role("button", name="Make them priorities").click()

    expect(page.locator(".assumptions")).to_contain_text("QoS classes are priorities")
    scenario = page.url.split("/")[4]
    assert b"priority: 2" in server.request(f"scenarios/{scenario}/download/")[1]
