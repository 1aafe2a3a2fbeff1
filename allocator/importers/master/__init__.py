"""What a Mesos master's log and metrics say about it. Only figures are kept, never a line."""

from allocator.importers.master.evidence import MasterEvidence
from allocator.importers.master.reading import from_master, read_evidence

__all__ = ["MasterEvidence", "from_master", "read_evidence"]
