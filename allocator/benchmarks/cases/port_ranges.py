"""Summing scattered ports, one range at a time or as sorted lists."""

from collections.abc import Callable
from functools import partial, reduce
from operator import or_

from allocator.benchmarks.cases.study import Experiment, Study, TextTable, Variant, Work
from allocator.resources import Ranges

Span = tuple[int, int]
Union = Callable[[list[Span], list[Span]], list[Span]]


def coalesce(spans: list[Span], added: Span) -> list[Span]:
    """A new list of all the spans and one more, in which any that it touches are joined to it."""
    begin, end = added
    below, above = [], []
    for span in spans:
        if span[1] + 1 < begin:
            below.append(span)
        elif span[0] - 1 > end:
            above.append(span)
        else:
            begin, end = min(begin, span[0]), max(end, span[1])
    return [*below, (begin, end), *above]


def add_range_by_range(total: list[Span], added: list[Span]) -> list[Span]:
    for span in added:
        total = coalesce(total, span)
    return total


def merge_sorted(total: list[Span], added: list[Span]) -> list[Span]:
    merged: list[Span] = []
    # Sorting two sorted runs is one merge.
    for span in sorted(total + added):
        if merged and span[0] <= merged[-1][1] + 1:
            merged[-1] = (merged[-1][0], max(merged[-1][1], span[1]))
        else:
            merged.append(span)
    return merged


def print_ranges(spans: list[Span]) -> str:
    return "[" + ",".join(f"{begin}-{end}" for begin, end in spans) + "]"


def describe_tasks(union: Union, tasks: list[list[Span]]) -> list[str]:
    """Each task's ports, and then all of them together."""
    total: list[Span] = []
    for ports in tasks:
        total = union(total, ports)
    return [print_ranges(ports) for ports in [*tasks, total]]


def describe_with_engine(tasks: list[Ranges]) -> list[str]:
    return [str(ports) for ports in [*tasks, reduce(or_, tasks)]]


def scattered_ports(tasks: int) -> list[list[Span]]:
    return [[(port, port) for port in range(10000 + 2 * t, 24000, 140)] for t in range(tasks)]


def _with(union: Union) -> Callable[[int], Work]:
    return lambda tasks: partial(describe_tasks, union, scattered_ports(tasks))


def _with_engine(tasks: int) -> Work:
    return partial(describe_with_engine, [Ranges.of(ports) for ports in scattered_ports(tasks)])


STUDY = Study(
    slug="port-ranges",
    title="Port ranges",
    summary="Seventy tasks with many ports kept a master busy just describing them.",
    ticket="MESOS-3589",
    problem=(
        "A task's ports are a set of ranges, and ports picked one by one make as many ranges as "
        "there are ports. To answer /state, the master adds such sets up and prints them.",
        "Mesos 0.23 added two sets by taking one range at a time and tidying the whole result "
        "after each. The work grew with the square of the number of ranges, so a small cluster "
        "with a few thousand ports in use could occupy the master with nothing else.",
    ),
    slow="Re-coalesce the whole set for each range that is added.",
    fast="Both sets are sorted already, so merge them in one pass.",
    reported=TextTable(
        "A perf profile of a Mesos 0.23 master, with 70 tasks of 100 ports each",
        ("What", "Share"),
        (
            ("Master's time spent on ranges", "about 90%"),
            ("The most sampled function, a size() on a list", "4.42%"),
            ("Of that, called from range_size()", "37.05%"),
            ("Of that, called from coalesce()", "91.07%"),
        ),
    ),
    source="James Mulcahy, in MESOS-3589",
    experiments=(
        Experiment(
            title="Sum and print the tasks' ports",
            note="Each task has 100 ports, and no two ports are neighbours.",
            axis="tasks",
            sizes=(9, 18, 35, 70),
            variants=(
                Variant("Coalesce for each range", "slow", _with(add_range_by_range)),
                Variant("Merge sorted ranges", "fast", _with(merge_sorted)),
                Variant("Offerscope's engine", "engine", _with_engine),
            ),
            repeatable=True,
        ),
    ),
    headline_size=70,
    cause=coalesce,
)
