from bs4 import BeautifulSoup

from allocator.examples import EXAMPLES


def test_each_of_four_purposes_has_an_example_and_the_rest_are_folded_away(client, db):
    home = BeautifulSoup(client.get("/").text, "html.parser")
    leading = [card.select_one("[data-example]") for card in home.select(".purposes > section")]
    folded = home.select("details:not([open]) [data-example]")

    assert len(leading) == 4
    assert sorted(each["data-example"] for each in leading + folded) == sorted(
        example.slug for example in EXAMPLES
    )
