"""Why a framework waits, what would help it, and what a change does to everyone else."""

from allocator.analysis.changes import Change
from allocator.analysis.comparison import Comparison, compare
from allocator.analysis.explanation import Explanation, explain
from allocator.analysis.findings import Finding, find_findings
from allocator.analysis.judge import Cause
from allocator.analysis.questions import with_more_tasks
from allocator.analysis.remedies import Remedy
from allocator.analysis.sweeps.results import Sweep
from allocator.analysis.sweeps.running import sweep
from allocator.analysis.turns import Turn, offer_order

__all__ = [
    "Cause",
    "Change",
    "Comparison",
    "Explanation",
    "Finding",
    "Remedy",
    "Sweep",
    "Turn",
    "compare",
    "explain",
    "find_findings",
    "offer_order",
    "sweep",
    "with_more_tasks",
]
