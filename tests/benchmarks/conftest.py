import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from allocator.benchmarks.cases import running

# Set before any server starts, so that no test waits for a real benchmark on this machine.
LOCK_FOLDER = TemporaryDirectory(prefix="offerscope-tests-")
os.environ["OFFERSCOPE_BENCHMARK_LOCK"] = str(Path(LOCK_FOLDER.name, "benchmark.lock"))


@pytest.fixture
def brief_studies(monkeypatch):
    monkeypatch.setattr(running, "TIME_BUDGET", 0)
    monkeypatch.setattr(running, "ENOUGH_SAMPLES", 10)
