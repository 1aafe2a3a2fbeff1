"""A log gives the same figures however it was collected, rotated or saved."""

import gzip
import json
import tracemalloc
from datetime import datetime

import pytest

from allocator.errors import InputError
from allocator.formats import Purpose, purpose_of
from allocator.importers import import_files
from allocator.importers.master import glog
from tests.importers.dumps import agent, framework, imported, state
from tests.master.logs import MasterLog, idle_log, read

LOG = idle_log(verbose=True)
CLEAN = read(LOG)
OTHERS = "Mar 23 22:00:00 m1 chronos[12]: [2023-03-23 22:00:00,402] INFO Declining café offers\n"
SAVED_AS = {
    "syslog": lambda line: f"Mar 23 22:00:00 m1 mesos-master[6088]: {line}\n{OTHERS}",
    "journald iso": lambda line: f"2023-03-23T22:00:00+0100 m1 mesos-master[60]: {line}\n",
    "compose": lambda line: f"\x1b[36mmesos_1     |\x1b[0m {line}  \n",
    "journald json": lambda line: json.dumps({"__CURSOR": "s=1", "MESSAGE": line}) + "\n",
    "docker json": lambda line: json.dumps({"log": f"{line}\n", "stream": "stderr"}) + "\n",
    "crlf": lambda line: f"{line}\r\n",
    "glog with years": lambda line: f"I2023{line[1:]}\n",
}


def test_a_log_gives_its_rounds_and_what_each_framework_did():
    (row,) = CLEAN["frameworks"].values()

    assert (CLEAN["rounds"], CLEAN["round_seconds"]["p50"], CLEAN["log"]["busy"]) == (12, 2.5, 0.5)
    assert (CLEAN["log"]["start"], CLEAN["log"]["seconds"]) == ("Mar 23 22:00:00", 55.25)
    assert (row["framework"], row["offers"], row["declines"]) == ("idle (dev) [2]", 24, 24)
    assert (row["refuse_seconds"], row["hold_seconds"], row["suppressed"]) == (5, 0.25, "no")
    assert CLEAN["headline"].startswith("This master is slow: a round takes 2.5 s.")


@pytest.mark.parametrize("how", SAVED_AS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_prefixes_other_programs_and_encodings_change_nothing(how, encoding):
    data = "".join(map(SAVED_AS[how], LOG.lines)).encode(encoding)

    assert purpose_of(data) == purpose_of(gzip.compress(data)) == Purpose.MASTER
    assert read(data) == read(gzip.compress(data)) == CLEAN


def test_the_masters_first_line_may_be_far_down_a_syslog():
    assert imported(OTHERS * 5000 + str(LOG)).report.as_json()["master"]["rounds"] == 12


@pytest.mark.parametrize(
    ("start", "end"),
    [
        (datetime(2022, 12, 31, 23, 59, 30), "Jan 1 00:00:25"),
        (datetime(2023, 2, 28, 23, 59, 30), "Mar 1 00:00:25"),
        (datetime(2024, 2, 28, 23, 59, 30), "Feb 29 00:00:25"),
        (datetime(2024, 2, 29, 23, 59, 30), "Mar 1 00:00:25"),
    ],
)
def test_rotated_files_join_in_any_order_across_new_year_and_leap_days(start, end):
    lines = idle_log(verbose=True, start=start).lines
    first, second, third = ("\n".join(part) for part in (lines[:17], lines[17:42], lines[42:]))
    master = read(third, gzip.compress(first.encode()), second)

    assert master["frameworks"] == CLEAN["frameworks"]
    assert (master["log"]["seconds"], master["log"]["end"], master["warnings"]) == (55.25, end, [])


def test_lines_that_two_files_share_count_once():
    master = read("\n".join(LOG.lines[:40]), "".join(map(SAVED_AS["syslog"], LOG.lines[20:])))

    assert (master["frameworks"], master["rounds"]) == (CLEAN["frameworks"], 12)
    assert master["warnings"] == ["The files overlap by 20 lines, each counted once."]


@pytest.mark.parametrize("joined_backwards", [False, True])
def test_a_missing_file_is_named_and_its_time_left_out(joined_backwards):
    later = idle_log(verbose=True, start=datetime(2023, 3, 23, 23, 0))
    master = read(f"{later}{LOG}") if joined_backwards else read(later, LOG)

    assert (master["log"]["seconds"], master["rounds"]) == (110.5, 24)
    assert "The log jumps from Mar 23" in master["warnings"][0]


def test_a_file_that_was_just_rotated_may_be_empty():
    assert imported(str(LOG), "").report.master.warnings == [
        "file2 holds no line of a Mesos master."
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (OTHERS, "no line on offers or rounds. Use the INFO log of the leading master"),
        ("I0323 22:00:00.1 7 slave.cpp:12] Got assigned task", "no line on offers or rounds"),
        ("\n".join(reversed(LOG.lines)), "newest lines first"),
        (gzip.compress(str(LOG).encode())[:-20], "truncated or damaged"),
    ],
)
def test_a_log_that_cannot_be_used_is_refused_by_name(data, message):
    with pytest.raises(InputError, match=f"file1.*{message}"):
        imported(data)


def test_logs_past_the_limit_are_refused(monkeypatch):
    monkeypatch.setattr(glog, "MAX_MASTER_LOG_BYTES", 5000)
    with pytest.raises(InputError, match="larger than the limit"):
        read(gzip.compress(str(LOG).encode()))


def test_other_files_may_quote_a_line():
    line = LOG.lines[1]
    dump = state([agent()], [framework(webui_url=line)])
    scenario = f"# {line}\nagents: []\nframeworks: []\n"

    assert imported(dump).report.master is imported(scenario).report.master is None
    benchmark = f"{line}\nround 0 allocate() took 3.18secs to make 10000 offers\n"
    assert purpose_of(benchmark.encode()) == Purpose.BENCHMARK_LOG


def test_a_named_log_is_never_held_whole(tmp_path):
    path = tmp_path / "master.log"
    path.write_text(str(LOG) + (OTHERS.strip() * 10 + "\n") * 25_000)
    import_files([("warm", str(LOG).encode())])

    tracemalloc.start()
    import_files([("master.log", path)])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert peak < path.stat().st_size / 4


def test_a_long_log_keeps_few_periods_and_its_exact_longest_round():
    log = MasterLog(verbose=True)
    for n in range(30_001):
        log.round(n * 3, 1 + n / 30_000 + 1e-7)
    master = read(log)

    assert master["round_seconds"]["max"] == 2.0000001
    assert master["round_seconds"]["p50"] == pytest.approx(1.5, rel=1e-3)
    assert 10 < len(master["log"]["periods"]) <= 301
    assert max(period["longest_round"] for period in master["log"]["periods"]) == 2.0000001


def test_a_log_pasted_with_no_break_spaces_reads_the_same():
    assert read(str(LOG).replace(" ", "\N{NO-BREAK SPACE}")) == CLEAN


def test_offers_on_lines_that_were_cut_off_still_count_with_a_warning():
    master = read("\n".join(line[:120] if "Sending" in line else line for line in LOG.lines))
    (row,) = master["frameworks"].values()

    assert (row["offers"], row["hold_seconds"]) == (24, 0.25)
    assert master["warnings"][0].startswith("12 lines on offers or rounds could not be read")
