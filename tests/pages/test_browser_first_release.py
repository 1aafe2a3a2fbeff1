"""Runs that release 0.1.0 stored lack what later tabs show, and are recorded again for them."""

import pytest
from playwright.sync_api import expect

from tests.server.keep_data import FOLDER
from tests.server.test_keeping_data import unpacked
from tests.servers import Server

NOTE_PROGRESS = """new MutationObserver(() => {
  window.progressShown ??= document.querySelector("[role=progressbar]")?.ariaLabel;
}).observe(document, { childList: true, subtree: true })"""


@pytest.fixture(scope="module")
def old_runs(tmp_path_factory):
    """The addresses of its runs. Each test takes its own, which is not yet recorded again."""
    data = tmp_path_factory.mktemp("old") / "data"
    unpacked(FOLDER / "0.1.0.sqlite3.xz", data / "offerscope.sqlite3")
    with Server(data, "--concurrency=1") as old:
        yield [old.url + run["url"] for run in old.get("runs/?ordering=id")["results"]]


def test_a_run_shows_its_agents_after_a_rerun(page, old_runs):
    with page.add_init_script(NOTE_PROGRESS):
        page.goto(f"{old_runs[0]}?tab=agents")

    expect(page.locator(".agent-tile")).to_have_count(3)
    expect(page.locator(".tab-panel .notice")).to_have_count(0)
    assert page.evaluate("window.progressShown") == "Running it again"

    page.goto(f"{old_runs[0]}?tab=rounds&round=1&step=1")
    expect(page.locator(".step-decision")).to_contain_text("is offered")


def test_a_run_shows_its_jobs_after_a_rerun(page, old_runs):
    page.goto(f"{old_runs[1]}?tab=jobs")

    expect(page.get_by_role("table", name="Jobs", exact=True)).to_contain_text("#1")
    expect(page.locator(".tab-panel .notice")).to_have_count(0)
