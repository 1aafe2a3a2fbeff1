"""The columns that a table of tasks or nodes may have, under their usual names and units."""

import re
from typing import NamedTuple

from allocator.errors import InputError, Problem
from allocator.scenario.amounts import MEGABYTES
from allocator.scenario.times import UNITS

NAMES = {
    "cpus": "cpus cpu cores core vcpus vcpu ncpus num_cpus num_cpu cpu_num cpu_cores processors "
    "procs",
    "mem": "mem memory ram",
    "task_mem": "mem_per_pod mem_per_node mem_per_worker",
    "disk": "disk storage",
    "gpus": "gpus gpu num_gpu num_gpus ngpus gpu_num gpu_capacity_num",
    "gpu_share": "gpu_milli",
    "gres": "gres",
    "gpu_model": "gpu_spec gpu_model gpu_type",
    "model": "model",
    "arrival": "arrival arrival_time arrive arrives submit submit_time submitted submitted_at "
    "submission_time creation_time created created_at time timestamp",
    "start": "start start_time started started_at scheduled_time",
    "end": "end end_time ended ended_at finish finish_time finished finished_at deletion_time",
    "duration": "duration runtime run_time elapsed length walltime wall_time",
    "estimate": "estimate time_limit timelimit estimated_runtime estimated_duration",
    "wait": "wait recorded_wait wait_time waiting_time queue_time queue_wait queue_delay",
    "count": "count tasks instances replicas",
    "workers": "gang gang_size workers worker_num num_workers",
    "nodes": "nodes node_num num_nodes nnodes",
    "priority": "priority",
    "role": "role vc organization qos queue group team tenant account partition",
    "qos": "job_type",
    "framework": "framework user owner",
    "node": "sn node node_name nodelist host hostname agent machine",
    "name": "name id task task_id task_name job job_id job_name pod_phase instance_sn",
}
MEANINGS = {name: meaning for meaning, names in NAMES.items() for name in names.split()}
REQUESTED = ("req", "request", "requests", "requested")
FILLERS = (*REQUESTED, "alloc", "allocated")
RESOURCES = ("cpus", "mem", "disk", "gpus")
TIMES = ("arrival", "start", "end", "duration")
LENGTHS_OF_TIME = ("duration", "estimate", "wait")

SIZES = {
    f"{prefix}{end}": size
    for prefix, size in MEGABYTES.items()
    for end in ("", "b", "i", "ib")
    if prefix
}
SIZES |= dict.fromkeys(("b", "bytes"), MEGABYTES[""])
SECONDS = {unit: float(size) for unit, size in UNITS.items()}
SCALES: dict[str, dict[str, float]] = {
    "cpus": {"m": 0.001, "milli": 0.001, "millicores": 0.001, "cores": 1},
    **dict.fromkeys(("mem", "task_mem", "disk"), SIZES),
    **dict.fromkeys(TIMES + LENGTHS_OF_TIME, SECONDS),
}


class TableColumn(NamedTuple):
    heading: str
    position: int
    meaning: str
    scale: float
    """From the heading's unit to ours: cpus, megabytes or seconds."""
    rank: int
    """Among columns of one meaning, the lowest is used. A format's own headings rank below 0."""
    is_request: bool = False
    """Whether it says what a job asked for, which counts only if no column says what it got."""
    has_unit: bool = False


def column_for(heading: str, position: int) -> TableColumn | None:
    """`Memory (GB)`, `requested_memory_gb` and `memoryGB` are all memory, in gigabytes."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading[:100])
    written = re.findall(r"[a-z0-9µ]+", spaced.lower())
    words = [word for word in written if word not in FILLERS]
    if words != written and words[:1] == ["time"] and words[1:2] != ["limit"]:
        words[0] = "estimate"  # A requested time is a limit on the task's length, not its arrival.
    readings = [
        ("_".join(words), ""),
        ("_".join(words[:-1]).removesuffix("_in"), "".join(words[-1:])),
    ]
    for name, unit in readings:
        if (meaning := MEANINGS.get(name)) and (not unit or unit in SCALES.get(meaning, ())):
            scale = SCALES[meaning][unit] if unit else 1
            rank = NAMES[meaning].split().index(name)
            is_request = name.startswith("wall") or any(word in REQUESTED for word in written)
            return TableColumn(
                heading.strip(), position, meaning, scale, rank, is_request, bool(unit)
            )
    return None


def choose_columns(candidates: list[TableColumn], header_line: int) -> dict[str, TableColumn]:
    """The column to use for each meaning."""
    columns: dict[str, TableColumn] = {}
    for column in sorted(candidates, key=lambda column: (column.is_request, column.rank)):
        chosen = columns.setdefault(column.meaning, column)
        if column.heading.lower() == "qos":
            columns.setdefault("qos", column)
        if chosen is column or column.meaning == "name":
            continue
        if column.is_request != chosen.is_request:
            if column.meaning == "duration":  # a walltime beside a run time
                columns.setdefault("estimate", column._replace(meaning="estimate"))
        elif chosen.rank == column.rank or (column.meaning in RESOURCES and chosen.rank >= 0):
            message = (
                f'The columns "{chosen.heading}" and "{column.heading}" mean the same. Keep one.'
            )
            raise InputError(Problem(message, line=header_line))
    return columns
