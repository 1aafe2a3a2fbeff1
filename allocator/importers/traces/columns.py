"""The columns that a table of tasks or nodes may have, under their usual names and units."""

import re
from typing import NamedTuple

from allocator.scenario.amounts import MEGABYTES
from allocator.scenario.times import UNITS

NAMES = {
    "cpus": "cpus cpu cores core vcpus vcpu ncpus num_cpus num_cpu cpu_cores processors procs",
    "mem": "mem memory ram",
    "disk": "disk storage",
    "gpus": "gpus gpu num_gpu num_gpus ngpus",
    "gpu_share": "gpu_milli",
    "models": "gpu_spec",
    "model": "model gpu_model",
    "arrival": "arrival arrival_time arrive arrives submit submit_time submitted submitted_at "
    "submission_time creation_time created created_at time timestamp",
    "start": "start start_time started started_at scheduled_time",
    "end": "end end_time ended ended_at finish finish_time finished finished_at deletion_time",
    "duration": "duration runtime run_time elapsed length walltime wall_time",
    "count": "count tasks instances replicas",
    "role": "role qos queue group team tenant account partition",
    "framework": "framework user owner",
    "node": "sn node node_name host hostname agent machine",
    "name": "name id task task_id task_name job job_id job_name pod_phase",
}
MEANINGS = {name: meaning for meaning, names in NAMES.items() for name in names.split()}
FILLERS = ("req", "request", "requests", "requested", "alloc", "allocated")
RESOURCES = ("cpus", "mem", "disk", "gpus")
TIMES = ("arrival", "start", "end", "duration")

SIZES = {
    f"{prefix}{end}": size
    for prefix, size in MEGABYTES.items()
    for end in ("", "b", "i", "ib")
    if prefix
}
SIZES |= dict.fromkeys(("b", "bytes"), MEGABYTES[""])
SCALES: dict[str, dict[str, float]] = {
    "cpus": {"m": 0.001, "milli": 0.001, "millicores": 0.001, "cores": 1},
    "mem": SIZES,
    "disk": SIZES,
    **{meaning: {unit: float(size) for unit, size in UNITS.items()} for meaning in TIMES},
}


class Column(NamedTuple):
    heading: str
    position: int
    meaning: str
    scale: float
    """From the heading's unit to ours: cpus, megabytes or seconds."""
    rank: int
    """Among columns of one meaning, the lowest is used."""


def column_for(heading: str, position: int) -> Column | None:
    """`Memory (GB)`, `requested_memory_gb` and `memoryGB` are all memory, in gigabytes."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading[:100])
    written = re.findall(r"[a-z0-9µ]+", spaced.lower())
    words = [word for word in written if word not in FILLERS]
    if words != written and words[:1] == ["time"]:
        return None  # A requested time is a limit on the task's length, not its arrival.
    readings = [
        ("_".join(words), ""),
        ("_".join(words[:-1]).removesuffix("_in"), "".join(words[-1:])),
    ]
    for name, unit in readings:
        if (meaning := MEANINGS.get(name)) and (not unit or unit in SCALES.get(meaning, ())):
            scale = SCALES[meaning][unit] if unit else 1
            rank = NAMES[meaning].split().index(name)
            return Column(heading.strip(), position, meaning, scale, rank)
    return None
