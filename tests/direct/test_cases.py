"""88 scenarios, with job rows on which two programs written separately from the rules agree."""

import csv
import io
import tarfile
from pathlib import Path

import pytest

from allocator.scenario import parse_scenario
from allocator.simulation import simulate

with tarfile.open(Path(__file__).with_name("cases.tar.xz")) as archive:
    FILES = {Path(m.name).name: archive.extractfile(m).read() for m in archive if m.isfile()}
CASES = sorted(name.removesuffix(".json") for name in FILES if name.endswith(".json"))


def number(cell):
    return float(cell) if cell else None


def test_all_the_cases_are_there():
    assert len(CASES) == 88


@pytest.mark.parametrize("engine", ["fast", "literal"])
@pytest.mark.parametrize("case", CASES)
def test_every_job_starts_when_and_where_the_rules_say(case, engine):
    expected = {
        (row["framework"], int(row["job"])): (
            *map(number, (row["start"], row["end"], row["restarts"], row["wait"])),
            row["agents"] if row["start"] else "",
        )
        for row in csv.DictReader(io.StringIO(FILES[f"{case}.csv"].decode()))
    }

    rows = simulate(parse_scenario(FILES[f"{case}.json"]), engine=engine).job_rows()

    columns = ("start", "end", "restarts", "wait", "agents")
    assert {(r["framework"], r["job"]): tuple(map(r.get, columns)) for r in rows} == expected
