import difflib
import json
import textwrap

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from allocator.benchmarks.logs import looks_like_log, read_log, read_logs, side_by_side
from allocator.errors import InputError
from allocator.limits import MAX_LOG_CHARACTERS, MAX_LOG_TIMINGS
from explorer.cli import main

REVIEW = """\
Sorting is now lazy, which saves about 40ms a round.

Before:
[ RUN      ] Count/HierarchicalAllocator_BENCHMARK_Test.DeclineOffers/3
Using 500 agents and 20 frameworks
Added 20 frameworks in 900us
Added 500 agents in 1.5secs; performed 500 allocations
round 0 allocate() took 200ms to make 500 offers after filtering 500 offers
round 1 allocate() took 100ms to make 0 offers after filtering 1000 offers
[       OK ] Count/HierarchicalAllocator_BENCHMARK_Test.DeclineOffers/3 (1900 ms)
[----------] 1 test from Count/HierarchicalAllocator_BENCHMARK_Test (1901 ms total)

After:
[ RUN      ] Count/HierarchicalAllocator_BENCHMARK_Test.DeclineOffers/3
Using 500 agents and 20 frameworks
Added 20 frameworks in 450000ns
Added 500 agents in 0.02mins; performed 500 allocations
round 0 allocate() took 50ms to make 500 offers after filtering 500 offers
round 1 allocate() took 0.3 secs to make 0 offers after filtering 1000 offers
"""
FIGURES = [
    ("Before", "Added 20 frameworks", 0.0009, None),
    ("Before", "Added 500 agents", 1.5, None),
    ("Before", "round 0", 0.2, 500),
    ("Before", "round 1", 0.1, 0),
    ("Before", "whole test", 1.9, None),
    ("After", "Added 20 frameworks", 0.00045, None),
    ("After", "Added 500 agents", 1.2, None),
    ("After", "round 0", 0.05, 500),
    ("After", "round 1", 0.3, 0),
]


def figures(text):
    return [(m.series, m.label, m.seconds, m.offers) for m in read_log(text).measurements]


def compared(text):
    return side_by_side(read_log(text).measurements)


@pytest.mark.parametrize(
    "mangle",
    [
        str,
        lambda text: " ".join(text.split()),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: textwrap.indent(text, "> > "),
        lambda text: "\n".join(
            textwrap.fill(s, 30, break_long_words=False) for s in text.split("\n")
        ),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace("[ ", "\x1b[0;32m[ ").replace(" ] ", " ] \x1b[m"),
        lambda text: text.replace("Before:", "**Before:**\n```").replace("After:", "```\n## After"),
        lambda text: text.replace("\nAdded", "Added").replace("\nround", "round"),
    ],
    ids="clean joined spaced quoted wrapped nbsp coloured markdown glued".split(),  # noqa: SIM905
)
def test_a_log_gives_the_same_figures_however_it_was_pasted(mangle):
    assert figures(mangle(REVIEW)) == FIGURES


def as_unified_diff(before, after):
    return "\n".join(difflib.unified_diff(before, after, "a.txt", "b.txt", lineterm=""))


@pytest.mark.parametrize(
    "as_diff",
    [
        as_unified_diff,
        lambda *sides: textwrap.indent(as_unified_diff(*sides), "> "),
        lambda *sides: "\n".join(line for line in difflib.ndiff(*sides) if line[0] != "?"),
        lambda old, new: "\n".join(
            ["1,8c1,6", *(f"< {line}" for line in old), "---", *(f"> {line}" for line in new)]
        ),
    ],
    ids=["unified", "quoted", "interleaved", "plain"],
)
def test_a_diff_is_read_as_before_and_after(as_diff):
    before, after = REVIEW.partition("Before:\n")[2].split("\nAfter:\n")
    diff = as_diff(before.splitlines(), after.splitlines())

    assert figures(diff) == FIGURES
    assert compared(diff)[0].findings == compared(REVIEW)[0].findings
    assert read_log(diff).unread == []


def test_a_line_that_a_diff_leaves_alone_is_on_both_sides():
    log = read_log("Saves 3ms.\n Adding took 2ms\n-Sorting took 4ms\n+Sorting took 1ms")

    assert [(m.series, m.label, m.line) for m in log.measurements] == [
        ("Before", "Adding", 2),
        ("Before", "Sorting", 3),
        ("After", "Adding", 2),
        ("After", "Sorting", 4),
    ]
    assert [unread.written for unread in log.unread] == ["3ms"]


@pytest.mark.parametrize(
    ("text", "series"),
    [
        ("+ make\nOld:\n- Added 5 agents in 4ms\n- Added 6 agents in 1ms", ["Old", "Old"]),
        (
            "Old:\n- Added 5 agents in 4ms\n  + Made 5 offers in 2ms\n"
            "New:\n- Added 5 agents in 3ms\n  + Made 5 offers in 1ms",
            ["Old", "Old", "New", "New"],
        ),
    ],
)
def test_a_list_with_bullets_is_not_a_diff(text, series):
    assert [m.series for m in read_log(text).measurements] == series


def test_steps_pair_up_across_the_renaming_of_slaves():
    (comparison,) = compared("Mesos 0.28:\nAdded 9 slaves in 4ms\nHEAD:\nAdded 9 agents in 1ms")

    assert [row.seconds for row in comparison.rows] == [[0.004, 0.001]]


def test_a_series_may_be_named_after_its_line():
    text = "Added 9 agents in 4ms (before)\nAdded 9 agents in 1ms (after)"

    assert [(m[0], m[2]) for m in figures(text)] == [("before", 0.004), ("after", 0.001)]


def test_what_a_benchmark_announces_is_not_a_heading():
    text = "Starting reregistration for all agents\nReregistered 9 agents in 4ms"

    assert figures(text) == [("Log", "Reregistered 9 agents", 0.004, None)]


def test_a_time_in_prose_is_listed_but_not_measured():
    assert [(u.line, u.written) for u in read_log(REVIEW).unread] == [(1, "40ms")]


def test_each_round_has_its_own_ratio_and_a_crossover_is_named():
    (comparison,) = compared(REVIEW)

    ratios = {row.label: row.ratios[1] for row in comparison.rows}
    assert ratios["round 0"] == pytest.approx(0.25)
    assert ratios["round 1"] == pytest.approx(3)
    assert ratios["whole test"] is None
    assert comparison.findings[0].startswith("The series cross")


@pytest.mark.parametrize(
    ("line", "label", "seconds", "offers"),
    [
        ("round 3 allocate took 2hrs to make 200 offers", "round 3", 7200, 200),
        ("ROUND 3 ALLOCATE() TOOK 2MS TO MAKE 1,000 OFFERS", "round 3", 0.002, 1000),
        ("Made 35 allocations in 23,37 secs", "Made 35 allocations", 23.37, 35),
        ("Added 9 slaves in 1,234.5ms", "Added 9 slaves", 1.2345, None),
        ("Updated 9 agents in 1e+03µs performing 9 allocations", "Updated 9 agents", 0.001, None),
        ("Added allocations for 9 agents in 1days", "Added allocations for 9 agents", 86400, None),
        ("No-op sort of 50 clients took 29us", "No-op sort of 50 clients", 29e-6, None),
        ("v0 '/state' response took 8secs", "v0 '/state' response", 8, None),
        ("Recovered 100 agents (8.2MB) in 3ms", "Recovered 100 agents (8.2MB)", 0.003, None),
        ("Took 2secs to copy 50 messages", "copy 50 messages", 2, None),
        ("Reconciling took ~2ms using a driver (-3%)", "Reconciling using a driver", 0.002, None),
        ("round 1 allocate() took 1min 3secs to make 2 offers", "round 1", 63, 2),
        ("Added 9 agents in 1h2m3.5s", "Added 9 agents", 3723.5, None),
        ("Elapsed: 3.5secs", "Elapsed", 3.5, None),
        (
            "/metrics/snapshot took 5ms for 10 agents and 2 frameworks",
            "/metrics/snapshot for 10 agents and 2 frameworks",
            0.005,
            None,
        ),
        (
            "Took 7ms to perform 1000 'a += b' operations on ports:[1-6, 11-16...91-96] and\n"
            "ports:[3-8, 13-18..., 93-98] with 10 sub-ranges",
            "1000 'a += b' operations",
            0.007,
            None,
        ),
        (
            "Launched 40 tasks out of 90 total tasks in 2 rounds. Current allocation round\n"
            "generated 80 offers and took 9ms",
            "round 2",
            0.009,
            80,
        ),
    ],
)
def test_each_of_mesos_benchmarks_is_read(line, label, seconds, offers):
    assert figures(f"Master:\n{line}\nPatched:\n{line}") == [
        ("Master", label, seconds, offers),
        ("Patched", label, seconds, offers),
    ]


def test_percentiles_become_one_measurement_each():
    log = "Results [min, p25, p50, p75, p90, max]:\n  '/health' -> [1ms, 2ms, 3ms, 4ms, 5ms, 6ms]"

    assert figures(log)[2] == ("Log", "'/health' p50", 0.003, None)


def test_a_heading_may_share_its_line_with_a_time():
    assert figures("Before: 4secs\nAfter: Full sort of 5 clients took 2secs") == [
        ("Before", "time", 4, None),
        ("After", "Full sort of 5 clients", 2, None),
    ]


def test_any_short_line_is_a_heading_when_the_steps_begin_again():
    log = "gcc 7\nAdded 5 agents in 2ms\nwarming up\nMade 5 allocations in 1ms\n"

    (comparison,) = compared(log + log.replace("gcc 7", "clang 6"))

    assert comparison.series == ["gcc 7", "clang 6"]


def test_a_wrapped_heading_is_read_whole():
    heading = "Before this change, on a laptop with four cores, built with\noptimisation:"

    assert figures(f"{heading}\nAdded 5 agents in 2ms")[0][0] == heading[:-1].replace("\n", " ")


def test_a_repeated_heading_begins_another_comparison():
    pair = "Master:\nAdded 5 agents in 2ms\nMaster + this patch:\nAdded 5 agents in {}ms\n"

    first, second = compared(pair.format(1) + pair.format(4))

    assert (first.rows[0].ratios, second.rows[0].ratios) == ([1, 0.5], [1, 2])


def test_sections_within_a_series_are_matched_by_name():
    (comparison,) = compared(
        "Before:\nDRF:\nMade 5 allocations in 2ms\nRandom:\nMade 5 allocations in 4ms\n"
        "After:\nRandom:\nMade 6 allocations in 1ms\nDRF:\nMade 5 allocations in 1ms\n"
    )

    assert [(row.setting, row.ratios[1]) for row in comparison.rows] == [
        ("DRF", 0.5),
        ("Random", 0.25),
    ]


def test_different_set_ups_are_never_paired():
    (comparison,) = compared(
        "Before:\nUsing 10 agents and 1 frameworks\nround 0 allocate() took 1ms\n"
        "After:\nUsing 99 agents and 1 frameworks\nround 0 allocate() took 9ms\n"
    )

    assert [row.seconds for row in comparison.rows] == [[0.001, None], [None, 0.009]]


def test_before_is_the_baseline_even_when_it_comes_second():
    (comparison,) = compared("After:\nAdded 5 agents in 1ms\nBefore:\nAdded 5 agents in 4ms")

    assert (comparison.series, comparison.rows[0].ratios) == (["Before", "After"], [1, 0.25])


def test_files_of_one_series_each_are_compared_by_name():
    log = read_logs([("old.txt", b"Added 5 agents in 4ms"), ("new.txt", b"Added 5 agents in 1ms")])

    (comparison,) = side_by_side(log.measurements)

    assert (comparison.series, comparison.rows[0].ratios) == (["old.txt", "new.txt"], [1, 0.25])


def test_a_file_without_timings_is_named_among_several():
    with pytest.raises(InputError, match=r"new\.txt: There are no timings"):
        read_logs([("old.txt", b"Added 5 agents in 4ms"), ("new.txt", b"Segmentation fault")])


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (
            "\n".join(
                difflib.context_diff(["Sorting took 4ms"], ["Sorting took 1ms"], lineterm="")
            ),
            4,
        ),
        ("Using 5 agents\t\tUsing 5 agents\nSorting took 4ms\t|\tSorting took 1ms", 2),
    ],
)
def test_a_diff_whose_sides_would_run_together_is_refused(text, line):
    with pytest.raises(InputError, match=f"line {line}: This is a context or side-by-side diff"):
        read_log(text)


def test_an_ambiguous_number_is_refused_with_its_line():
    with pytest.raises(InputError, match=r'line 3: "1,234" could mean 1234 or 1\.234'):
        read_log("Before:\n\nAdded 5 agents in 1,234ms")


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("x" * (MAX_LOG_CHARACTERS + 1), MAX_LOG_CHARACTERS),
        ("1ms " * (MAX_LOG_TIMINGS + 1), MAX_LOG_TIMINGS),
    ],
    ids=["size", "timings"],
)
def test_a_log_past_a_limit_is_refused_with_that_limit(text, limit):
    with pytest.raises(InputError, match=f"{limit:,}"):
        read_log(text)


def test_a_scenario_is_not_taken_for_a_log():
    assert looks_like_log(REVIEW)
    assert looks_like_log("Made 3 allocations in 2ms")
    assert not looks_like_log("name: webShop/2\ndescription: Added 5 agents in 2 hours\nagents: []")
    assert not looks_like_log("interval: 1s\nagents: []")


@given(
    st.lists(
        st.sampled_from([*REVIEW.split(), "\n", "\n-", "\n+", ":", "1,234ms", "0ns", "İ", "1ſ"])
        | st.text()
    )
)
def test_any_text_gives_a_result_or_a_clear_error(words):
    try:
        log = read_log(" ".join(words))
    except InputError as error:
        assert error.problems[0].line or "empty" in str(error)
    else:
        cells = [s for c in side_by_side(log.measurements) for r in c.rows for s in r.seconds]
        assert sorted(s for s in cells if s is not None) == sorted(
            m.seconds for m in log.measurements
        )


def bench_log(path):
    result = CliRunner().invoke(main, ["bench-log", str(path), "--json"])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)["measurements"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_sample_logs_give_their_known_durations(shared, tmp_path, encoding):
    facts = json.loads((shared / "samples/facts.json").read_text())
    logs = [name for name in facts if name.startswith("bench-logs/")]
    assert logs
    for name in logs:
        text = (shared / "samples" / name).read_text()
        (tmp_path / "log").write_text(text.replace("\n", "\n\n"), encoding, newline="\r\n")

        written = [measurement["written"] for measurement in bench_log(tmp_path / "log")]

        assert written == facts[name]["facts"]["durations_as_written"]


@pytest.mark.parametrize(
    ("report", "count", "series", "last"),
    [
        ("copy-on-write", 114, 2, 1.210188235),
        ("resource-arithmetic", 20, 5, 3.278178),
        ("role-tree-tracking", 16, 2, 14.022591871),
        ("suppressed-frameworks", 16, 2, 64.011),
    ],
)
def test_the_reports_timings_are_read(shared, report, count, series, last):
    measurements = bench_log(shared / f"reports/{report}.txt")

    assert len(measurements) == count
    assert len({measurement["series"] for measurement in measurements}) == series
    assert measurements[-1]["seconds"] == last


def test_the_command_prints_ratios_from_standard_input():
    result = CliRunner().invoke(main, ["bench-log", "-"], input=REVIEW)

    assert "0.25×" in result.stdout
    assert "40ms (line 1)" in result.stdout
