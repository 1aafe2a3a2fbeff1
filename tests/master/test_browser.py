"""From a dump and a log of a slow master, the pages alone lead to the cause and to a remedy."""

import re

from playwright.sync_api import expect

from tests.master.logs import idle_log
from tests.master.slow_master import slow_master
from tests.pages.accessibility import serious_violations

SOON = {"timeout": 90_000}


def as_file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": str(text).encode()}


def test_a_dump_and_a_log_lead_to_the_cause_and_to_shorter_rounds(page, server):
    state, log = slow_master()
    page.goto(server.url)
    page.locator("input[type=file]").set_input_files(
        [as_file("master.log", log), as_file("state.json", state)]
    )

    expect(page.locator(".answer")).to_contain_text("slow: a round takes 2.3 s", **SOON)
    worst = page.get_by_role("table", name="Frameworks").locator("tbody tr").first
    expect(worst).to_contain_text(re.compile("spark driver 1.*never suppresses.*60.min"))
    expect(page.locator(".chart .main-svg").first).to_be_visible(**SOON)
    assert serious_violations(page) == []

    page.get_by_role("button", name="Find the cause and a remedy").click()
    cause = page.get_by_role("table", name="Why a round is slow").locator("tbody tr").first
    expect(cause).to_contain_text("Frameworks that refuse", **SOON)
    remedy = page.locator("ol.remedies li").first
    expect(remedy).to_contain_text("suppress", **SOON)

    remedy.get_by_role("button", name="Apply and compare").click()
    shorter = re.compile(r"A round on Mesos would take about [\d.]+ ms instead of [\d.]+ s")
    expect(page.locator(".answer")).to_contain_text(shorter, **SOON)
    expect(page.get_by_role("button", name="Keep this change")).to_be_visible()


def test_a_log_without_round_times_names_the_flag_and_takes_a_dump_later(page, server):
    state, _ = slow_master(agents=2, idle=1)
    page.goto(f"{server.url}/masters/")
    page.locator("input[type=file]").set_input_files(as_file("m.log", idle_log(version="1.6")))

    expect(page.locator(".master-findings")).to_contain_text("GLOG_v=1", **SOON)
    page.locator("input[type=file]").set_input_files(as_file("state.json", state))
    page.get_by_role("link", name="See the scenario").click(**SOON)

    expect(page.locator(".assumptions")).to_contain_text("for how long spark driver 1 refuses")
    expect(page.get_by_role("link", name="its master")).to_be_visible()
