from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allocator.benchmarks.cases import STUDIES, copy_on_write, port_ranges
from allocator.benchmarks.cases.copied_bundles import CopiedResource, Copying, Sharing
from allocator.benchmarks.cases.resource_arithmetic import IdList, IdMap, StringList, reservations
from allocator.benchmarks.cases.running import check_agreement
from allocator.benchmarks.cases.study import DisagreementError, Variant
from allocator.profiling import CallCounter
from allocator.profiling.names import code_name
from allocator.resources import Ranges

EXPERIMENTS = [experiment for study in STUDIES.values() for experiment in study.experiments]


@pytest.mark.parametrize("experiment", EXPERIMENTS, ids=lambda experiment: experiment.title)
def test_every_variant_gives_the_same_result(experiment):
    slow = experiment.variant("slow")

    check_agreement(experiment, experiment.sizes[0])

    assert slow.read(slow.prepare(experiment.sizes[0])())


def test_a_variant_with_another_result_is_caught():
    experiment = port_ranges.STUDY.experiments[0]
    wrong = Variant("Skips a task", "fast", lambda n: experiment.variant("fast").prepare(n - 1))

    with pytest.raises(DisagreementError, match="Skips a task"):
        check_agreement(replace(experiment, variants=(*experiment.variants, wrong)), 3)


@pytest.mark.parametrize("study", STUDIES.values(), ids=STUDIES)
def test_only_the_slow_variant_calls_the_named_cause(study):
    def calls_cause(part):
        work = study.experiments[0].variant(part).prepare(study.experiments[0].sizes[0])
        with CallCounter() as counter:
            work()
        return code_name(study.cause.__code__) in counter.graph().functions

    assert calls_cause("slow")
    assert not calls_cause("fast")


SPANS = st.lists(st.tuples(st.integers(0, 60), st.integers(0, 5))).map(
    lambda spans: Ranges.of((begin, begin + length) for begin, length in spans)
)


@given(SPANS, SPANS)
def test_both_unions_join_ranges_that_touch_or_overlap(total, added):
    for union in (port_ranges.add_range_by_range, port_ranges.merge_sorted):
        assert union(list(total.spans()), list(added.spans())) == list((total | added).spans())


@pytest.mark.parametrize("bundle", [StringList, IdList, IdMap])
def test_arithmetic_adds_new_resources_and_drops_empty_ones(bundle):
    total = bundle(reservations(2, 5))

    left = (total + bundle(reservations(3, 1))) - bundle(reservations(1, 6))

    assert [(r.name, r.amount) for r in left.resources] == [("gpus", 6), ("mem", 1)]
    assert [r.amount for r in total.resources] == [5, 5]


@pytest.mark.parametrize(("bundle", "is_shared"), [(Sharing, True), (Copying, False)])
def test_a_filter_shares_or_copies_and_a_sum_changes_neither_side(bundle, is_shared):
    cpus = CopiedResource("cpus", None, [["team", "ml"]], 8)
    total = bundle({0: cpus})

    assert (total.filter(copy_on_write.is_usable).parts[0] is cpus) == is_shared
    assert (total.combine(total, 1).parts[0].amount, cpus.amount) == (16, 8)


def test_removing_a_loaded_agent_returns_what_its_roles_held():
    rows = STUDIES["role-tree-tracking"].exhibit().rows

    assert rows[0] == ("eng", "cpus:14;mem:26624", "cpus:4;mem:8192")
    assert rows[2] == ("eng/web", "cpus:2;mem:2048", "nothing")
