"""Reads what Mesos's benchmarks print, as people paste it into reviews and tickets."""

from allocator.benchmarks.logs.comparison import LogComparison, LogRow, side_by_side
from allocator.benchmarks.logs.measurements import Log, Measurement, UnreadDuration
from allocator.benchmarks.logs.reader import NO_TIMINGS, looks_like_log, read_log, read_logs

__all__ = [
    "NO_TIMINGS",
    "Log",
    "LogComparison",
    "LogRow",
    "Measurement",
    "UnreadDuration",
    "looks_like_log",
    "read_log",
    "read_logs",
    "side_by_side",
]
