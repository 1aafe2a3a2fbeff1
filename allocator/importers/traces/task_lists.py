"""Tables of tasks or of nodes: Alibaba's GPU trace, and any CSV with named columns."""

import re
from collections import Counter
from collections.abc import Callable

from allocator.errors import InputError, Problem
from allocator.formats import Evidence, InputFile, Purpose, reader, refuse
from allocator.importers.traces.cells import Cells
from allocator.importers.traces.columns import RESOURCES, TIMES, Column
from allocator.importers.traces.misreadings import unused_columns, warnings_about
from allocator.importers.traces.records import SINCE_1970, Job, Owner, Trace
from allocator.importers.traces.rows import Row
from allocator.importers.traces.table import Table, find_table, looks_like_table
from allocator.limits import MAX_AGENTS, MAX_PROBLEMS, MAX_TASKS
from allocator.resources.role_names import check_role
from allocator.scenario.phrases import names, plural
from allocator.scenario.times import FOREVER

OF_TASKS = (*TIMES, "role", "framework")
TOTALS = ("total", "totals", "sum", "grand total")


def is_table(file: InputFile) -> bool:
    return find_table(file.start).has_resources


refuse(
    Purpose.SCENARIO,
    Evidence.HINT,
    lambda file: looks_like_table(file.start),
    "This table has no column of resources. Its header must name cpus, mem, disk or gpus, "
    "and may name arrival, duration, role, framework and count.",
)


@reader("a table of jobs or nodes", Purpose.SCENARIO, Evidence.LAYOUT, is_table)
def read_table(text: str) -> Trace:
    table = find_table(text)
    columns = choose_columns(table)
    headings = {re.sub(r"\W|_", "", heading.lower()) for heading in table.headings}
    from_alibaba = {"cpumilli", "memorymib"} <= headings
    lists_nodes = bool(columns.keys() & {"node", "model"}) and columns.keys().isdisjoint(OF_TASKS)
    noun = "node" if lists_nodes else "pod" if from_alibaba else "task"
    trace = Trace(f"{'Alibaba' if from_alibaba else 'CSV'} {noun} list")
    limit = MAX_AGENTS if lists_nodes else MAX_TASKS
    if table.text.count("\n") - table.header_line > limit:
        raise InputError(f"This {noun} list has more than the limit of {limit:,} rows.")
    read_rows(table, columns, trace, add_node if lists_nodes else add_task)
    if not trace.rows:
        raise InputError(Problem("The table has a header and no rows.", line=table.header_line))
    trace.notes += unused_columns(table, columns)
    trace.agents = [agent for agent in trace.agents if agent["resources"]]
    trace.jobs = [job for job in trace.jobs if job.resources]
    if empty := trace.rows - len(trace.agents) - len(trace.jobs):
        trace.notes.append(f"Left out {plural(empty, 'row')} without any resources.")
    if not lists_nodes:
        trace.jobs = [job for job in trace.jobs if job.tasks]
        trace.notes += warnings_about(trace.jobs)
        state_assumptions(trace, columns)
    return trace


def choose_columns(table: Table) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    for column in sorted(table.columns, key=lambda column: column.rank):
        chosen = columns.setdefault(column.meaning, column)
        same = chosen.rank == column.rank or column.meaning in RESOURCES
        if chosen is not column and same and column.meaning != "name":
            message = (
                f'The columns "{chosen.heading}" and "{column.heading}" mean the same. Keep one.'
            )
            raise InputError(Problem(message, line=table.header_line))
    return columns


def read_rows(
    table: Table, columns: dict[str, Column], trace: Trace, add: Callable[[Row, Trace], None]
) -> None:
    cells = Cells(table, columns)
    width = max(position for position, heading in enumerate(table.headings, 1) if heading.strip())
    problems: list[Problem] = []
    blanks: Counter[str] = Counter()
    totals: list[str] = []
    for line, values in table.rows():
        try:
            if len(values) < width or any(values[len(table.headings) :]):
                raise InputError(
                    f"This row has {plural(len(values), 'cell')}, and the header {width}."
                )
            if next(filter(None, values)).lower().rstrip(":") in TOTALS:
                totals.append(str(line))
                continue
            row = Row(values, columns, cells)
            add(row, trace)
            blanks.update(name for name in ("cpus", "mem") if row.has(name) and not row.given(name))
            trace.rows += 1
        except InputError as error:
            problems += [problem._replace(line=line) for problem in error.problems]
            if len(problems) >= MAX_PROBLEMS:
                break
    if problems:
        raise InputError(*problems)
    if len(totals) > 1:
        trace.notes.append(f"Lines {names(totals)} are totals, and were left out.")
    elif totals:
        trace.notes.append(f"Line {totals[0]} is a total, and was left out.")
    for name, count in blanks.items():
        trace.notes.append(f"{columns[name].heading} is blank, so 0, in {plural(count, 'row')}.")


def add_node(row: Row, trace: Trace) -> None:
    attributes = {"model": row.given("model")} if row.given("model") else {}
    entry = {
        "name": row.text("node") or f"row{trace.rows + 1}",
        "count": row.count(),
        "resources": row.resources(),
    }
    trace.agents.append(entry | {"attributes": attributes})


def add_task(row: Row, trace: Trace) -> None:
    start, end, duration = row.time("start"), row.time("end"), row.time("duration")
    arrival = row.time("arrival") if row.given("arrival") else start
    if arrival == FOREVER or (arrival is None and (row.has("arrival") or row.has("start"))):
        raise InputError("This task has no arrival time.")
    if duration is None and end is not None:
        duration = time_between((arrival or 0) if start is None else start, end)
    role = check_role(re.sub(r"\s+", "_", row.text("role")) or "*")
    models = "|".join(sorted(set(filter(None, row.given("models").split("|")))))
    framework = row.text("framework") or ("tasks" if role == "*" else role.replace("/", "-"))
    owner = Owner(framework, role, models)
    duration = FOREVER if duration is None else round(duration, 6)
    trace.jobs.append(Job(arrival or 0, duration, row.resources(), row.count(), owner))


def time_between(start: float, end: float) -> float:
    if start < SINCE_1970 and 10 * SINCE_1970 < end < FOREVER:
        raise InputError("This task's end is a date, so it needs a start that is one too.")
    if not end - start >= 0:
        raise InputError("This task ends before it starts.")
    return end - start


def state_assumptions(trace: Trace, columns: dict[str, Column]) -> None:
    if "role" in columns:
        trace.assume(
            f'Roles come from the column "{columns["role"].heading}".', "frameworks[*].roles"
        )
    if trace.kind.startswith("Alibaba"):
        trace.assume(
            "Every pod is one task, whatever its phase. It arrives when it was created, and runs "
            "for the time from its scheduling (or, without one, its creation) to its deletion."
        )
    if columns.keys().isdisjoint(("arrival", "start")):
        trace.assume("No column gives an arrival time, so every task arrives at the start.")
    if endless := sum(job.duration == FOREVER for job in trace.jobs):
        trace.assume(
            f"A task without a duration or an end runs for ever: {plural(endless, 'row')}."
        )
    if any(job.resources.quantities.get("gpus", 0) % 1000 for job in trace.jobs):
        trace.assume(
            "GPUs are shared in fractions, which Mesos does not allow, and the free fractions of "
            "an agent's GPUs add up."
        )
    if any(job.owner.models for job in trace.jobs):
        message = "Tasks that need certain GPU models form a framework with that constraint."
        trace.assume(message, "frameworks[*].constraints")
