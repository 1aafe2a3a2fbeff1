import re
from dataclasses import asdict, replace

from playwright.sync_api import expect

from allocator.benchmarks.cases import STUDIES, run_study
from allocator.benchmarks.machine import describe_machine
from tests.pages.accessibility import serious_violations

SERIES = 'After <img src=x> & "more"'
LOG = f"""\
Before:
round 0 allocate() took 4ms to make 5 offers
round 1 allocate() took 1ms to make 5 offers
{SERIES}:
round 0 allocate() took 2ms to make 5 offers
round 1 allocate() took 3ms to make 5 offers
"""


def test_a_pasted_log_is_shown_side_by_side(page, console_errors):
    page.goto("/benchmarks/")
    page.get_by_label("Paste a log").fill("no timings")
    page.get_by_role("button", name="Read the log").click()
    expect(page.get_by_text("There are no timings here")).to_be_visible()
    expect(page.get_by_label("Paste a log")).to_have_value("no timings")
    console_errors.clear()

    page.get_by_label("Paste a log").fill(LOG)
    page.get_by_role("button", name="Read the log").click()

    expect(page.locator(".answer")).to_contain_text(f"The series cross: “{SERIES}”")
    expect(page.get_by_role("row", name="round 1")).to_contain_text("3×")
    expect(page.locator(".legendtext").last).to_have_text(SERIES)
    assert serious_violations(page) == []

    page.get_by_role("button", name="Swap sides").click()
    expect(page.get_by_role("row", name="round 1")).to_contain_text("0.33×")


def test_run_beside_a_small_run_has_its_size_and_the_comparison_has_its_figure(page, server):
    small = {"benchmark": "resource-labels", "size": {"agents": 3, "frameworks": 2}, "repeats": 2}
    first = server.post("benchmark-runs/", small)
    page.goto(first["url"])
    figure = page.locator(".answer strong").first.inner_text()

    page.goto("/benchmarks/")
    page.get_by_role("button", name="Run resource-labels").click()
    expect(page.locator(".answer")).to_contain_text("With 3 agents, 2 frameworks")
    page.get_by_role("link", name="the run before").click()

    expect(page.get_by_role("row", name="rounds").locator("td").nth(1)).to_have_text(figure)


def test_two_runs_make_a_history_and_a_verdict(page, server):
    small = {"size": {"agents": 20, "frameworks": 40}, "repeats": 2, "warmups": 0}
    server.post("benchmark-runs/", {"benchmark": "suppress-offers", **small})
    page.goto("/benchmarks/history/suppress-offers/")
    expect(page.get_by_role("spinbutton", name="Agents")).to_have_value("20")
    page.get_by_role("spinbutton", name="Repeats").fill("2")
    page.get_by_role("button", name="Run", exact=True).first.click()
    expect(page.locator(".answer")).to_contain_text("each of 80 offers. Against the run before")

    page.goto("/benchmarks/history/suppress-offers/")
    expect(page.get_by_role("img", name="History of suppress-offers")).to_be_visible()
    for place in (0, 1):
        page.get_by_role("checkbox").nth(place).check()
    expect(page).to_have_url(re.compile(r"ticked=\d+-\d+"))
    page.get_by_role("button", name="Compare two").click()

    expect(page.locator(".answer")).to_contain_text("99% interval")


def stored_profile(page, text):
    file = {"name": "stacks", "mimeType": "text/plain", "buffer": text.encode()}
    return page.request.post("/api/v1/profiles/", multipart={"file": file}).json()["id"]


def test_a_case_study_shows_its_curves_its_ledgers_and_its_cause(page, brief_studies):
    """The worker's answer is stood in for, by a run at tiny sizes with fixed profiles."""
    study = STUDIES["role-tree-tracking"]
    tiny = tuple(replace(experiment, sizes=(6, 12)) for experiment in study.experiments)
    findings, _, _ = run_study(replace(study, experiments=tiny, headline_size=12))
    run = {
        "id": 1,
        "study": study.slug,
        "status": "done",
        "finished": "2026-01-01T00:00:00Z",
        "version": "1",
        "hardware": describe_machine(),
        "findings": asdict(replace(findings, largest_change=findings.cause, share_of_change=0.9)),
        "slow_profile": stored_profile(page, f"round;{findings.cause} 90\nround;grant 10"),
        "fast_profile": stored_profile(page, "round;grant 20"),
    }
    page.route("**/case-runs/?study=*", lambda route: route.fulfill(json={"results": []}))
    page.route(re.compile(r"/case-runs/(1/)?$"), lambda route: route.fulfill(json=run))
    page.goto("/benchmarks/")
    page.get_by_role("link", name="Role-tree tracking").click()
    expect(page.get_by_role("row", name="A round of 3,500 offers")).to_contain_text("16.9 s")

    page.get_by_role("button", name="Run it here").click()

    expect(page.locator("#lead")).to_contain_text("with 12 roles, the slow way takes")
    expect(page.locator(".legendtext").first).to_have_text("Recount")
    expect(page.locator(".chapter .note").first).to_contain_text("90% of all that changed")
    expect(page.locator(".chapter .answer")).to_contain_text("change is in Recount.consumed")
    expect(page.get_by_role("row", name="eng/web")).to_contain_text("nothing")
    assert serious_violations(page) == []
