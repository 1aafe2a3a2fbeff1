import pytest

from allocator.baselines import baseline_first
from allocator.benchmarks.logs import read_log, side_by_side

SETUP = "Benchmark setup: {} agents, 10 roles, 10 frameworks, with {} sorter"
DRF, RANDOM = SETUP.format(300, "drf"), SETUP.format(300, "random")


def compared(before, after):
    """Each side is its set-up lines, each with the time of one round."""
    sides = [
        "".join(f"{setup}\nMade 300 allocations in {ms}ms\n" for setup, ms in side)
        for side in (before, after)
    ]
    (comparison,) = side_by_side(read_log("Before:\n{}After:\n{}".format(*sides)).measurements)
    return comparison


def ratios(before, after):
    return [row.ratios[1] for row in compared(before, after).rows if row.is_round and row.ratios[1]]


@pytest.mark.parametrize(
    ("other", "same"),
    [
        (DRF, RANDOM),
        (SETUP.format("3,000", "drf"), DRF),
        ("Using 3000 agents and 10 frameworks", "Using 300 agents and 10 frameworks"),
        ("Using 10 agents and 300 frameworks", "Using 300 agents and 10 frameworks"),
        ("Quota run setup: 30 agents, 10 roles", "Nonquota run setup: 30 agents, 10 roles"),
        ("Added 3000 agents in 1ms", "Added 300 agents in 1ms"),
    ],
)
def test_a_step_is_paired_with_the_same_set_up_or_with_none(other, same):
    assert ratios([(other, 400), (same, 100)], [(same, 110)]) == [pytest.approx(1.1)]
    assert ratios([(other, 400)], [(same, 110)]) == []


def test_a_set_up_that_one_side_leaves_out_is_passed_over_only_if_it_is_the_only_one():
    assert ratios([(DRF, 400)], [("", 100)]) == [0.25]
    assert ratios([(DRF, 400), (RANDOM, 100)], [("", 100)]) == []
    assert ratios([(SETUP.format(3000, "drf"), 400)], [("Added 300 agents in 1ms", 100)]) == []


def test_the_wording_of_a_set_up_may_differ():
    before, after = "Using 1000 slaves and 1 frameworks", "Using 1,000 agents and 1 framework"

    assert ratios([(before, 400)], [(after, 100)]) == [0.25]


def test_the_finding_counts_the_set_ups_that_it_leaves_out():
    assert compared([(DRF, 400), (RANDOM, 100)], [(RANDOM, 100)]).findings == [
        "“After” is within 5% of “Before” in 1 round. "
        "Not compared: 1 set-up that only one of them has."
    ]


@pytest.mark.parametrize(
    "names",
    [
        ["before.folded", "after.folded"],
        ["master.txt", "fix.txt"],
        ["master.txt", "lazy-sort.txt"],
        ["run.txt", "master_after.txt"],
        ["old/new.perf", "fixed/new.perf"],
        ["Master", "Master + this patch"],
        ["w/o the patch", "With the patch"],
        ["perfBefore.txt", "perfAfter.txt"],
    ],
)
def test_names_tell_which_of_two_came_first(names):
    assert baseline_first(names) == baseline_first(names[::-1]) == names


def test_names_that_tell_nothing_keep_their_order():
    assert baseline_first(["folder", "a"]) == ["folder", "a"]
