"""Installs Offerscope into a clean environment outside the checkout, and does the main job there.

python -m tests.installed dist/offerscope-0.2.0-py3-none-any.whl
python -m tests.installed git+file://$PWD
"""

import os
import re
import subprocess
import sys
import tempfile
import venv
from contextlib import chdir
from pathlib import Path

from tests.servers import Server

CHECKOUT = Path(__file__).resolve().parents[1]


def install(source, folder):
    venv.create(folder, with_pip=True)
    quietly = ["--quiet", "--disable-pip-version-check", "--no-compile"]
    pinned = ["--constraint", CHECKOUT / "constraints.txt"]
    subprocess.run([folder / "bin/pip", "install", *quietly, *pinned, source], check=True)


def do_the_main_job(server):
    example = server.get("examples/")[0]["name"]
    run = server.post(f"examples/{example}/run/", {"profile": True})
    assert server.wait(run["id"])["status"] == "done"
    assert server.request(f"runs/{run['id']}/stacks.folded")[0] == 200
    static = CHECKOUT / "static"
    prefix = server.static_prefix()
    assets = {f"{prefix}{file.relative_to(static)}" for file in static.rglob("*.*")}
    for page in ["/", run["url"], f"/scenarios/{run['scenario']}/", "/benchmarks/", "docs/"]:
        status, html = server.request(page)
        assert status == 200, page
        assets.update(re.findall(r'"(/static/[^"]+\.\w+)"', html.decode()))
    for asset in [*assets, f"{prefix}plotly/plotly.min.js"]:
        assert server.request(asset)[0] == 200, asset


def main(source):
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        install(source, home / "venv")
        for name in ("PYTHONPATH", "OFFERSCOPE_DATA", "XDG_DATA_HOME"):
            os.environ.pop(name, None)
        server = Server(home / "unused", HOME=home)
        server.command = [home / "venv/bin/offerscope", "serve", "--port=0"]
        with chdir(home):
            server.start()
        try:
            do_the_main_job(server)
        finally:
            server.stop()
        assert list(home.glob("*/*/offerscope/offerscope.sqlite3")), "not in the user's data folder"
    print(f"{source} installs, runs an example and serves its pages.")


if __name__ == "__main__":
    main(sys.argv[1])
