import math
import random

import pytest

from allocator.statistics import (
    Interval,
    difference_interval,
    jain_index,
    mean_interval,
    percentile,
    ratio_interval,
    t_quantile,
    timing_verdict,
)


@pytest.mark.parametrize(
    ("probability", "degrees", "quantile"),
    [
        (0.975, 1, 12.706),
        (0.975, 2, 4.303),
        (0.975, 9, 2.262),
        (0.995, 4, 4.604),
        (0.9995, 30, 3.646),
    ],
)
def test_t_quantiles_match_the_tables(probability, degrees, quantile):
    assert t_quantile(probability, degrees) == pytest.approx(quantile, abs=0.001)


def test_a_mean_s_interval_follows_student_s_t():
    interval = mean_interval([1, 2, 3])

    assert (interval.low, interval.high) == pytest.approx((-0.484, 4.484), abs=0.001)


def test_one_sample_rules_nothing_out():
    assert difference_interval([1], [5], paired=False) == Interval(4, -math.inf, math.inf)
    assert timing_verdict(ratio_interval([1], [5], paired=True)) == "no clear change"


def test_pairing_finds_a_shift_that_the_spread_would_hide():
    before, after = [10, 50, 90], [11, 51, 91]

    assert difference_interval(before, after, paired=True) == Interval(1, 1, 1)
    assert not difference_interval(before, after, paired=False).excludes(0)


def test_welch_intervals_cover_the_truth_19_times_in_20():
    noise = random.Random(1)

    def misses():
        before = [noise.gauss(0, 1) for _ in range(10)]
        after = [noise.gauss(2, 3) for _ in range(6)]
        return difference_interval(before, after, paired=False).excludes(2)

    assert 30 <= sum(misses() for _ in range(1000)) <= 65


@pytest.mark.parametrize(
    ("factor", "verdict"), [(1.3, "slower"), (0.5, "faster"), (1.02, "no clear change")]
)
def test_a_timing_is_slower_or_faster_only_by_a_clear_margin(factor, verdict):
    before = [1.0, 1.1, 0.9, 1.05]
    ratio = ratio_interval(before, [factor * time for time in before], paired=True)

    assert ratio.estimate == pytest.approx(factor)
    assert timing_verdict(ratio) == verdict


def test_percentiles_interpolate():
    assert percentile([4, 1, 3, 2], 0.5) == 2.5
    assert percentile([7], 0.95) == 7


def test_jain_index_runs_from_one_over_n_to_one():
    assert jain_index([2, 2, 2]) == jain_index([0, 0]) == 1
    assert jain_index([1, 0, 0, 0]) == 0.25
