import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allocator.benchmarks.growth import fit_exponent, growth_of
from allocator.benchmarks.results import BenchmarkResult, Phase, provenance, read_results
from allocator.benchmarks.verdicts import compare_results
from allocator.errors import InputError

STEADY = [1.00, 1.02, 0.99, 1.01, 0.98]


def result(rounds=STEADY, pace=5000, agents=100, **other_stages):
    phases = [
        Phase(
            name=stage,
            stage=stage,
            offers=1000 if stage == "rounds" else None,
            samples=samples,
            pace=[pace] * len(samples),
        )
        for stage, samples in {"rounds": rounds, **other_stages}.items()
    ]
    size = {"agents": agents}
    return BenchmarkResult(
        benchmark="mixed-fleet",
        engine="fast",
        size=size,
        warmups=1,
        peak_memory_bytes=1,
        phases=phases,
    )


def times(factor, samples=STEADY):
    return [sample * factor for sample in samples]


def test_a_summary_has_the_median_the_spread_and_the_cost_of_an_offer():
    summary = result([1, 2, 4, 5, 90]).summary()

    assert (summary["median"], summary["spread"], summary["seconds_per_offer"]) == (4, 0.75, 0.004)


@pytest.mark.parametrize(
    ("factor", "interleaved", "verdict"),
    [
        (1.3, True, "slower"),
        (1.3, False, "slower"),
        (0.7, False, "faster"),
        (1.08, True, "slower"),
        (1.08, False, "no clear change"),
        (1.03, True, "no clear change"),
    ],
)
def test_a_change_must_be_larger_between_separate_runs(factor, interleaved, verdict):
    comparison = compare_results(result(), result(times(factor)), interleaved=interleaved)

    assert comparison.verdict == verdict
    assert comparison.ratio == pytest.approx(factor)


def test_pairs_see_through_drift_that_separate_runs_cannot():
    drifting = [1, 1.4, 2, 2.8, 4]
    pair = result(drifting), result(times(1.2, drifting))

    assert compare_results(*pair, interleaved=True).verdict == "slower"
    assert compare_results(*pair, interleaved=False).verdict == "no clear change"


def test_a_slower_machine_is_no_regression():
    comparison = compare_results(result(), result(times(2), pace=2500), interleaved=False)

    assert (comparison.verdict, comparison.ratio) == ("no clear change", pytest.approx(1))
    assert "pace was 0.50×" in comparison.notes[0]


@pytest.mark.parametrize(("share", "verdict"), [(0.5, "slower"), (0.001, "no clear change")])
def test_a_slower_stage_decides_only_if_it_matters(share, verdict):
    before, after = result(setup=times(share)), result(setup=times(2 * share))

    assert compare_results(before, after, interleaved=False).verdict == verdict


def test_one_repeat_gives_no_interval():
    comparison = compare_results(result([1]), result([9]), interleaved=True)

    assert (comparison.verdict, comparison.low, comparison.high) == ("no clear change", None, None)


@pytest.mark.parametrize("interleaved", [True, False])
def test_noise_is_seldom_called_a_change_and_a_30_percent_slowdown_is_caught(interleaved):
    rng = random.Random(1)

    def verdict(factor):
        before, after = ([f * rng.lognormvariate(0, 0.06) for _ in range(7)] for f in (1, factor))
        return compare_results(result(before), result(after), interleaved=interleaved).verdict

    assert sum(verdict(1) != "no clear change" for _ in range(200)) <= 10
    assert sum(verdict(1.3) == "slower" for _ in range(200)) >= 190


def test_the_exponent_is_fitted_to_the_largest_sizes():
    assert fit_exponent([1, 10, 20, 40], [99, 100, 400, 1600]) == pytest.approx(2)
    assert fit_exponent([5], [1]) is None


def test_growth_allows_for_the_pace_at_each_size():
    results = [result(times(1), agents=10), result(times(4), agents=20, pace=2500)]

    assert growth_of(results).exponent == pytest.approx(1)


def saved():
    return provenance() | {"results": [result().report()]}


def test_saved_results_are_read_back_unchanged():
    assert read_results(json.dumps(saved())).results == [result()]


def test_results_of_a_later_format_are_refused():
    with pytest.raises(InputError, match="Upgrade"):
        read_results(json.dumps(saved() | {"format": 2}))


JSON = st.recursive(st.none() | st.floats() | st.integers() | st.text(max_size=5), st.lists)


@given(st.sampled_from(["samples", "pace", "stage", "offers", "name"]), JSON)
def test_a_damaged_file_gives_a_verdict_or_a_clear_error(field, value):
    document = saved()
    document["results"][0]["phases"][0][field] = value
    try:
        (before,) = read_results(json.dumps(document)).results
    except InputError as error:
        assert str(error)
    else:
        assert compare_results(before, result(), interleaved=False).ratio > 0
