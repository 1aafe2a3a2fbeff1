"""Stepping through a round, in Chromium."""

import re

from playwright.sync_api import expect

from tests.pages.accessibility import serious_violations


def test_the_first_example_teaches_drf_one_step_at_a_time(page):
    page.goto("/")
    page.locator("[data-example=drf-basics]").click()
    detail = page.locator(".step-detail")
    expect(detail).to_contain_text("since its name comes first")
    assert serious_violations(page) == []

    page.get_by_role("button", name="Next", exact=True).click()
    expect(detail).to_contain_text("100% → 22.2% of memory")
    page.get_by_role("button", name="Next", exact=True).click()
    expect(detail).to_contain_text("0% against 22.2%")
    expect(page).to_have_url(re.compile("round=2&step=1"))

    page.go_back()
    expect(detail).to_contain_text("databases launches 1 task")
    page.get_by_role("button", name="Close", exact=True).click()
    expect(detail).to_have_count(0)
