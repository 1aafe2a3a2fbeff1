"""Scenarios from what people already have: Mesos dumps and workload traces."""

from allocator.importers.importing import Imported, import_files
from allocator.importers.traces import swf, task_lists  # noqa: F401 (they register themselves)

__all__ = ["Imported", "import_files"]
