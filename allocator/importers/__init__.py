"""Scenarios from what people already have: Mesos dumps and workload traces."""

from allocator.importers.importing import Imported, import_files

# These register themselves. An sacct log is a table too, so its reader must come first.
from allocator.importers.traces import slurm, swf, task_lists  # noqa: F401

__all__ = ["Imported", "import_files"]
