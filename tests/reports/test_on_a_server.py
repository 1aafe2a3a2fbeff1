import pytest
from playwright.sync_api import expect

from allocator.examples import EXAMPLES
from allocator.reports.colours import role_colours
from explorer.reports.models import ReportFile
from explorer.runs.models import Run
from tests.pages.accessibility import serious_violations

REPORTS = "/api/v1/reports/"
[LENDING] = [example for example in EXAMPLES if example.slug == "gpu-lending"]


def test_a_report_is_a_job_that_is_done_once_and_goes_with_its_run(api, finished_run, work):
    asked = {"run": finished_run.pk, "remedies": False}
    job = api.post(REPORTS, asked).json()
    assert api.get(f"{REPORTS}{job['id']}/file/").status_code == 409

    work()
    file = api.get(f"{REPORTS}{job['id']}/file/")

    assert file["Content-Disposition"] == f'attachment; filename="run-{asked["run"]}-report.html"'
    assert "Remedies were not searched for." in file.text
    assert api.post(REPORTS, asked).json()["id"] == job["id"]
    api.delete(f"/api/v1/runs/{finished_run.pk}/")
    assert not ReportFile.objects.exists()


def test_a_report_warns_if_its_run_would_now_go_otherwise(api, finished_run, work):
    Run.objects.update(plugins={"sorter gone": "0"})
    job = api.post(REPORTS, {"run": finished_run.pk, "remedies": False}).json()
    work()

    assert "has changed since this run" in api.get(f"{REPORTS}{job['id']}/file/").text


def test_a_comparison_has_a_report_even_if_one_of_its_runs_was_cancelled(api, finished_run, work):
    changes = [{"role": "dev", "weight": 8}]
    asked = {"run": finished_run.pk, "changes": changes, "keep": False, "seeds": 2}
    comparison = api.post("/api/v1/comparisons/", asked).json()
    api.post(f"/api/v1/runs/{comparison['after']['id']}/cancel/")
    assert api.post(REPORTS, {"comparison": comparison["id"]}).status_code == 409
    work()

    job = api.post(REPORTS, {"comparison": comparison["id"]}).json()
    work()

    html = api.get(f"{REPORTS}{job['id']}/file/").text
    assert "roles.dev.weight" in html and "weight 8" in html


def test_a_report_needs_one_subject(api):
    assert api.post(REPORTS, {}).status_code == 400


@pytest.mark.parametrize("compared", [False, True])
def test_the_download_opens_without_a_network_and_reads_well(
    server, page, tmp_path, requested, compared
):
    run = server.run(server.upload(LENDING.text()))
    address = f"/runs/{run['id']}/"
    if compared:
        asked = {"run": run["id"], "changes": [{"role": "products", "guarantees": "gpus:16"}]}
        address = server.post("comparisons/", asked | {"seeds": 2})["url"]
    page.goto(address)
    page.get_by_role("button", name="Report…").click()
    if not compared:
        page.get_by_label("Search for remedies").uncheck()
    with page.expect_download() as download:
        page.get_by_role("dialog").get_by_role("button", name="Download").click()
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)

    page.goto("about:blank")  # or the run's page could still ask for something
    requested.clear()
    page.goto(saved.as_uri())

    expect(page.get_by_role("img", name="Utilisation over time").first).to_be_visible()
    assert requested == [saved.as_uri()]
    for width, scheme in [(390, "dark"), (1280, "light")]:
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert serious_violations(page) == []


def test_a_role_has_the_colour_that_the_pages_give_it(page):
    page.goto("/")
    script = """async (roles) => {
      const folder = new URL("../ui/", document.querySelector("script[src*='home.js']").src);
      const { useRoles, roleColor } = await import(`${folder}roles.js`);
      const { seriesColor } = await import(`${folder}colors.js`);
      const palette = [...Array(8).keys()].map(seriesColor);
      useRoles(roles);
      return Object.fromEntries(roles.map((role) => [role, palette.indexOf(roleColor(role)) + 1]));
    }"""

    for roles in (["prod", "dev"], [*"*adgé", "shop"], [f"team-{n}" for n in range(11)]):
        assert page.evaluate(script, roles) == role_colours(roles)
