"""Every page fits a phone."""

from urllib.parse import urlsplit

from django.urls import resolve
from playwright.sync_api import expect

from tests.master.logs import idle_log
from tests.server.routes import addresses

PHONE = {"width": 390, "height": 800}
LOG = "round 0 allocate() took 4ms to make 5 offers\nround 1 allocate() took 1ms to make 5 offers"
SMALL = {"size": {"agents": 20, "frameworks": 40}, "repeats": 2, "warmups": 0}
BUSY = ".state.loading:visible, .job:visible, [aria-busy=true]:visible"
OVERHANG = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


def pages_with_content(server):
    """An address for each kind of page, with what it takes to fill it."""
    run = server.post("examples/unused-guarantee/run/", {"profile": True})
    what_if = {"run": run["id"], "changes": [{"role": "*", "weight": 3}], "keep": False}
    axes = [{"field": "scale.cluster", "values": "1, 2"}]
    sweep = {"scenario": run["scenario"], "axes": axes, "seeds": 1}
    timed = {"benchmark": "suppress-offers", **SMALL}
    made = [
        run,
        server.post("comparisons/", what_if | {"seeds": 2}),
        server.post("sweeps/", sweep),
        before := server.post("benchmark-runs/", timed),
        after := server.post("benchmark-runs/", timed),
        server.post("benchmark-logs/", {"text": LOG}),
    ]
    server.upload(str(idle_log(verbose=True)))
    made.append(server.get("masters/")["results"][0])
    server.wait(run["id"])
    profile = server.get("profiles/")["results"][0]["id"]
    server.wait(after["id"])
    return [
        *("/", "/login/", "/scenarios/", "/scenarios/new/", f"/scenarios/{run['scenario']}/"),
        *(
            "/runs/",
            "/compare/",
            "/masters/",
            "/sweeps/",
            f"/sweeps/new/?scenario={run['scenario']}",
        ),
        *(
            "/profiles/",
            f"/profiles/{profile}/",
            f"/profiles/diff/?before={profile}&after={profile}",
        ),
        *("/benchmarks/", "/benchmarks/history/suppress-offers/"),
        "/benchmarks/cases/role-tree-tracking/",
        f"/benchmarks/compare/?before={before['id']}&after={after['id']}",
        *(each["url"] for each in made),
    ]


def views_of(page, address):
    """Opens the page and then each of its tabs, and yields a name once each has drawn itself."""
    page.goto(address)
    settle(page)
    yield address
    for tab in page.locator("nav.tabs a").all()[1:]:
        tab.click()
        settle(page)
        yield f"{address} {tab.inner_text()}"


def settle(page):
    expect(page.locator(BUSY)).to_have_count(0)
    page.evaluate("() => new Promise((drawn) => requestAnimationFrame(drawn))")


def route_of(address):
    return resolve(urlsplit(address).path).route


def test_no_page_scrolls_sideways_at_390_pixels(page, server):
    pages = pages_with_content(server)
    every_route = {route_of(each) for each in addresses() if not each.startswith("/api/")}
    assert {*map(route_of, pages), "logout/"} == every_route
    page.set_viewport_size(PHONE)

    overhangs = {view: page.evaluate(OVERHANG) for each in pages for view in views_of(page, each)}

    assert {view: pixels for view, pixels in overhangs.items() if pixels} == {}
    assert page.locator(".site-head").bounding_box()["height"] < 90
