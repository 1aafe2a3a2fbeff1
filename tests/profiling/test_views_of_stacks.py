import subprocess
import sys
from collections import Counter
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allocator.errors import InputError
from allocator.profiling import (
    Stacks,
    function_costs,
    largest_changes,
    read_profiles,
    to_folded,
    to_speedscope,
    to_svg,
)
from allocator.profiling.callgraph import graph_of
from allocator.profiling.costs import matched_share
from allocator.profiling.flame import Flame, FlameSide, Viewport
from allocator.profiling.layout import lay_out

paths = st.lists(st.sampled_from("abcdefg"), min_size=1, max_size=8).map(tuple)
weighted_paths = st.lists(st.tuples(paths, st.integers(1, 9)), min_size=1, max_size=25)


def folded(*lines):
    return read_profiles("\n".join(lines).encode())[0]


def stacks_of(pairs):
    stacks = Stacks()
    for path, weight in pairs:
        stacks.add(path, weight)
    return stacks


def frames(flame):
    """Each frame's totals, by its path from the root."""
    found, pending = {}, [((), flame.root)]
    while pending:
        path, frame = pending.pop()
        found[path] = frame.totals
        pending += [((*path, child.name), child) for child in flame.children(frame)]
    return found


def prefixes(pairs):
    totals = Counter()
    for path, weight in pairs:
        totals.update({path[:length]: weight for length in range(len(path) + 1)})
    return {path: [total] for path, total in totals.items()}


@given(weighted_paths)
def test_costs_and_matches_equal_a_recount(pairs):
    stacks = stacks_of(pairs)

    for name, own, total in function_costs(stacks):
        assert own == sum(weight for path, weight in pairs if path[-1] == name)
        assert total == sum(weight for path, weight in pairs if name in path)
    matched = sum(weight for path, weight in pairs if {"a", "b"} & set(path))
    assert matched_share(stacks, "ab".__contains__) == matched / stacks.total


@given(weighted_paths)
def test_the_calls_of_a_graph_equal_a_recount(pairs):
    calls = {call for path, _ in pairs for call in pairwise(path)}

    edges = graph_of(stacks_of(pairs)).edges

    assert edges.keys() == calls
    for call, edge in edges.items():
        assert edge.own == sum(weight for path, weight in pairs if path[-2:] == call)
        assert edge.total == sum(weight for path, weight in pairs if call in pairwise(path))


@given(weighted_paths)
def test_every_view_equals_its_stacks_rearranged(pairs):
    sides = [FlameSide(stacks_of(pairs), 1)]
    through = [(path, path.index("a"), weight) for path, weight in pairs if "a" in path]

    assert frames(Flame(sides)) == prefixes(pairs)
    assert frames(Flame(sides, "bottom-up")) == prefixes((p[::-1], w) for p, w in pairs)
    if through:
        callees = prefixes((path[at + 1 :], weight) for path, at, weight in through)
        callers = prefixes((path[:at][::-1], weight) for path, at, weight in through)
        assert frames(Flame(sides, "callees", "a")) == callees
        assert frames(Flame(sides, "callers", "a")) == callers


@given(weighted_paths)
def test_written_profiles_read_back_the_same(pairs):
    stacks = stacks_of(pairs)

    for data in ("".join(to_folded(stacks)).encode(), b"".join(to_speedscope(stacks, "x"))):
        assert dict(read_profiles(data)[0].items()) == dict(stacks.items())


@given(weighted_paths)
def test_any_call_graph_is_laid_out_with_no_box_on_another(pairs):
    graph = graph_of(stacks_of(pairs))

    layout = lay_out(graph)

    assert layout.places.keys() == graph.functions.keys()
    assert all(edge in layout.bends for edge in graph.edges if edge[0] != edge[1])
    places = sorted((row, column) for column, row in layout.places.values())
    for (row, column), (next_row, next_column) in pairwise(places):
        assert row != next_row or next_column - column > 0.999


def test_a_call_graph_is_laid_out_alike_in_every_process():
    program = """
from allocator.profiling import callgraph, layout, read_profiles
[stacks] = read_profiles(b"\\n".join(b"main;f%d;g%d 1" % (n, n % 3) for n in range(9)))
print(sorted(layout.lay_out(callgraph.graph_of(stacks)).places.items()))
"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", program], env={"PYTHONHASHSEED": seed})
        for seed in "12"
    )

    assert first == second


def test_a_total_follows_stacks_added_after_it_was_read():
    stacks = folded("a;b 2")
    assert stacks.total == 2

    stacks.add(["a", "c"], 3)
    assert stacks.total == 5


def test_a_window_gives_only_its_rows_and_stretch_of_a_very_deep_profile():
    chain = [f"f{depth}" for depth in range(5000)]
    stacks = stacks_of([([*chain, "wide"], 3), ([*chain, "narrow"], 1)])

    visible = Flame([FlameSide(stacks, 1)]).frames_in(Viewport(left=0.8, top=5000), limit=100)

    assert [frame.name for frame in visible.frames] == ["f4999", "narrow"]


def test_a_difference_keeps_frames_that_vanished():
    before, after = folded("main;scan 8", "main;emit 2"), folded("main;index 1", "main;emit 2")

    assert frames(Flame([FlameSide(before, 1), FlameSide(after, 1)]))["main", "scan"] == [8, 0]
    assert [(c.name, c.own_change) for c in largest_changes(before, after)[:2]] == [
        ("scan", -8),
        ("index", 1),
    ]


def test_a_longer_recording_of_the_same_work_is_no_change_once_normalised():
    changes = largest_changes(folded("a;b 1", "a;c 3"), folded("a;b 10", "a;c 30"), normalise=True)

    assert {change.own_change for change in changes} == {0}


@pytest.mark.parametrize("events", [("cycles", "instructions"), ("9 cycles:u", "9 cycles:k")])
def test_amounts_of_different_events_are_not_compared(events):
    script = "".join(f"p 1 1.000: {event}:\n\t12f main (/p)\n\n" for event in events)

    with pytest.raises(InputError, match="only their shares"):
        largest_changes(*read_profiles(script.encode()))


def test_recursion_counts_once_on_nodes_and_edges():
    graph = graph_of(folded("main;walk;walk;walk 6", "main 4"))

    assert graph.functions["walk"].total == graph.edges["walk", "walk"].total == 6


def test_pruning_drops_cheap_functions_but_not_the_way_to_a_kept_one():
    graph = graph_of(folded("main;hot 97", "main;cold;colder 2", "main;other 1"))

    assert set(graph.pruned(0.05).functions) == {"main", "hot"}
    assert set(graph.pruned(0.05, keep="colder").functions) == {"main", "hot", "cold", "colder"}
    assert set(graph.pruned(0.05, focus="cold").functions) == {"main", "cold", "colder"}


def test_a_caller_of_next_to_none_of_a_function_s_cost_is_not_drawn_above_it():
    graph = graph_of(folded("allocate 78000", "answer 22000", "answer;allocate 1"))

    assert graph.pruned(0.02).edges == {}


def test_names_stay_text_in_a_picture():
    name = '<script>alert("&")</script>\''

    picture = ElementTree.fromstring("".join(to_svg(stacks_of([([name, "\x01"], 1)]), name)))

    assert {element.tag.partition("}")[2] for element in picture.iter()} == {
        *("svg", "g", "title", "rect", "text")
    }
    assert name in [element.text for element in picture.iter()]
