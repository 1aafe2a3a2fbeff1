import json
import lzma
import sqlite3
from contextlib import closing
from itertools import product

import pytest

from tests.commands import offerscope
from tests.conftest import SMALL_SCENARIO
from tests.server.keep_data import FOLDER
from tests.servers import Server

KEPT = sorted(FOLDER.glob("*.sqlite3.xz"))


def unpacked(kept, file):
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(lzma.decompress(kept.read_bytes()))
    return file


def all_rows(file):
    """Every row of every table that Offerscope's apps and accounts have."""
    with closing(sqlite3.connect(file)) as database:
        tables = [name for (name,) in database.execute("SELECT tbl_name FROM sqlite_master")]
        ours = {t for t in tables if not t.startswith(("django_", "sqlite_", "auth_permission"))}
        return {
            table: [
                list(map(plain, row))
                for row in database.execute(f"SELECT * FROM {table} ORDER BY 1")
            ]
            for table in ours
        }


def plain(cell):
    """PostgreSQL keeps the keys of a JSON column in an order of its own."""
    return json.loads(cell) if isinstance(cell, str) and cell.startswith('{"') else cell


def opens_everything(server):
    first = {
        kind: server.get(f"jobs/?kind={kind}&ordering=id")["results"][0]["id"]
        for kind in ("runs.run", "analyses.explanation", "analyses.comparison")
    }
    run, explanation, comparison = first.values()
    benchmark = server.get("benchmark-runs/")["results"][0]["id"]

    frameworks = server.get(f"runs/{run}/")["summary"]["frameworks"]
    assert [frameworks[name]["launched"] for name in ("web", "batch")] == [8, 4]
    assert server.request("scenarios/1/download/?revision=1")[1].decode() == SMALL_SCENARIO
    assert server.get(f"runs/{run}/rounds/1/offers/")["count"] == 3
    assert b"prod" in server.request(f"runs/{run}/roles/?round=20")[1]
    assert b"allocator/engine" in server.request(f"runs/{run}/stacks.folded")[1]
    assert b"agent_full" in server.request(f"explanations/{explanation}/")[1]
    assert server.get("sweeps/1/")["counts"]["done"] == 2
    assert server.get("benchmark-logs/1/measurements/")["count"] == 2
    for route in (
        *(f"runs/{run}/{part}/" for part in ("findings", "timings", "outcome")),
        *(f"/runs/{run}/", f"comparisons/{comparison}/changes/", f"benchmark-runs/{benchmark}/"),
        *("profiles/1/graph/", "profiles/1/functions/", "sweeps/1/results/", "/scenarios/1/"),
    ):
        assert server.request(route)[0] == 200, route


def fails_on_nothing_stored(server):
    """Asks every route about every row. One may want a parameter, but none may fail."""
    paths = [path for path, methods in server.get("schema/")["paths"].items() if "get" in methods]
    for kind in ("runs", "comparisons", "sweeps", "scenarios"):
        ids = [row["id"] for row in server.get(f"{kind}/")["results"] if not row.get("background")]
        routes = [p for p in paths if p.startswith(f"/api/v1/{kind}/{{id}}/") and p.count("{") == 1]
        for route, id in product(routes, ids):
            status, body = server.request(route.format(id=id))
            assert status < 500, (route, id, body)


@pytest.mark.parametrize("kept", KEPT, ids=lambda file: file.name)
def test_the_data_of_every_released_version_still_opens(kept, tmp_path, request):
    unpacked(kept, tmp_path / "data/offerscope.sqlite3")
    server = Server(tmp_path / "data", "--no-worker").start()
    request.addfinalizer(server.stop)

    opens_everything(server)
    fails_on_nothing_stored(server)


def test_everything_moves_from_sqlite_to_postgresql_and_back(postgres, tmp_path, request):
    unpacked(KEPT[-1], tmp_path / "data/offerscope.sqlite3")
    there, back = tmp_path / "there.backup", tmp_path / "back.backup"
    team = {"DATABASE_URL": postgres.new_database()}

    offerscope("backup", there, "--data", tmp_path / "data").check_returncode()
    restored = offerscope("restore", there, **team)
    assert restored.stdout.startswith("Restored 1 scenario,"), restored.stderr
    server = Server(tmp_path / "web", "--no-worker", **team).start()
    request.addfinalizer(server.stop)
    offerscope("backup", back, **team).check_returncode()

    assert all_rows(back) == all_rows(tmp_path / "data/offerscope.sqlite3")
    assert back.stat().st_mode & 0o077 == 0
    opens_everything(server)
    assert server.upload(SMALL_SCENARIO) == 2


def test_restoring_replaces_data_only_when_asked_and_only_with_a_whole_backup(tmp_path):
    database = unpacked(KEPT[-1], tmp_path / "data/offerscope.sqlite3")
    whole, cut = unpacked(KEPT[-1], tmp_path / "whole"), tmp_path / "cut"
    cut.write_bytes(whole.read_bytes()[:-20_000])
    with closing(sqlite3.connect(database)) as live, live:
        live.execute("UPDATE scenarios_scenario SET name = 'Renamed since'")

    def restore(*arguments):
        ended = offerscope("restore", *arguments, "--data", database.parent)
        return ended.returncode, ended.stderr, "Renamed since" in str(all_rows(database))

    status, message, kept = restore(whole)
    assert (status, "--replace" in message, kept) == (2, True, True)
    status, message, kept = restore(cut, "--replace")
    assert (status, "not a whole Offerscope backup" in message, kept) == (2, True, True)
    assert restore(whole, "--replace") == (0, "", False)


def test_a_backup_never_replaces_the_database_itself(tmp_path):
    database = unpacked(KEPT[-1], tmp_path / "data/offerscope.sqlite3")

    refused = offerscope("backup", database, "--replace", "--data", database.parent)

    assert (refused.returncode, "the database itself" in refused.stderr) == (2, True)
