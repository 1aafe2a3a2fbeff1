import re
from pathlib import Path

from playwright.sync_api import expect

from allocator.examples import EXAMPLES
from allocator.scenario import dump_scenario
from tests.analysis.test_direct import queue
from tests.pages.accessibility import serious_violations

BY_SLUG = {example.slug: example for example in EXAMPLES}
TUTORIAL = Path(__file__).parents[2] / "docs/tutorial"


def test_from_a_starving_example_to_its_cause_a_remedy_and_the_comparison(server, page):
    example = BY_SLUG["starved-framework"]
    run = server.run(server.upload(example.text()))

    page.goto(f"/runs/{run['id']}/")
    page.locator(".findings a[href*='framework=analytics']").first.click()
    expect(page.locator(".why .answer")).to_contain_text(
        "These 8 idle frameworks are ahead of it, and refuse for only 5 s"
    )

    page.get_by_role("cell", name="node-9", exact=True).click()
    expect(page.locator(".agent-detail")).to_contain_text("analytics is number 9")
    colour = page.locator(".role-chip[title=data] .swatch").get_attribute("style")
    page.get_by_role("button", name="Close").press("Enter")
    expect(page.get_by_role("row", name="node-9")).to_be_focused()

    remedy = page.locator(".remedies li", has_text="suppress offers when idle")
    expect(remedy).to_contain_text("32 tasks instead of 0")
    remedy.get_by_role("button", name="Apply and compare").click()

    expect(page).to_have_url(re.compile(r"/compare/\d+/"))
    expect(page.locator(".answer").first).to_contain_text("analytics launches 32 more tasks")
    expect(page.get_by_role("table", name="Differences")).to_contain_text("suppress_when_idle")
    expect(page.get_by_role("table", name="Frameworks")).to_contain_text("better: +32")
    expect(page.locator("h1")).to_contain_text("8 notebook frameworks suppress offers when idle")
    expect(page.locator(".page-head")).not_to_contain_text("revision 2")
    page.get_by_role("button", name="Roles").click()
    expect(page.locator(".role-chip[title=data] .swatch")).to_have_attribute("style", colour)

    page.get_by_role("button", name="Keep this change").click()
    expect(page).to_have_url(re.compile(r"/scenarios/\d+/\?revision=2"))


def test_with_nothing_waiting_the_tab_leads_to_where_someone_starved(server, page):
    run = server.run(server.upload(BY_SLUG["subrole-escapes-limit"].text()))

    page.goto(f"/runs/{run['id']}/?tab=why")
    starved = page.locator(".remedies li", has_text="builds starved")
    expect(starved).to_contain_text("from round 21 to 60")
    starved.get_by_role("link").click()

    expect(page.locator(".why .answer")).to_contain_text("builds has 8 tasks waiting")


def test_from_a_dump_to_the_request_for_its_master(server, page):
    page.goto("/")
    page.locator("input[type=file]").set_input_files(sorted(TUTORIAL.glob("*.json")))

    page.get_by_role("button", name="Change", exact=True).first.click()
    page.get_by_label("behavior.refuse").fill("45s")
    page.get_by_role("dialog").get_by_role("combobox").last.select_option("marathon")
    page.get_by_role("button", name="Save").click()
    changed = page.locator(".assumptions li", has_text='["marathon"].behavior.refuse is 45s')
    changed.get_by_role("button", name="It is true").click()
    expect(page.locator(".assumptions li")).to_have_count(2)

    page.get_by_label("launch this many").fill("12")
    page.get_by_label("more tasks of this size?").fill("cpus:1;mem:512")
    page.get_by_role("button", name="Find out").click()
    remedy = page.locator(".remedies li", has_text="Lower reports' guarantee to 8 cpus")
    expect(remedy).to_contain_text("12 tasks instead of 2")
    assert serious_violations(page) == []

    remedy.get_by_role("button", name="Apply and compare").click()
    expect(page.locator(".request")).to_contain_text('"value": 8')
    assert serious_violations(page) == []


def test_a_run_without_frameworks_has_nothing_to_explain(server, page):
    run = server.run(server.upload("agents: [{name: node, resources: 'cpus:1'}]\nframeworks: []"))

    page.goto(f"/runs/{run['id']}/?tab=why")

    expect(page.get_by_text("Nothing is waiting")).to_be_visible()


def test_a_direct_run_leads_to_its_longest_wait_and_to_a_comparison_with_offers(server, page):
    scenario = server.upload(dump_scenario(queue("wait")))
    run = server.run(scenario)

    page.goto(f"/runs/{run['id']}/?tab=why&framework=c&round={run['rounds']}")
    page.get_by_role("link", name="Why did job 1 wait?").click()
    expect(page.locator(".why .answer")).to_contain_text("The head is job 1 of b")
    expect(page.locator(".remedies li").first).to_contain_text("This job waits 0 s instead of")

    page.get_by_role("button", name="Compare with offers").click()
    expect(page.locator(".choices")).to_contain_text("The sorter is drf, since fifo")
    expect(page.get_by_role("table", name="Cluster figures")).to_contain_text("Bounded slowdown")

    page.goto(f"/scenarios/{run['scenario']}/")
    page.get_by_text("Gangs, timing and placement").click()
    page.get_by_label("launch this many").fill("9")
    page.get_by_label("more tasks of this size?").fill("cpus:1")
    page.get_by_label("Tasks that start together").fill("9")
    page.get_by_label("Arriving at").fill("5s")
    page.get_by_role("button", name="Find out").click()
    expect(page.locator(".why .answer")).to_contain_text("There is room for 2 of its 9 tasks")
