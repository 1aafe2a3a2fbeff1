import random

import pytest

from allocator.durations import duration

WRITTEN = {
    0: "0 s",
    65.2e-6: "65.2 µs",
    0.00099996: "1 ms",
    0.5: "500 ms",
    1.005: "1.01 s",
    90: "90 s",
    131.4: "2.19 min",
    7200: "2 h",
    -0.0125: "-12.5 ms",
    86400 * 1500: "1,500 days",
}


@pytest.mark.parametrize(("seconds", "text"), WRITTEN.items())
def test_a_duration_has_about_three_digits_in_the_unit_that_suits_it(seconds, text):
    assert duration(seconds) == text


def test_pages_write_a_duration_as_the_library_does(page):
    seeded = random.Random(1)
    times = [10 ** seeded.uniform(-11, 9) for _ in range(1000)]
    times += [*WRITTEN, *(float(f"{time:.3e}") for time in times), 119.99, 120, 172799, 172800]
    page.goto("/profiles/")

    module = page.locator("script[src$='list-page.js']").evaluate(
        "s => new URL('../ui/format.js', s.src).href"
    )
    script = "async ([module, times]) => times.map((await import(module)).seconds)"
    shown = page.evaluate(script, [module, times])

    # A page has a space that does not break, and a true minus sign.
    assert [s.replace("\xa0", " ").replace("\u2212", "-") for s in shown] == list(
        map(duration, times)
    )
