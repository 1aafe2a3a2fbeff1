"""Reads what Mesos's benchmarks print, as people paste it into reviews and tickets."""

from allocator.benchmarks.logs.comparison import Comparison, Row, side_by_side
from allocator.benchmarks.logs.measurements import Log, Measurement, Unread
from allocator.benchmarks.logs.reader import NO_TIMINGS, looks_like_log, read_log, read_logs

__all__ = [
    "NO_TIMINGS",
    "Comparison",
    "Log",
    "Measurement",
    "Row",
    "Unread",
    "looks_like_log",
    "read_log",
    "read_logs",
    "side_by_side",
]
