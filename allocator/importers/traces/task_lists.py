"""Tables of jobs or of nodes: any CSV with named columns, such as the public GPU traces."""

import re
from typing import Any

from allocator.formats import Evidence, InputFile, Purpose, reader, refuse
from allocator.importers.traces.columns import TIMES, TableColumn, choose_columns
from allocator.importers.traces.job_rows import add_jobs, job_in, split_over_nodes
from allocator.importers.traces.misreadings import (
    misreadings_of,
    queue_as_wait,
    unused_columns,
)
from allocator.importers.traces.records import Trace, TraceJob
from allocator.importers.traces.rows import TableRow, TableRows, as_bundle
from allocator.importers.traces.slurm import gpus_in_gres
from allocator.importers.traces.table import TraceTable, find_table, looks_like_table
from allocator.limits import MAX_AGENTS, MAX_TASKS
from allocator.scenario.phrases import plural

OF_JOBS = (*TIMES, "role", "framework", "workers")
ONLY_OF_NODES = ("node", "model", "gres")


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
    table = queue_as_wait(find_table(text))
    columns = choose_columns(table.columns, table.header_line)
    headings = {re.sub(r"\W|_", "", heading.lower()) for heading in table.headings}
    from_alibaba = {"cpumilli", "memorymib"} <= headings
    names_jobs = any(heading.startswith(("job", "task")) for heading in headings)
    names_nodes = "node" in columns or (columns.keys() & {"model", "gpu_model"} and not names_jobs)
    if names_nodes and columns.keys().isdisjoint(OF_JOBS):
        return read_nodes(
            Trace(f"{'Alibaba' if from_alibaba else 'CSV'} node list"), table, columns
        )
    trace = Trace("Alibaba pod list" if from_alibaba else "CSV task list")
    if from_alibaba:
        trace.assume(
            "Every pod is one task, whatever its phase. It arrives when it was created, and runs "
            "for the time from its scheduling (or, without one, its creation) to its deletion."
        )
    return read_jobs(trace, table, {m: c for m, c in columns.items() if m not in ONLY_OF_NODES})


def read_nodes(trace: Trace, table: TraceTable, columns: dict[str, TableColumn]) -> Trace:
    if "nodes" in columns:
        columns.setdefault("count", columns.pop("nodes"))
    rows = TableRows(table, columns, MAX_AGENTS)
    entries = rows.read(node_in)
    # sinfo lists a node once for each of its partitions.
    distinct = {(each["name"] or n, str(each)): each for n, each in enumerate(entries)}
    for number, entry in enumerate(distinct.values(), start=1):
        if entry["resources"]:
            trace.agents.append(entry | {"name": entry["name"] or f"row{number}"})
    trace.notes += [*rows.notes(), *unused_columns(table, columns)]
    if repeated := len(entries) - len(distinct):
        trace.notes.append(f"Left out {plural(repeated, 'row')} that repeat a node.")
    if empty := len(distinct) - len(trace.agents):
        trace.notes.append(f"Left out {plural(empty, 'row')} without any resources.")
    trace.notes += misreadings_of([], [each["resources"] for each in trace.agents], columns)
    return trace


def node_in(row: TableRow) -> dict[str, Any]:
    amounts, (gpus, model) = row.amounts(), gpus_in_gres(row.given("gres"))
    model = row.given("gpu_model") or row.given("model") or model
    return {
        "name": row.text("node"),
        "count": row.count(),
        "resources": as_bundle(amounts | {"gpus": amounts["gpus"] or gpus}),
        "attributes": {"model": model} if model else {},
    }


def read_jobs(trace: Trace, table: TraceTable, columns: dict[str, TableColumn]) -> Trace:
    if "workers" in columns:
        columns.pop("nodes", None)
        trace.assume(f'A row\'s resources are for each of its "{columns["workers"].heading}".')
    rows = TableRows(table, columns, MAX_TASKS)

    def read_job(row: TableRow) -> TraceJob:
        of_task, gang = split_over_nodes(
            row.amounts(), row.optional("nodes", row.whole_number) or 1
        )
        of_task["mem"] = of_task["mem"] or row.amount("task_mem") or 0
        gang = row.optional("workers", row.whole_number) or gang
        job = job_in(row, of_task, gang, row.given("gpu_model"))
        priority = row.optional("priority", row.whole_number)
        return job._replace(priority=priority) if priority else job

    jobs = rows.read(read_job)
    trace.notes += [*rows.notes(), *unused_columns(table, columns)]
    add_jobs(trace, jobs, columns)
    trace.notes += misreadings_of(trace.jobs, [job.resources for job in trace.jobs], columns)
    return trace
