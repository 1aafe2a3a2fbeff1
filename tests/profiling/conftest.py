import time
from itertools import count
from types import SimpleNamespace

import pytest

from allocator.simulation import profiler


@pytest.fixture
def twelve_repeats(monkeypatch):
    """Short work is repeated twelve times, however fast or busy the machine is."""
    clock = SimpleNamespace(thread_time=time.thread_time, monotonic=count().__next__)
    monkeypatch.setattr(profiler, "time", clock)
    monkeypatch.setattr(profiler, "REPEAT_SECONDS", 12)
    monkeypatch.setattr(profiler, "ENOUGH_SAMPLES", 10**9)
