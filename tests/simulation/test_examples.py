"""Each example shows what its sentence promises."""

from functools import cache

import pytest

from allocator.examples import EXAMPLES
from allocator.scenario import edit_scenario, parse_scenario
from allocator.simulation import Recording, simulate

BY_SLUG = {example.slug: example for example in EXAMPLES}


@cache
def recording(slug):
    return Recording.of(simulate(parse_scenario(BY_SLUG[slug].text()), record=True).chunks)


def changed(slug, changes):
    return simulate(edit_scenario(parse_scenario(BY_SLUG[slug].text()), changes))


def episodes(slug):
    return {
        (episode.kind, episode.subject): episode for episode in recording(slug).episodes()[::-1]
    }


def test_every_file_is_listed():
    assert {path.stem for path in EXAMPLES[0].path.parent.glob("*.yaml")} == set(BY_SLUG)


@pytest.mark.parametrize("example", EXAMPLES, ids=BY_SLUG)
def test_the_listing_agrees_with_the_file(example):
    assert parse_scenario(example.text()).name == example.title
    assert example.framework in (None, *recording(example.slug).frameworks)


def test_the_first_example_ends_with_equal_dominant_shares_after_five_turns():
    roles = recording(EXAMPLES[0].slug).roles_at(5)

    assert [(each.running, each.share) for each in roles.values()] == [(3, 2 / 3), (2, 2 / 3)]


def test_analytics_starves_until_the_notebooks_suppress():
    cured = changed("starved-framework", {"frameworks.notebook.behavior.suppress_when_idle": True})

    assert recording("starved-framework").result().frameworks["analytics"].launched == 0
    assert cured.frameworks["analytics"].launched == 32


def test_training_passes_the_limit_and_starves_the_builds():
    found = episodes("company")

    assert found["over_limit", "data"].amount["cpus"] > 2_000_000
    assert found["starved", "ci-builds"].rounds > 100
    assert ("under_guarantee", "shop") in found


def test_the_weight_moves_the_split_to_four_one_and_one():
    roles = recording("weights").roles_at(240)

    assert [roles[path].running for path in ("search", "ads", "finance")] == [64, 16, 16]


def test_forty_cpus_are_kept_for_payments_until_its_peak():
    run = recording("unused-guarantee")

    assert run.cluster_at(100).required["cpus"] == 40_000
    assert run.guarantee_periods("payments") == [(1, 121)]


def test_everything_is_on_offer_to_the_hoarder():
    assert episodes("hoarded-offers")["hoarding", "streams"].amount["cpus"] == 48_000


def test_hierarchical_quota_stops_the_subrole_from_escaping():
    capped = changed("subrole-escapes-limit", {"allocator.quota_model": "hierarchical"})

    assert recording("subrole-escapes-limit").roles_at(1)["eng"].consumed["cpus"] == 64_000
    assert capped.roles["eng"].share <= 24 / 64


@pytest.mark.parametrize(
    ("policy", "gpus_used", "waits", "evictions"),
    [("keep", 13 / 24, False, 0), ("lend", 1, True, 0), ("reclaim", 1, False, 16)],
)
def test_lending_fills_the_gpus_and_reclaiming_spares_the_owner_its_wait(
    policy, gpus_used, waits, evictions
):
    result = changed("gpu-lending", {"allocator.unused_guarantees": policy})
    wait = result.roles["products"].p95_wait

    assert result.cluster.utilisation["gpus"] == pytest.approx(gpus_used, abs=1e-6)
    assert wait > 3600 if waits else wait == 0
    assert result.roles["research"].evictions == evictions
    assert bool(result.cluster.lost_work) == bool(evictions)


@pytest.mark.parametrize(
    ("blocked", "hours", "short_jobs_by_then"),
    [("backfill", 2, 17), ("wait", 2, 0), ("skip", 4.25, 40)],
)
def test_backfill_uses_the_idle_nodes_without_delaying_the_wide_job(
    blocked, hours, short_jobs_by_then
):
    rows = changed("backfill", {"allocator.blocked": blocked}).job_rows()
    [start] = [row["start"] for row in rows if row["framework"] == "weather-model"]
    short = [row for row in rows if row["framework"] == "short-jobs" and row["start"] < start]

    assert (start / 3600, len(short)) == (hours, short_jobs_by_then)


def test_reports_starve_under_drf_and_get_half_of_the_cpus_under_hdrf():
    cured = changed("hierarchical-drf", {"allocator.sorter": "hdrf"})

    assert recording("hierarchical-drf").result().frameworks["reports"].launched == 0
    assert cured.consumed["lab/reports"] == cured.consumed["shop"] == {"cpus": 5000}
