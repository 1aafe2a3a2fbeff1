"""The accounting log that Slurm's `sacct` prints."""

import re
from collections import Counter
from functools import partial

from allocator.errors import InputError
from allocator.formats import Evidence, InputFile, Purpose, reader
from allocator.importers.traces.cells import Cells
from allocator.importers.traces.columns import TableColumn, choose_columns, column_for
from allocator.importers.traces.job_rows import add_jobs, job_in, split_over_nodes
from allocator.importers.traces.misreadings import misreadings_of, unused_columns
from allocator.importers.traces.records import Trace, TraceJob
from allocator.importers.traces.rows import TableRow, TableRows
from allocator.importers.traces.table import find_table
from allocator.limits import MAX_TASKS
from allocator.scenario.phrases import plural

# Of one meaning, the first is preferred. Any other heading means what it does in any table.
HEADINGS = {
    "job": "jobid jobidraw",
    "role": "account",
    "arrival": "submit eligible",
    "duration": "elapsed elapsedraw",
    "estimate": "timelimit timelimitraw",
    "nodes": "nnodes allocnodes reqnodes",
    "cpus": "alloccpus ncpus",
    "requested cpus": "reqcpus",
    "mem": "reqmem",
    "tres": "alloctres",
    "requested tres": "reqtres",
    "gres": "allocgres",
    "requested gres": "reqgres",
    "state": "state",
}
ONLY_SLURM_HAS = {"alloccpus", "reqcpus", "reqmem", "alloctres", "reqtres", "allocgres", "reqgres"}
NOT_FROM_SLURM = ("node", "model", "priority", "workers", "task_mem", "qos")
GPU_GRES = re.compile(r"(?:^|,)(?:gres[:/])?gpu(?::([^:,(]+))?[:=](\d{1,9})\b")
THOUSANDS = re.compile(r"([0-9]{1,4}(?:\.[0-9]{1,3})?)K")


def slurm_column(heading: str, position: int) -> TableColumn | None:
    name = "".join(heading.lower().split())
    for meaning, names in HEADINGS.items():
        if name in names.split():
            scale = 60 if name == "timelimitraw" else 1
            return TableColumn(
                heading.strip(), position, meaning, scale, names.split().index(name) - 9
            )
    column = column_for(heading, position)
    return column if column and column.meaning not in NOT_FROM_SLURM else None


def is_sacct(file: InputFile) -> bool:
    names = {
        "".join(each.lower().split()) for each in find_table(file.start, slurm_column).headings
    }
    return bool(names & ONLY_SLURM_HAS) or {"jobid", "ncpus"} <= names


@reader("Slurm's accounting log", Purpose.SCENARIO, Evidence.LAYOUT, is_sacct)
def read_sacct(text: str) -> Trace:
    table = find_table(text, slurm_column)
    columns = choose_columns(table.columns, table.header_line)
    rows = TableRows(table, columns, MAX_TASKS)
    seen: Counter[str] = Counter()

    def read_job(row: TableRow) -> TraceJob | None:
        kind = kind_of(row)
        seen[kind] += 1
        if kind in ("step", "never ran"):
            return None
        seen["cut short"] += row.text("role").endswith("+") or row.text("framework").endswith("+")
        return job_in(row, *resources_in(row, rows.cells))

    jobs = list(filter(None, rows.read(read_job)))
    if not jobs:
        raise InputError("This log has no job that ran: only steps, or jobs that never started.")
    trace = Trace("Slurm sacct log", is_batch_log=True)
    trace.notes += [*rows.notes(), *unused_columns(table, columns)]
    add_jobs(trace, jobs, columns)
    trace.notes += misreadings_of(trace.jobs, [], columns)
    say_what_was_seen(trace, seen)
    return trace


def kind_of(row: TableRow) -> str:
    if "." in row.text("job"):
        return "step"
    state = row.text("state").upper()
    if row.has("start"):
        started = bool(row.given("start"))
    else:
        started = not (state.startswith("CANCEL") and row.time("duration") == 0)
    if not started or state.startswith("PEND"):
        return "never ran"
    return "running" if state.startswith(("RUN", "SUSPEND")) else "ended"


def resources_in(row: TableRow, cells: Cells) -> tuple[dict[str, float], int, str]:
    """One task's resources, the number of tasks, and the GPU model that the job asked for.

    What was allocated wins over what was requested. All are totals for the job, but for ReqMem
    with a `c` (for each cpu) or an `n` (for each node), and ReqGRES, which is for each node.
    """
    allocated, requested = (
        row.read(name, partial(read_tres, cells)) or {} for name in ("tres", "requested tres")
    )

    def amount(meaning: str, tres: str) -> float:
        return row.read(meaning, partial(read_count, cells)) or allocated.get(tres, 0)

    nodes = max(int(amount("nodes", "node") or requested.get("node", 0)), 1)
    cpus = amount("cpus", "cpu") or amount("requested cpus", "") or requested.get("cpu", 0)
    size, each = row.read("mem", partial(read_memory, cells)) or (0, "")
    mem = allocated.get("mem") or size * {"c": cpus, "n": nodes, "": 1}[each]
    on_each_node, model = gpus_in_gres(row.text("requested gres"))
    asked, typed = gpus_in_gres(row.text("requested tres"))
    given = gpus_in_gres(row.text("tres"))[0] or gpus_in_gres(row.text("gres"))[0]
    total = {
        "cpus": cpus,
        "mem": mem or requested.get("mem", 0),
        "disk": row.amount("disk") or 0,
        "gpus": given or row.amount("gpus") or asked or on_each_node * nodes,
    }
    return *split_over_nodes(total, nodes), typed or model or row.given("gpu_model")


def gpus_in_gres(text: str) -> tuple[float, str]:
    """The GPUs in `gpu:a100:4` or `gres/gpu=4,gres/gpu:a100=4`, and their model if there is one."""
    counts: Counter[str] = Counter()
    for model, count in GPU_GRES.findall(text):
        counts[model] += int(count)
    # The entry without a model is the sum of those with one.
    total = counts.pop("", 0) or counts.total()
    return total, next(iter(counts)) if len(counts) == 1 else ""


def read_tres(cells: Cells, cell: str, column: TableColumn) -> dict[str, float]:
    """The cpus, memory and nodes in `billing=16,cpu=16,mem=64G,node=1`."""
    if cell.endswith("+"):
        raise InputError("is cut short. Run sacct with --parsable2.")
    entries = dict(entry.partition("=")[::2] for entry in cell.split(","))
    amounts = {name: read_count(cells, entries.get(name, ""), column) for name in ("cpu", "node")}
    mem, _ = read_memory(cells, entries.get("mem", ""), column._replace(meaning="mem"))
    return amounts | {"mem": mem}


def read_count(cells: Cells, cell: str, column: TableColumn) -> float:
    """Without --noconvert, sacct writes 2,048 cpus or nodes as 2K."""
    short = THOUSANDS.fullmatch(cell)
    return round(float(short[1]) * 1024) if short else cells.amount(cell, column) or 0


def read_memory(cells: Cells, cell: str, column: TableColumn) -> tuple[float, str]:
    """Megabytes, and the `c` or `n` that follows them, if any. Some versions write none as `0?`."""
    each = cell[-1] if re.search(r"[0-9KMGT][cn]$", cell) else ""
    return cells.amount(cell.removesuffix(each).removesuffix("?"), column) or 0, each


def say_what_was_seen(trace: Trace, seen: Counter[str]) -> None:
    if seen["step"]:
        trace.assume(
            "A row with a dot in its JobID is a step of a job, and takes nothing of its own: "
            f"{plural(seen['step'], 'row')}."
        )
    if seen["running"]:
        trace.assume(
            "A job that had not ended runs for the time that had elapsed, if the log has that: "
            f"{plural(seen['running'], 'job')}."
        )
    if seen["never ran"]:
        trace.notes.append(f"Left out {plural(seen['never ran'], 'job')} that never started.")
    if seen["cut short"]:
        trace.notes.append(
            "sacct cut some names short, so different accounts or users may have become one. "
            "Run it with --parsable2."
        )
