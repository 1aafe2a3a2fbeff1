from bs4 import BeautifulSoup

from allocator.examples import EXAMPLES
from tests.pages.accessibility import serious_violations


def test_each_of_four_purposes_has_an_example_and_the_rest_are_folded_away(client, db):
    home = BeautifulSoup(client.get("/").text, "html.parser")
    leading = [card.select_one("[data-example]") for card in home.select(".purposes > section")]
    folded = home.select("details:not([open]) [data-example]")

    assert len(leading) == 4
    assert sorted(each["data-example"] for each in leading + folded) == sorted(
        example.slug for example in EXAMPLES
    )


def test_the_check_of_accessibility_notices_what_is_serious(page):
    page.set_content('<html lang="en"><title>Faint</title><p style="color: #eee">Hard to read')

    assert [each.partition(":")[0] for each in serious_violations(page)] == ["color-contrast"]
