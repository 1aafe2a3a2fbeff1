from hypothesis import given
from hypothesis import strategies as st

from allocator.analysis.lines import (
    BUCKETS,
    Line,
    as_rows,
    counted,
    means_if_busy,
    thinned,
    thinned_together,
)


def test_a_span_starts_and_ends_with_the_values_that_hold_there():
    line = Line("pending", [1, 5, 9], [10, 4, 0])

    assert line.between(3, 7) == Line("pending", [3, 5, 7], [10, 4, 4])
    assert line.between(5, 5) == Line("pending", [5], [4])


def test_jumped_rounds_made_no_offers():
    line = counted("offers", [1, 2, 7], [5, 3, 1], last=9)

    assert [line.value_in(round) for round in range(1, 10)] == [5, 3, 0, 0, 0, 0, 1, 0, 0]


@given(st.integers(0, 19_999), st.integers(0, 19_999))
def test_thinning_keeps_a_single_spike_and_a_single_dip(spike, dip):
    values = [5.0] * 20_000
    values[dip], values[spike] = 1.0, 9.0

    [line] = thinned([Line("time", range(1, 20_001), values)])

    assert len(line.rounds) <= 3 * BUCKETS + 1
    assert line.value_in(spike + 1) == 9.0
    assert line.value_in(dip + 1) == values[dip]
    assert (line.rounds[0], line.rounds[-1]) == (1, 20_000)


def test_a_thinned_spike_does_not_last_through_the_quiet_after_it():
    values = [1.0] * 1999 + [9.0, 2.0, 3.0]

    [line] = thinned([Line("pending", [*range(1, 2002), 1_000_000], values)])

    assert line.value_in(500_000) == 2.0


def test_stacked_lines_keep_the_same_rounds_and_the_tallest_stack():
    first, second = [1.0] * 5000, [1.0] * 5000
    first[1233], first[1234], second[1234] = 5.0, 4.0, 4.0
    rounds = range(1, 5001)

    lower, upper = thinned_together([Line("a", rounds, first), Line("b", rounds, second)])

    assert lower.rounds == upper.rounds
    assert lower.value_in(1235) + upper.value_in(1235) == 8.0


def test_a_download_has_every_line_in_every_round_that_any_lists():
    lines = [Line("consumed", [1, 3], [0, 4]), Line("limit", [1, 2], [None, 8])]

    assert [list(row.values()) for row in as_rows(lines, {1: 0.0, 2: 2.0, 3: 4.0}.get)] == [
        [1, 0.0, 0, None],
        [2, 2.0, 0, 8],
        [3, 4.0, 4, 8],
    ]


def test_a_mean_weighs_each_value_by_the_time_for_which_it_held():
    def time_of(round):
        return 10 * (round // 2) + round % 2

    busy = Line("cpus", range(1601), [100, 0] * 800 + [0])
    guarantee, no_limit = (Line("quota", range(1601), [value] * 1601) for value in (40, None))

    averaged, *others = means_if_busy([busy, guarantee, no_limit], time_of)

    assert (set(averaged), others) == ({10}, [None, None])
    assert means_if_busy([busy.between(0, 500)], time_of) == [None]
