"""Keeps what a version wrote and answered, for every later version to be held to.

    python -m tests.compatibility.record VERSION

uses whichever Offerscope is installed. Once a version is released, its file never changes.
"""

import json
import shutil
import sqlite3
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

import allocator
from tests.commands import offerscope
from tests.compatibility import client
from tests.servers import Server

KEPT = Path(__file__).parents[1] / "server/kept"
SOURCE = Path(allocator.__file__).parents[1]


def write_files(folder):
    examples = [*SOURCE.glob("allocator/examples/*.yaml"), *SOURCE.glob("docs/tutorial/*.json")]
    for file in [*examples, SOURCE / "tests/scenario/every-feature.yaml"]:
        shutil.copy(file, folder)
    for name, text in client.FILES.items():
        (folder / name).write_text(text)


def record(folder, data):
    write_files(folder)
    answers = {
        "options": client.options(),
        "signatures": client.signatures(),
        "library": client.library(folder),
        "commands": client.commands(folder),
    }
    scenarios = sorted(folder.glob("*.yaml"))
    answers["runs"] = {f.name: allocator.run(allocator.load(f)).summary() for f in scenarios}
    with Server(data, "--concurrency=1") as server:
        answers["routes"] = client.routes(server)
        answers["fill"], answers["ids"] = client.fill(server, folder)
        answers["read"] = client.read(server, answers["ids"])
    offerscope("backup", folder / "backup", "--data", data).check_returncode()
    with closing(sqlite3.connect(folder / "backup")) as database:
        database.executescript("UPDATE jobs_job SET worker = '', machine = ''; VACUUM")
    (folder / "answers.json").write_text(json.dumps(answers, indent=1))


def main(version):
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as scratch:
        record(Path(folder), Path(scratch, "data"))
        with tarfile.open(KEPT / f"{version}.answers.tar.xz", "x:xz") as archive:
            for file in sorted(Path(folder).iterdir()):
                archive.add(file, file.name)


if __name__ == "__main__":
    main(sys.argv[1])
