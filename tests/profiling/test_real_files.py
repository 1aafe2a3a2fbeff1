"""Files as perf 6.1 and Austin wrote them, and the round trip through our own writers."""

import gzip
from pathlib import Path

import pytest

from allocator.errors import InputError
from allocator.formats import purpose_of
from allocator.profiling import Stacks, function_costs, read_profiles, to_folded, to_speedscope

FILES = Path(__file__).parent / "files"
START = "w;_start;__libc_start_main_impl;__libc_start_call_main;"
# What `perf script` gives for the recording that `files/one-recording/` has reports of.
RECORDED = {
    "main": 14,
    "main;spin": 1,
    "main;add": 30,
    "main;add;leaf": 32,
    "main;add;spin": 5,
    "main;rec": 8,
    "main;rec;rec": 7,
    "main;rec;rec;rec": 9,
    "main;rec;rec;rec;rec": 8,
    "main;rec;rec;rec;rec;leaf": 32,
    "main;m::R::operator()": 15,
    "main;m::R::operator();spin": 4,
    "main;m::R::operator();leaf": 68,
}
REPORTS = sorted(path.stem for path in (FILES / "one-recording").iterdir())
TOP_OF_A_REPORT = b"""\
# Samples: 7K of event 'cpu-clock:pppH'
# Event count (approx.): 2000000000
# Overhead  Command  Shared Object  Symbol
    14.85%  table    table          [.] find
    12.00%  table    table          [.] free
"""


def opened(name):
    return read_profiles((FILES / name).read_bytes())[0]


def folded(stacks):
    lines = (line.rsplit(" ", 1) for line in to_folded(stacks))
    return {stack: int(weight) for stack, weight in lines}


def percentages(stacks):
    return {
        name: (round(100 * own / stacks.total, 1), round(100 * total / stacks.total, 1))
        for name, own, total in function_costs(stacks)
    }


@pytest.mark.parametrize("form", [form for form in REPORTS if form != "percent-limit"])
def test_every_form_of_report_gives_the_samples_that_were_recorded(form):
    found = folded(opened(f"one-recording/{form}.txt"))
    start = START.removeprefix("w;") if form == "sorted-by-symbol" else START

    assert {s.removeprefix(start): n for s, n in found.items() if "main" in s} == RECORDED


def test_a_report_cut_at_a_percentage_keeps_the_figures_of_its_rows():
    shares = percentages(opened("one-recording/percent-limit.txt"))

    assert (shares["main"], shares["m::R::operator()"]) == ((6.4, 99.6), (8.1, 37.2))


def test_the_inner_chains_of_a_flat_report_include_the_longer_ones():
    shares = percentages(opened("fp-report-flat.txt"))

    assert [shares[name][1] for name in ("main", "m::R::operator()", "rec")] == [100, 43, 14.2]


def test_the_flat_chains_of_an_old_perf_stand_alone():
    chains = "   60.00%\n     main\n     f\n\n   40.00%\n     main\n     f\n     f\n"
    (stacks,) = read_profiles(f"100.00%  p  p  [.] f\n{chains}".encode())

    assert folded(stacks) == {"p;main;f": 6000, "p;main;f;f": 4000}


def test_inlined_code_is_a_callee_and_invents_no_recursion_or_gap():
    found = folded(opened("dw-report-plain.txt"))

    assert (found[f"{START}main;add;leaf;spin"], sum(found.values())) == (14, 127)
    assert not [stack for stack in found if "leaf;leaf" in stack or "not shown" in stack]


def test_perf_script_invents_no_recursion_where_it_prints_a_frame_twice():
    frames = ["121a leaf+0x20 (/w)"] * 2 + ["1250 rec+0x9 (/w)"] * 2 + ["1060 start+0x8 (inlined)"]
    text = "w 9 490.188196: cpu-clock:u:\n" + "".join(f"\t{frame}\n" for frame in frames)

    assert folded(read_profiles(text.encode())[0]) == {"w;start;rec;rec;leaf": 1}


def test_the_top_of_a_report_keeps_the_shares_that_it_states():
    (stacks,) = read_profiles(TOP_OF_A_REPORT)

    assert function_costs(stacks)[0] == ("find", pytest.approx(0.297), pytest.approx(0.297))
    assert stacks.total == pytest.approx(2)
    assert folded(stacks) == {"table;find": 1485, "table;free": 1200, "[rows not shown]": 7315}


def test_a_frame_may_end_in_a_colon():
    weights = folded(opened("folded-frame-ends-in-colon.folded"))

    assert (len(weights), sum(weights.values())) == (3, 6000)
    assert folded(read_profiles(b"Set>>add: 2\nSet>>add:;at:put: 1")[0])["Set>>add:"] == 2


@pytest.mark.parametrize(
    ("mode", "weights", "unit", "total"),
    [
        ("cpu", ["10050", "19950"], "seconds", 0.03),
        ("full", ["10050,0,64", "19950,1,-64"], "seconds", 0.03),
        ("memory", ["4096", "-1024"], "bytes", 4096),
    ],
)
def test_austins_weights_are_microseconds_or_bytes(mode, weights, unit, total):
    lines = [f"# mode: {mode}", *(f"P1;T1;app.py:main:10 {weight}" for weight in weights)]
    (stacks,) = read_profiles("\n".join(lines).encode())

    assert (stacks.unit, stacks.total, stacks.samples) == (unit, pytest.approx(total), 2)
    assert opened("austin-microseconds.folded").total == pytest.approx(0.03)


PPROF = b"\n\x04\x08\x01\x10\x02\x12\x06\n\x01\x01\x12\x01\x052\x002\x07samples2\x05count"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ((FILES / "chrome-profile.cpuprofile").read_bytes(), r"\.cpuprofile.*speedscope"),
        (gzip.compress(PPROF), "pprof profile.*go tool pprof"),
        (gzip.compress(b"H\xb0\xa4\xd3\xe1\x9f\xc8\xe7\xd5\x17" + PPROF), "pprof profile"),
        (bytes(8) + b"\x03" + bytes(31), "gperftools.*collapsed"),
        (b"heap_v2/524288\n  t*: 1: 2 [0: 0]\n", "jemalloc.*collapsed"),
        (b"FLR\0\0\x02", "Flight Recorder.*jfrconv"),
        (b'{"traceEvents": [{"ph": "X", "name": "f"}]}', "Trace Event.*speedscope"),
        (b'{"meta": {"interval": 1}, "threads": [{"stackTable": {}}]}', "Firefox.*speedscope"),
        (b"version: 1\ncmd: ./w\nevents: Ir\nfn=main\n16 20\n", "Callgrind.*speedscope"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_profile_that_is_not_read_is_named_with_how_to_convert_it(data, message):
    assert purpose_of(data) == "profile"
    with pytest.raises(InputError, match=message):
        read_profiles(data)


def sampled():
    stacks = Stacks("CPU time", "seconds", 0.001 / 7, 136, "sampled", ["Repeated 7 times."])
    stacks.add(["main", "work"], 130)
    stacks.add(["main"], 6)
    return stacks


@pytest.mark.parametrize(
    "make",
    [sampled, lambda: read_profiles(TOP_OF_A_REPORT.replace(b"cpu-clock", b"cycles"))[0]],
    ids=["ours", "a partial report"],
)
def test_a_profile_survives_the_trip_through_speedscope(make):
    stacks = make()
    (back,) = read_profiles(b"".join(to_speedscope(stacks, "name")))

    for fact in ("event", "unit", "samples", "scale", "notes", "modules"):
        assert getattr(back, fact) == getattr(stacks, fact)
    assert dict(back.items()) == pytest.approx(dict(stacks.items()))


def test_stacks_that_were_added_up_are_not_counted_as_samples_and_fold_to_whole_numbers():
    profile = '{"type":"sampled","unit":"seconds","samples":[[0],[0,0]],"weights":[0.13,0.006]}'
    text = f'{{"shared":{{"frames":[{{"name":"f"}}]}},"profiles":[{profile}]}}'
    (stacks,) = read_profiles(text.encode())

    assert (stacks.samples, folded(stacks)) == (None, {"f": 130, "f;f": 6})
