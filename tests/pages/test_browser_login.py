"""A browser that two people use in turn, on a server with a login."""

import re

import pytest
from playwright.sync_api import expect

from tests.commands import offerscope
from tests.pages.test_browser_editing import back, press
from tests.pages.test_browser_scenario import allow_late_requests, type_on_line
from tests.servers import Server

PASSWORD = "correct horse battery"


@pytest.fixture(scope="module")
def team_server(new_data):
    data = new_data()
    running = Server(data, "--no-worker", OFFERSCOPE_LOGIN=1).start()
    for name in ("ada", "bo"):
        offerscope("account", name, "--data", data, OFFERSCOPE_PASSWORD=PASSWORD).check_returncode()
    yield running
    running.stop()


def log_in(page, name):
    page.get_by_label("User name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")
    expect(page.get_by_role("button", name="Log out")).to_be_visible()
    page.wait_for_load_state()  # Buttons do nothing until the page's scripts have run.


def test_logging_out_leaves_neither_pages_nor_drafts_for_the_next_user(
    page, team_server, console_errors
):
    page.goto(f"{team_server.url}/scenarios/")
    log_in(page, "ada")
    press(page, "Write one")
    type_on_line(page, 2, "name: Typed by Ada")
    editor = page.url

    press(page, "Log out")
    expect(page.locator("h1")).to_have_text("Log in")
    back(page)
    expect(page).to_have_url(re.compile("login/.next=/scenarios/1/"))

    log_in(page, "bo")
    expect(page.locator(".ace_line").nth(1)).to_have_text("name: My cluster")
    expect(page.locator("main")).not_to_contain_text("unsaved")

    press(page, "Log out")
    log_in(page, "ada")
    page.goto(editor)
    expect(page.locator(".ace_line").nth(1)).to_have_text("name: Typed by Ada")
    allow_late_requests(console_errors, 401)


def test_a_page_whose_login_has_ended_says_so_and_keeps_its_text(page, team_server, console_errors):
    page.goto(f"{team_server.url}/scenarios/")
    log_in(page, "bo")
    press(page, "Write one")
    type_on_line(page, 2, "name: Late")
    page.context.clear_cookies(name="offerscope_session")

    press(page, "Save")

    expect(page.locator(".notice.bad")).to_contain_text("You are logged out.")
    expect(page.locator(".ace_line").nth(1)).to_have_text("name: Late")
    page.goto("about:blank")
    console_errors.clear()
