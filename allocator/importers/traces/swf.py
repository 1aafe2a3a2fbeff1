"""The Standard Workload Format of the Parallel Workloads Archive."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from allocator.errors import InputError, Problem
from allocator.formats import Evidence, InputFile, Purpose, reader
from allocator.importers.traces.records import Owner, ProcessorPool, Trace, TraceJob
from allocator.importers.traces.table import find_table
from allocator.limits import MAX_PROBLEMS, MAX_TASKS
from allocator.scenario.amounts import bundle_from
from allocator.scenario.phrases import plural
from allocator.scenario.times import LONGEST

FIELDS = 18
SEPARATORS = re.compile(r"[\s;]+")
# Some logs add fields of their own after the 18.
JOB_LINE = re.compile(r"^[ \t]*(?:[-\d.]++[ \t;,]++){17}[-\d.]++(?:[ \t;,]|$)", re.MULTILINE)
HEADER_LINE = re.compile(
    r"^\s?;\s*(MaxNodes|MaxProcs|MaxJobs)\s*:\s*(\d{1,9}(?:,\d{3}){0,2})\b", re.M | re.I
)
PARTS = (2, 3, 4)  # the statuses of one stretch of a job that was checkpointed or swapped out
CANCELLED = 5


class SwfRecord(NamedTuple):
    """One line of the log. A negative value is unknown."""

    job: float
    submitted: float
    waited: float
    run_time: float
    time_asked: float
    fallback_time: float
    processors: int
    status: float
    user: int
    group: int
    follows_another: bool


def looks_like_swf(file: InputFile) -> bool:
    """A table of 18 numbers is told from a log by its header, which is not a comment."""
    start = "\n".join(line for line in file.start.split("\n")[:200] if len(line) < 1000)
    uncommented = re.sub(r"(?m)^\s?;.*", "", start)
    is_log = HEADER_LINE.search(start) or JOB_LINE.search(start)
    return bool(is_log) and not find_table(uncommented).has_resources


@reader("a workload log", Purpose.SCENARIO, Evidence.LAYOUT, looks_like_swf)
def read_swf(text: str) -> Trace:
    trace = Trace("Standard Workload Format", is_batch_log=True)
    records = list(read_records(text))
    # A log may list a job both as a whole and stretch by stretch.
    whole = {record.job for record in records if record.status not in PARTS}
    records = [each for each in records if each.status not in PARTS or each.job not in whole]
    usable = [record for record in records if record.processors > 0 and record.submitted >= 0]
    if not usable:
        raise InputError("This Standard Workload Format log has no jobs with processors.")
    if skipped := len(records) - len(usable):
        trace.notes.append(
            f"Left out {plural(skipped, 'job')} that never ran, or had no submit time."
        )
    trace.pool = pool_of(text, max(record.processors for record in usable))
    trace.jobs = list(map(job_of, usable))
    trace.assume(
        "Each user of each group is one framework, in the role groupG/userU.", "frameworks[*].roles"
    )
    trace.assume("A processor is one cpu. Memory is left out, since few logs record it.")
    if followers := sum(record.follows_another for record in usable):
        trace.assume(
            f"Fields 17 and 18 (preceding job and think time) make {plural(followers, 'job')} "
            "depend on another. They are not used: each job arrives at its own submit time."
        )
    if unknown := sum(record.run_time < 0 for record in usable):
        trace.assume(
            f"Where the run time is unknown, for {plural(unknown, 'job')}, it is the CPU time "
            "used, or failing that the time requested."
        )
    return trace


def read_records(text: str) -> Iterator[SwfRecord]:
    problems: list[Problem] = []
    if text.count("\n") > MAX_TASKS:
        raise InputError(f"The log has more than the limit of {MAX_TASKS:,} lines.")
    in_header = True
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        in_header = in_header and not line[:1].isdigit()
        if in_header or not line.strip(";,") or line[0] in ";#":
            continue
        try:
            yield read_record(line)
        except InputError as error:
            problems.append(Problem(str(error), line=number))
            if len(problems) == MAX_PROBLEMS:
                break
    if problems:
        raise InputError(*problems)


def read_record(line: str) -> SwfRecord:
    cells = SEPARATORS.split(line.rstrip(";,"))
    cells = [cell.rstrip(",").replace(",", ".") for cell in cells] if cells[1:] else line.split(",")
    if len(cells) < FIELDS:
        raise InputError(f"A job has {FIELDS} fields, and this has {len(cells)}. Is it cut off?")
    values = []
    for position, cell in enumerate(cells[:13], start=1):
        try:
            values.append(float(cell))
        except ValueError:
            values.append(math.nan)
        if not abs(values[-1]) < (LONGEST if position in (2, 3, 4, 6, 9) else math.inf):
            raise InputError(f'Field {position} must be a number, or -1, not "{cell[:40]}".')
    job, submitted, waited, run_time, given, cpu_time, _, asked, time_asked = values[:9]
    status, user, group = values[10:]
    never_ran = status == CANCELLED and run_time < 0 and given <= 0
    return SwfRecord(
        job,
        submitted,
        waited,
        run_time,
        time_asked,
        fallback_time=cpu_time if cpu_time >= 0 else max(time_asked, 0),
        processors=0 if never_ran else math.ceil(given if given > 0 else asked),
        status=status,
        user=int(user),
        group=int(group),
        follows_another=bool(re.match(r"0*[1-9]", cells[16])),
    )


def pool_of(text: str, widest: int) -> ProcessorPool:
    header = {key.lower(): int(value.replace(",", "")) for key, value in HEADER_LINE.findall(text)}
    processors = header.get("maxprocs") or max(header.get("maxnodes", 0), widest)
    source = "the log's header" if header.keys() - {"maxjobs"} else "the widest job"
    return ProcessorPool(processors, header.get("maxnodes"), source)


def job_of(record: SwfRecord) -> TraceJob:
    group, user = (str(id) if id >= 0 else "-unknown" for id in (record.group, record.user))
    return TraceJob(
        record.submitted,
        record.run_time if record.run_time >= 0 else record.fallback_time,
        bundle_from("cpus:1"),
        Owner(f"group{group}-user{user}", f"group{group}/user{user}"),
        gang=record.processors,
        estimate=record.time_asked if record.time_asked > 0 else None,
        recorded_wait=record.waited if record.waited >= 0 else None,
    )
