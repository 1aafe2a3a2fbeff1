import csv

import pytest
from click.testing import CliRunner

import allocator
from allocator.examples import EXAMPLES
from allocator.scenario import from_document
from allocator.simulation import Recording, history
from explorer.cli import main

PATHS = {example.slug: example.path for example in EXAMPLES}


def test_a_role_has_a_row_for_each_change_in_the_scenarios_units():
    rows = allocator.series(allocator.load(PATHS["gpu-lending"]), "roles")
    hours = [
        (row["time"] / 3600, row["duration"] / 3600, row["allocated_gpus"], row["allocated_mem"])
        for row in rows
        if row["role"] == "products"
    ]

    assert hours == [
        (0, 6, 0, 0),
        (6, 1, 32, 2**20),
        (7, 9, 0, 0),
        (16, 1, 32, 2**20),
        (17, 7, 0, 0),
    ]
    assert {(row["guarantee_gpus"], row["limit_gpus"]) for row in rows} == {(32, None)}


@pytest.mark.parametrize("of", ["cluster", "roles", "frameworks"])
@pytest.mark.parametrize("slug", ["backfill", "unused-guarantee"])
def test_rows_weighted_by_their_duration_give_the_runs_utilisation(slug, of):
    scenario = allocator.load(PATHS[slug])
    cluster, rows = allocator.series(scenario), allocator.series(scenario, of)
    used = sum(row["allocated_cpus"] * row["duration"] for row in rows)
    capacity = sum(row["total_cpus"] * row["duration"] for row in cluster)
    whole = allocator.run(scenario).cluster

    assert used / capacity == pytest.approx(whole.utilisation["cpus"], abs=1e-6)
    assert sum(row["launched"] for row in cluster) == whole.launched
    assert len({tuple(row) for row in rows}) == 1
    assert ("offered_cpus" in rows[0]) != scenario.is_direct


def test_reading_all_roles_at_once_equals_reading_each(monkeypatch):
    monkeypatch.setattr(history, "BAND", 2)
    monkeypatch.setattr(history, "LEAST_CHANGES", 1)
    tasks = [{"count": 30, "resources": "cpus:1", "duration": 2}]
    frameworks = [
        {"name": f"f{n}", "roles": [f"r{n}"], "joins": 9 * n, "tasks": tasks} for n in range(5)
    ]
    document = {"agents": [{"name": "a", "resources": "cpus:3"}], "frameworks": frameworks}
    run = Recording.of(allocator.run(from_document(document), record=True).chunks)

    assert dict(run.every_role_series()) == {path: run.role_series(path) for path in run.roles}
    assert [*run.every_framework_series()] == [
        run.framework_series(f"f{n}", f"r{n}") for n in range(5)
    ]


def test_an_unknown_subject_is_refused_with_the_choices():
    with pytest.raises(allocator.InputError, match="cluster, roles, frameworks"):
        allocator.series(allocator.load(PATHS["backfill"]), "agents")


def test_the_command_writes_the_librarys_rows(tmp_path):
    files = {of: tmp_path / f"{of}.csv" for of in ("cluster", "roles", "frameworks")}
    options = [f"--{of.removesuffix('s')}-series={path}" for of, path in files.items()]

    done = CliRunner().invoke(main, ["run", str(PATHS["drf-basics"]), *options])

    assert done.exit_code == 0, done.output
    for of, path in files.items():
        rows = allocator.series(allocator.load(PATHS["drf-basics"]), of)
        texts = [{key: "" if v is None else str(v) for key, v in row.items()} for row in rows]
        assert list(csv.DictReader(path.read_text().splitlines())) == texts
