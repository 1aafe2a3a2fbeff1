import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.pages.accessibility import serious_violations

ROW_HEIGHT = 20
SCAN = "<img src=x onerror=\"throw 'scan'\">&amp"
EMIT = "operator<<(\"a\" & 'b')</script>"
INDEX = "索引<b>"
BEFORE = f"main;{SCAN} 60\nmain;{EMIT} 30\nmain;{EMIT};tiny 10\n"
AFTER = f"main;{INDEX} 5\nmain;{EMIT} 30\nmain;{EMIT};tiny 10\n"


def as_file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def drop(page, *texts):
    page.goto("/profiles/")
    files = [as_file(f"<{number}>.folded", text) for number, text in enumerate(texts)]
    page.locator("input[type=file]").set_input_files(files)
    page.wait_for_selector(".flame-scroller canvas")


@pytest.fixture
def viewer(page):
    drop(page, BEFORE)
    return page


def spot(page, across, row):
    width = page.locator(".flame-scroller canvas").bounding_box()["width"]
    return {"position": {"x": across * width, "y": (row + 0.5) * ROW_HEIGHT}}


def canvas(page):
    return page.locator(".flame-scroller canvas")


def expect_frame(page, across, row, name):
    canvas(page).hover(**spot(page, across, row))
    expect(page.locator(".flame-tooltip strong")).to_have_text(name)


def expect_selected(page, name):
    expect(page.locator(".flame")).to_have_attribute("data-selected", name)
    expect(page.locator("tr[aria-current=true] .mono")).to_have_text(name)
    expect(page.locator(".call-node[aria-pressed=true] title")).to_contain_text(name)
    expect(page.locator(".function-panel h2")).to_have_text(name)


def test_zoom_is_kept_in_the_address_and_back_undoes_it(viewer):
    expect_frame(viewer, 0.1, 2, SCAN)
    expect(viewer.locator(".flame-tooltip")).to_contain_text("60 samples60%")

    canvas(viewer).dblclick(**spot(viewer, 0.8, 2))
    expect_frame(viewer, 0.1, 2, EMIT)
    assert parse_qs(urlsplit(viewer.url).query)["zoom"] == ["0.60000-1.00000"]
    viewer.reload()
    expect_frame(viewer, 0.1, 3, "tiny")
    viewer.get_by_role("button", name="Reset zoom").click()
    expect_frame(viewer, 0.1, 2, SCAN)
    viewer.go_back()
    expect(viewer.get_by_text("2.5×")).to_be_visible()
    expect_frame(viewer, 0.1, 2, EMIT)


def test_search_gives_the_matched_share_and_views_turn_the_graph(viewer):
    viewer.get_by_label("Search frames").fill('("A" & ')
    expect(viewer.locator(".flame-matches")).to_have_text("40% matched, in 1 function")

    with viewer.expect_response(re.compile("view=bottom-up")):
        viewer.get_by_role("button", name="Bottom-up").click()
    expect(viewer.locator(".flame")).to_have_attribute("data-view", "bottom-up")
    expect_frame(viewer, 0.95, 1, "tiny")
    expect_frame(viewer, 0.95, 2, EMIT)


def test_picking_a_function_anywhere_selects_it_everywhere(viewer):
    canvas(viewer).click(**spot(viewer, 0.1, 2))
    expect_selected(viewer, SCAN)

    viewer.locator("tr.selectable", has_text=EMIT).click()
    expect_selected(viewer, EMIT)

    viewer.locator(".call-node", has_text="tiny").click()
    expect_selected(viewer, "tiny")
    assert viewer.locator("main img").count() == 0
    assert serious_violations(viewer) == []


def test_the_keyboard_walks_selects_and_zooms(viewer):
    viewer.locator(".flame-scroller").focus()
    for key in ["ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight", "Space", "Enter"]:
        viewer.keyboard.press(key)

    expect_selected(viewer, EMIT)
    expect(viewer.get_by_text("2.5×")).to_be_visible()
    viewer.keyboard.press("Escape")
    expect(viewer.get_by_role("button", name="Reset zoom")).to_be_disabled()


def test_a_difference_shows_what_vanished_and_can_be_normalised(page):
    drop(page, BEFORE, AFTER)

    expect(page.locator("#difference .answer")).to_contain_text(f"{SCAN}, which vanished")
    expect(page.locator("#difference tbody tr").first).to_contain_text(f"{SCAN}vanished600−60")
    expect_frame(page, 0.7, 2, SCAN)
    expect(page.locator(".flame-tooltip")).to_contain_text("Vanished")
    assert serious_violations(page) == []

    page.get_by_role("button", name="Normalised").press("Enter")
    expect(page.locator("#difference tbody tr", has_text=EMIT)).to_contain_text("30%66.67%+36.67%")
    expect(page.get_by_role("button", name="Normalised")).to_be_focused()


def test_a_pasted_report_opens_and_a_refused_paste_is_kept(page, console_errors):
    page.goto("/profiles/")
    page.get_by_role("button", name="Paste text").click()
    text = page.get_by_role("dialog").get_by_label("Text")
    text.fill("a;b 1\na;c -1")
    page.get_by_role("button", name="Open").click()
    expect(page.get_by_role("dialog")).to_contain_text("is not a weight")
    expect(text).to_have_value("a;b 1\na;c -1")
    console_errors.clear()

    text.fill("> 4.5% app app [.] coalesce")
    page.get_by_role("button", name="Open").click()

    expect(page.locator(".answer")).to_contain_text("coalesce itself takes the most, 4.5%")


def test_the_table_leads_with_the_telling_part_of_a_long_name(page):
    drop(page, "main;Option<int> mesos::Resources::get<int>(std::string const&) const 1")

    expect(page.locator(".function-table .mono").first).to_have_text("mesos::Resources::get")


def test_frames_far_down_are_fetched_when_scrolled_to(page):
    drop(page, ";".join(f"level{depth}" for depth in range(1, 1001)) + " 1")

    page.locator(".flame-scroller").evaluate("scroller => scroller.scrollTop = 900 * 20")

    expect(page.locator(".flame")).to_have_attribute("data-rows", re.compile(r"^99\d$"))
    expect_frame(page, 0.5, 0, "level900")


def test_the_tab_profiles_a_round_and_shows_our_source(page, server):
    run = server.post("examples/drf-basics/run/", {})
    server.wait(run["id"])

    page.goto(f"/runs/{run['id']}/?tab=profile&round=1&from=1&to=1")

    expect(page.locator(".profile-remarks")).to_contain_text("sampled in a separate pass")
    page.locator(".call-node", has_text="Simulation.step").first.click()
    expect(page.get_by_role("region", name="Source")).to_contain_text("def step(self")


def test_a_match_too_narrow_to_see_is_found_by_its_label_and_stepped_to(page):
    drop(page, "main;wide 9999999\nmain;narrow;org/js/Slots:.create_[j] 1")

    page.get_by_label("Search frames").fill("Slots.create")
    page.get_by_role("button", name="Next match").click()

    expect(page.locator(".flame-tooltip strong")).to_have_text("org/js/Slots:.create_[j]")


@pytest.mark.parametrize("rounds", ["", "&from=1&to=1"], ids=["a run", "a round"])
def test_the_call_graph_the_table_and_the_flamegraph_give_the_same_figures(page, server, rounds):
    run = server.post("examples/drf-basics/run/", {})
    server.wait(run["id"])
    page.goto(f"/runs/{run['id']}/?tab=profile&prune=0.001{rounds}")
    rows = page.locator(".function-table tbody tr.selectable")
    page.get_by_role("button", name="Callees", exact=True).click()

    for place in range(3):
        name = rows.nth(place).locator(".mono").inner_text()
        rows.nth(place).click()
        own, total = rows.nth(place).locator(".amount").all_text_contents()
        share = rows.nth(place).locator(".share").last.text_content()
        box = page.locator(".call-node[aria-pressed=true] .figure")
        expect(box).to_contain_text([f"total {total} · {share}", f"self {own}"])
        expect(page.locator(".function-panel dd")).to_contain_text([own, total])
        expect(page.locator(".flame")).to_have_attribute("data-root", name)
        canvas(page).hover(**spot(page, 0.5, 0))
        figures = page.locator(".flame-tooltip tr")
        expect(figures).to_contain_text([f"Total{total}{share}", f"Self{own}"])

    page.get_by_role("combobox", name="Times").select_option("cprofile")
    expect(page.get_by_text("These are cProfile's own times")).to_be_visible()


def test_on_a_phone_the_tables_fit_and_keep_their_names(page):
    page.set_viewport_size({"width": 390, "height": 800})
    drop(page, BEFORE, AFTER)

    for address in (page.url, "/profiles/", "/benchmarks/"):
        page.goto(address)
        name = page.locator("table.data tbody td").first
        assert name.bounding_box()["width"] > 120
        fits = "all => all.every((box) => box.scrollWidth <= box.clientWidth)"
        assert page.locator("html, .table-scroll").evaluate_all(fits)
