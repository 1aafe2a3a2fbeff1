import gzip
import json
import marshal
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from allocator.errors import InputError
from allocator.examples import EXAMPLES
from allocator.formats import purpose_of
from allocator.limits import MAX_STACK_DEPTH
from allocator.profiling import read_profiles, to_folded

FOLDED = "main;std::map<int, int>::find 3\nmain;parse 1\nmain;std::map<int, int>::find 2\n"
SCRIPT = """\
# captured on: a Tuesday
mesos master 71/72 [003] 100.000100:    1000 cycles:ppp:
\t  55d0a1 mesos::coalesce(Ranges*, Range const&)+0x1d (/usr/lib/libmesos.so)
\t  55d0f0 [unknown] (/usr/lib/libc.so.6)

mesos master 71/72 [003] 100.000200:    3000 cycles:ppp:
\tffffffff81 schedule+0x2 ([kernel.kallsyms])

dd 9 [000] 100.000300:     500 instructions:
\t  55d0a1 main (/bin/dd (deleted))"""
CALLEES_FIRST = """\
# Samples: 100  of event 'cycles'
# Event count (approx.): 2000
#
# Overhead  Command  Shared Object  Symbol
    80.00%  my app   app            [.] leaf
            |
            ---leaf
               |
               |--60.00%--mid
               |          |
               |          |--45.00%--dear
               |          |          main
               |          |
               |           --15.00%--cheap
               |                     main
               |
                --20.00%--main

    20.00%  my app   app            [.] mid
            |
            ---mid
               dear
               main
"""
FRACTAL = (
    CALLEES_FIRST.replace("--60.00%", "--75.00%")
    .replace("--45.00%", "--75.00%")
    .replace("--15.00%", "--25.00%")
    .replace("--20.00%", "--25.00%")
)
WITH_CHILDREN = """\
# Samples: 100  of event 'cycles'
# Children      Self  Command  Shared Object  Symbol
   100.00%     0.00%  my app   app            [.] main
            |
            ---main
               |--65.00%--dear
               |          mid
               |           --45.00%--leaf
               |--20.00%--leaf
                --15.00%--cheap
                          mid
                          leaf

    80.00%    80.00%  my app   app            [.] leaf
            |
            ---main
               |--45.00%--dear
               |          mid
               |          leaf
               |--20.00%--leaf
                --15.00%--cheap
                          mid
                          leaf

    80.00%    20.00%  my app   app            [.] mid
            |--60.00%--mid
            |          leaf
             --20.00%--main
                       dear
                       mid
"""
TERMINAL = """\
-  80.00%  my app  app  [.] leaf
   - leaf
      - 75.00% mid
         - 75.00% dear
              main
         - 25.00% cheap
              main
        25.00% main
-  20.00%  my app  app  [.] mid
     mid
     dear
     main
That is all I have for now.
"""
REPORTED = {
    "my app;main;dear;mid;leaf": 45,
    "my app;main;cheap;mid;leaf": 15,
    "my app;main;leaf": 20,
    "my app;main;dear;mid": 20,
}
HIERARCHY = """\
# Samples: 55  of event 'cpu-clock'
#       Overhead       Samples  Command / Shared Object / Symbol
   100.00%            55        my app
       80.00%            44        app
          70.00%            38        [.] leaf
          10.00%             6        [.] mid
       20.00%            11        [kernel.kallsyms]
           5.00%             3        [k] schedule
"""


def speedscope(**profile):
    frames = [{"name": "main"}, {"name": "work"}]
    return json.dumps({"shared": {"frames": frames}, "profiles": [profile]}, indent=1)


def events(*triples):
    return [{"type": kind, "frame": frame, "at": at} for kind, frame, at in triples]


SAMPLED = speedscope(type="sampled", unit="milliseconds", samples=[[0, 1], []], weights=[3, 1])
EVENTED = speedscope(
    type="evented", events=events(("O", 0, 0), ("O", 1, 2), ("C", 1, 7), ("C", 0, 8))
)
EVERY_FORMAT = [FOLDED, SCRIPT, CALLEES_FIRST, WITH_CHILDREN, TERMINAL, HIERARCHY, SAMPLED, EVENTED]


def weights(stacks):
    return {";".join(stack): round(weight, 6) for stack, weight in stacks.items()}


def read(text):
    """Without what a partial report leaves out."""
    found = weights(read_profiles(text.encode())[0])
    found.pop("[rows not shown]", None)
    return found


def test_folded_stacks_split_on_the_last_space_and_repeats_add_up():
    assert read(FOLDED) == {"main;std::map<int, int>::find": 5, "main;parse": 1}


def test_folded_comments_and_junk_are_skipped_and_mentioned():
    (stacks,) = read_profiles(b"# total 99\na;b 2\nsome words\na;c\t1.5\n")

    assert weights(stacks) == {"a;b": 2, "a;c": 1.5}
    assert stacks.notes == ["Skipped 2 lines that are not a stack, from line 1."]


def test_a_title_that_ends_in_a_number_is_not_a_stack():
    assert read(f"Profile of March 2024\n{FOLDED}") == read(FOLDED)


def test_a_large_file_is_recognised_wherever_its_start_is_cut():
    for padding in range(3):
        assert purpose_of(("x" * padding + "main;名前の関数 1\n" * 20_000).encode()) == "profile"


def test_a_trailing_separator_is_a_nameless_frame_unless_every_line_has_one():
    assert read("a;b; 3\na;b 1") == {"a;b;[unknown]": 3, "a;b": 1}
    assert read("a;b; 3\na; 1") == {"a;b": 3, "a": 1}


def test_two_weights_on_every_line_are_two_profiles():
    before, after = read_profiles(b"a;b 1 5\na;c 2 0\n")

    assert (before.total, after.total) == (3, 5)


def test_perf_script_keeps_events_apart_and_weights_samples_by_period():
    cycles, instructions = read_profiles(SCRIPT.encode())

    assert weights(cycles) == {
        "mesos master;[libc.so.6];mesos::coalesce(Ranges*, Range const&)": 1000,
        "mesos master;schedule": 3000,
    }
    assert (cycles.event, cycles.samples, cycles.modules["schedule"]) == ("cycles", 2, "kernel")
    assert (weights(instructions), instructions.total) == ({"dd;main": 1}, 500)


@pytest.mark.parametrize(
    ("text", "stack"),
    [
        ("V8 Worker 3 31912 cpu-clock: \n   c6d78 run (/bin/node)", "V8 Worker 3;run"),
        ("cc1 7/7\n\t  4f2a parse(int, char)\n\t  4f00 main", "cc1;main;parse(int, char)"),
        ("   my prog  93   6.710585:  250 cycles:  561b leaf+0x1d (/tmp/my prog)", "my prog;leaf"),
        ("sh 1 [000] 5.123: sched:sched_switch: prev=sh\n\tffff1 idle ([kernel])", "sh;idle"),
        ("\t  12e4 leaf (/p)\n  p.c:7\n\t  12a0 main (/p)\n  p.c:9", "main;leaf"),
        (":-1 -1 [001] 5.123456789: cycles:\n", ":-1"),
    ],
)
def test_perf_script_is_read_whichever_fields_it_has(text, stack):
    assert read(text) == {stack: 1}


@pytest.mark.parametrize(
    ("header", "root", "total"),
    [
        ("{} ", "dd;", 3),
        ("{} cycles: ", "dd;", 3),
        ("{}       1000 cycles: ", "dd;", 3000),
        ("cycles: ", "", 3),
        ("", "", 3),
    ],
)
@pytest.mark.parametrize("chains", [True, False])
def test_perf_script_needs_neither_task_nor_time(header, root, total, chains):
    frame = f"{0x4F2A:16x} leaf (/bin/p)"
    body = f"\n\t{frame}\n\n" if chains else f" {frame}\n"
    text = "".join(header.format(command) + body for command in ["dd", "io worker 2", "dd"])

    (stacks,) = read_profiles(text.encode())

    assert (stacks.samples, stacks.total) == (3, total)
    assert weights(stacks)[f"{root}leaf"] == (2 if root else 3)


@pytest.mark.parametrize(
    ("titles", "row"),
    [
        ("Samples  Overhead  Command  Shared Object  Symbol", "716  80.00%  app  libapp  [.] f"),
        ("Overhead  Command  Shared Object  Symbol", "80.00%  app  /lib/libapp  0x11e8  B [.] f"),
    ],
)
def test_a_report_is_read_whichever_columns_it_has(titles, row):
    (stacks,) = read_profiles(f"# {titles}\n   {row}\n".encode())

    assert (weights(stacks), stacks.modules) == (
        {"app;f": 80, "[rows not shown]": 20},
        {"f": "libapp"},
    )


@pytest.mark.parametrize(
    ("titles", "shares"),
    [
        ("Self  Children", "10.00%  70.00%"),
        ("Children  Latency  Self  Latency", "70.00%  60.00%  10.00%  5.00%"),
        ("sys  usr  Overhead", "3.00%  7.00%  10.00%"),
    ],
)
def test_a_rows_own_share_is_found_by_its_title(titles, shares):
    assert read(f"# {titles}  Symbol\n  {shares}  [.] f\n") == {"f": 10}


@pytest.mark.parametrize("name", ["Children::visit", "Self"])
def test_a_frame_is_not_taken_for_a_line_of_titles(name):
    assert read(CALLEES_FIRST.replace("main", name)) == {
        stack.replace("main", name): share for stack, share in REPORTED.items()
    }


def test_the_levels_of_a_hierarchy_are_stacks():
    (stacks,) = read_profiles(HIERARCHY.encode())

    assert weights(stacks) == {
        "my app;app;leaf": 70,
        "my app;app;mid": 10,
        "my app;[kernel.kallsyms];schedule": 5,
        "my app;[kernel.kallsyms];[rows not shown]": 15,
    }
    assert stacks.modules == {"leaf": "app", "mid": "app", "schedule": "kernel"}


@pytest.mark.parametrize(
    ("levels", "lines", "stack"),
    [
        ("Shared Object / Command", ["libc", "app"], "libc;app"),
        ("Symbol / Command", ["[.] f", "app"], "app;f"),
        ("Command+Shared Object / Symbol", ["app   libc", "[.] f"], "app;libc;f"),
        ("Command / Symbol", ["app", "[.] f\n80.00% main;f"], "app;main;f"),
        ("Command / Symbol", ["app", "[.] f\n     ---main\n        f"], "app;main;f"),
    ],
)
def test_a_hierarchy_is_read_whichever_levels_or_call_trees_it_has(levels, lines, stack):
    report = f"# Overhead  {levels}\n    80.00%     {lines[0]}\n       80.00%     {lines[1]}\n"

    assert read(report) == {stack: 80}


def test_a_report_sorted_by_library_keeps_its_trees():
    tree = "          ---main\n             leaf\n"

    assert read(f"# Children  Self  Shared Object\n  80.00%  80.00%  app\n{tree}") == {
        "main;leaf": 80
    }


@pytest.mark.parametrize("report", [CALLEES_FIRST, FRACTAL, WITH_CHILDREN, TERMINAL])
def test_every_style_of_call_tree_gives_the_same_stacks(report):
    assert read(report) == REPORTED


@pytest.mark.parametrize("report", [CALLEES_FIRST, WITH_CHILDREN, TERMINAL])
def test_a_report_survives_a_mail_that_quoted_it_and_ate_its_spaces(report):
    quoted = "".join(f"> {' '.join(line.split())}\n" for line in report.split("\n"))

    assert read(f"Here is the profile:\n{quoted}Thanks,\nSam") == REPORTED


def test_the_top_of_a_report_with_children_opens_from_its_first_tree():
    assert read(WITH_CHILDREN.partition("\n\n")[0]) == REPORTED


def test_a_reports_percentages_are_of_its_event_count():
    (stacks,) = read_profiles(CALLEES_FIRST.encode())

    assert (stacks.total, stacks.unit, stacks.samples) == (2000, "cycles", 100)


def test_the_events_of_a_report_are_never_added_together():
    group = "# Samples: 9 of events 'anon group { a, b }'\n 70,00%  10,00%  p  p  [.] f\n"
    sections = "".join(
        f"# Samples: 9 of event '{e}'\n {n}%  p  p  [.] f\n" for e, n in ["a7", "b1"]
    )

    def shares(text):
        return [(each.event, weights(each)["p;f"]) for each in read_profiles(text.encode())]

    assert shares(group) == [("a", 70), ("b", 10)]
    assert shares(sections) == [("a", 7), ("b", 1)]


def test_speedscope_samples_and_events_both_become_stacks():
    assert read(SAMPLED) == {"main;work": 3, "[no stack]": 1}
    assert read_profiles(SAMPLED.encode())[0].total == pytest.approx(0.004)
    assert read(EVENTED) == {"main": 3, "main;work": 5}


@pytest.mark.parametrize("text", EVERY_FORMAT, ids=range(len(EVERY_FORMAT)))
def test_a_file_reads_the_same_however_it_was_saved(text):
    saved = [
        text.encode("utf-8-sig"),
        text.replace("\n", "\r\n").encode("utf-16"),
        ("\n" + text.replace("\n", "\n\n")).encode(),
        gzip.compress(text.encode()),
    ]

    for data in saved:
        assert purpose_of(data) == "profile"
        assert weights(read_profiles(data)[0]) == weights(read_profiles(text.encode())[0])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (marshal.dumps({("a.py", 1, "f"): (1, 1, 0.1, 0.1, {})}), "unsafe to load"),
        (b"PERFILE2\0\0\0", "perf script > profile.txt"),
        (b"# Baseline  Delta Abs  Symbol\n  74.58%  -7.33%  [.] f", "output of `perf diff`"),
        (re.sub("(?m)^ +", "", HIERARCHY).encode(), "line 4: This `perf report --hierarchy` has"),
        (re.sub(" +", " ", HIERARCHY).encode(), "has lost its indentation"),
        (b"", "empty"),
        (b"<svg></svg>", "picture"),
        (b"Dear all,\nit took 5\nbye", "No stacks"),
        (b'{"nodes": []}', "not a speedscope file"),
        (b"a;b 2\na;c 1,234", 'line 2: "1,234" is not a weight'),
        (b"a;b 2\na;c -1", 'line 2: "-1" is not a weight'),
        (b"a;b 1e999", "is not a weight"),
        (b"a;" * MAX_STACK_DEPTH + b"b 1", "line 1: a stack may be at most"),
        (SAMPLED[:-20].encode(), "cut off"),
        (speedscope(type="sampled", samples=[[2]]).encode(), "profiles[0]: refers to a frame"),
        (speedscope(type="sampled", samples=[[0]], weights=[1, 2]).encode(), "of weights: 1 and 2"),
        (speedscope(type="evented", events=events(("C", 0, 1))).encode(), "not the open frame"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(data, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_profiles(data)


def test_other_kinds_of_file_are_not_taken_for_profiles():
    others = ["name;cpus;mem\nweb; 1; 512\n", "; a log\n1 0 5 9\n2 4 1 8\n", '{"slaves": []}']

    for text in [*others, *(example.text() for example in EXAMPLES)]:
        assert purpose_of(text.encode()) != "profile"


SPLINTERS = ["", "\n", " ", ";", "%", "|", "--", "-1", "0", "1e400", "9" * 400, "null", "é", "²"]


@settings(max_examples=400)
@given(
    st.sampled_from(EVERY_FORMAT),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 30), st.sampled_from(SPLINTERS))),
)
def test_a_damaged_file_gives_a_profile_or_a_clear_error(text, edits):
    for place, length, splinter in edits[:4]:
        at = int(place * len(text))
        text = text[:at] + splinter + text[at + length :]
    purpose_of(text.encode())
    try:
        profiles = read_profiles(text.encode())
    except InputError as error:
        assert error.problems[0].message
    else:
        assert all(min(each.weights) >= 0 and "".join(to_folded(each)) for each in profiles)
