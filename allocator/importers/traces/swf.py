"""The Standard Workload Format of the Parallel Workloads Archive."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from allocator.errors import InputError, Problem
from allocator.formats import Evidence, InputFile, Purpose, reader
from allocator.importers.traces.records import Job, Owner, Trace
from allocator.importers.traces.table import find_table
from allocator.limits import MAX_PROBLEMS, MAX_TASKS
from allocator.scenario import Assumption
from allocator.scenario.amounts import bundle_from
from allocator.scenario.phrases import plural
from allocator.scenario.times import LONGEST

FIELDS = 18
SEPARATORS = re.compile(r"[\s;]+")
JOB_LINE = re.compile(r"^[ \t]*(?:[-\d.]++[ \t;,]++){17}[-\d.]++[ \t;,]*+$", re.MULTILINE)
HEADER_LINE = re.compile(
    r"^\s?;\s*(MaxNodes|MaxProcs|MaxJobs)\s*:\s*(\d{1,9}(?:,\d{3}){0,2})\b", re.M | re.I
)
PARTS = (2, 3, 4)  # the statuses of one stretch of a job that was checkpointed or swapped out
CANCELLED = 5
MOST_AGENTS_IF_UNKNOWN = 256


class Record(NamedTuple):
    job: float
    submitted: float
    run_time: float
    """Negative if unknown."""
    fallback_time: float
    processors: int
    status: float
    user: int
    group: int


def looks_like_swf(file: InputFile) -> bool:
    """A table of 18 numbers is told from a log by its header, which is not a comment."""
    start = "\n".join(line for line in file.start.split("\n")[:200] if len(line) < 1000)
    uncommented = re.sub(r"(?m)^\s?;.*", "", start)
    is_log = HEADER_LINE.search(start) or JOB_LINE.search(start)
    return bool(is_log) and not find_table(uncommented).has_resources


@reader("a workload log", Purpose.SCENARIO, Evidence.LAYOUT, looks_like_swf)
def read_swf(text: str) -> Trace:
    trace = Trace("Standard Workload Format")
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
    header = {key.lower(): int(value.replace(",", "")) for key, value in HEADER_LINE.findall(text)}
    width = add_machine(trace, header, max(record.processors for record in usable))
    for record in usable:
        trace.jobs += split(record, width)
    trace.rows = len(usable)
    trace.assume(
        "Each user of each group is one framework, in the role groupG/userU.", "frameworks[*].roles"
    )
    trace.assume("A processor is one cpu. Memory is left out, since few logs record it.")
    if wide := sum(record.processors > width for record in usable):
        trace.assume(
            f"A job wider than an agent becomes several tasks, which need not start together. "
            f"That applies to {plural(wide, 'job')}."
        )
    if unknown := sum(record.run_time < 0 for record in usable):
        trace.assume(
            f"Where the run time is unknown, for {plural(unknown, 'job')}, it is the CPU time "
            "used, or failing that the time requested."
        )
    return trace


def read_records(text: str) -> Iterator[Record]:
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


def read_record(line: str) -> Record:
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
        if not abs(values[-1]) < (LONGEST if position in (2, 4, 6, 9) else math.inf):
            raise InputError(f'Field {position} must be a number, or -1, not "{cell[:40]}".')
    job, submitted, _, run_time, given, cpu_time, _, asked, time_asked = values[:9]
    status, user, group = values[10:]
    fallback = cpu_time if cpu_time >= 0 else max(time_asked, 0)
    never_ran = status == CANCELLED and run_time < 0 and given <= 0
    processors = 0 if never_ran else math.ceil(given if given > 0 else asked)
    return Record(job, submitted, run_time, fallback, processors, status, int(user), int(group))


def add_machine(trace: Trace, header: dict[str, int], widest: int) -> int:
    """Adds the agents that the header describes, and returns the cpus of one."""
    processors = header.get("maxprocs") or max(header.get("maxnodes", 0), widest)
    nodes = min(header.get("maxnodes") or MOST_AGENTS_IF_UNKNOWN, processors)
    width = math.ceil(processors / nodes)
    count, rest = divmod(processors, width)
    trace.agents.append({"name": "node", "count": count, "resources": f"cpus:{width}"})
    if rest:
        trace.agents.append({"name": "last-node", "resources": f"cpus:{rest}"})
    source = "the log's header" if header.keys() - {"maxjobs"} else "the widest job"
    trace.guess_at_agents = Assumption(
        topic="workload",
        text=f"Going by {source}, the machine has {plural(processors, 'processor')}, "
        f"{width} to an agent.",
        fields=["agents[0].count", "agents[0].resources"],
    )
    return width


def split(record: Record, width: int) -> Iterator[Job]:
    group, user = (str(id) if id >= 0 else "-unknown" for id in (record.group, record.user))
    owner = Owner(f"group{group}-user{user}", f"group{group}/user{user}")
    duration = record.run_time if record.run_time >= 0 else record.fallback_time
    whole, rest = divmod(record.processors, width)
    for cpus, tasks in ((width, whole), (rest, 1)):
        if cpus and tasks:
            yield Job(record.submitted, duration, bundle_from(f"cpus:{cpus}"), tasks, owner)
