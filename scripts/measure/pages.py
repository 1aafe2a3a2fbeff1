"""Times every page at full size, in Chromium, against a real server.

    .venv/bin/python scripts/measure/pages.py --data DIR

The first use stores a run of 10,000 agents, 3,000 roles, 6,000 frameworks and 1,000 rounds, and
1,000 small runs, which takes some minutes. Later uses of the same folder start from those.
"""

import json
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

import click
from playwright.sync_api import Browser, Page, sync_playwright

from explorer.cli.terminal import print_table

NAME = "Full size"
RUNS_IN_THE_LIST = 1000
LARGEST_TASK = "cpus:2;mem:6144"
LOADS = 3
SLIDER_ROUNDS = [round * 379 % 1000 + 1 for round in range(1, 31)]
TIME_A_MOVE = """(round) => new Promise((resolve) => {
  const root = document.querySelector(".tab-panel > .stack");
  const range = document.querySelector(".slider input[type=range]");
  const start = performance.now();
  const check = () => !root.dataset.round || root.dataset.round == round
    ? setTimeout(() => resolve(performance.now() - start)) : requestAnimationFrame(check);
  range.value = round;
  range.dispatchEvent(new Event("input"));
  requestAnimationFrame(check);
})"""


def full_size_scenario() -> dict[str, Any]:
    """100 organisations of 29 unlike teams. A fifth have a quota, and all have a backlog."""
    teams = [f"org-{org}/team-{team}" for org in range(100) for team in range(29)]
    quota = {"guarantees": "cpus:400;mem:800000", "limits": "cpus:1500"}
    roles = {
        f"org-{org}": {"weight": 1 + org % 3, **(quota if org % 5 == 0 else {})}
        for org in range(100)
    }
    homes = [*roles, *teams]
    frameworks = [
        {
            "name": f"framework-{n}",
            "roles": [homes[n % len(homes)]],
            "behavior": {"suppress_when_idle": True},
            "tasks": [
                {
                    "count": 40,
                    "resources": f"cpus:2;mem:{2048 + n * 7 % 4093}",
                    "duration": 300 + n * 13 % 700,
                }
            ],
        }
        for n in range(6000)
    ]
    agents = [{"name": "node", "count": 10_000, "resources": "cpus:16;mem:65536;disk:500000"}]
    return {
        "name": NAME,
        "duration": 1000,
        "allocator": {"min_allocatable": [LARGEST_TASK]},
        "roles": roles,
        "agents": agents,
        "frameworks": frameworks,
    }


@contextmanager
def serving(data: Path, port: int) -> Iterator[str]:
    offerscope = Path(sys.executable).with_name("offerscope")
    command = [str(offerscope), "serve", "--port", str(port), "--data", str(data)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            next(line for line in server.stdout if "http://" in line)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def call(site: str, route: str, body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    with urlopen(
        Request(f"{site}/api/v1/{route}", data, {"Content-Type": "application/json"})
    ) as reply:
        return json.load(reply)


def wait_for_the_queue(site: str) -> None:
    while any(call(site, f"jobs/?status={status}")["count"] for status in ("queued", "running")):
        time.sleep(0.5)


def store(site: str) -> None:
    if not call(site, "runs/?search=Full+size&status=done")["count"]:
        scenario = call(site, "scenarios/", {"text": json.dumps(full_size_scenario())})
        call(site, "runs/", {"scenario": scenario["id"]})
    for seed in range(call(site, "runs/")["count"], RUNS_IN_THE_LIST):
        call(site, "examples/drf-basics/run/", {"seed": seed})
        if seed % 100 == 0:
            wait_for_the_queue(site)
    wait_for_the_queue(site)


def time_load(page: Page, address: str, content: str, charts: int) -> tuple[float, float | None]:
    """Milliseconds from the start of navigation until the content shows, and then its charts."""

    def moment(condition: str) -> float:
        return float(page.wait_for_function(f"() => {condition} && performance.now()").json_value())

    page.goto(address, wait_until="commit")
    shown = moment(f"document.querySelector({json.dumps(content)})")
    drawn = moment(f"document.querySelectorAll('.cartesianlayer .xy').length >= {charts}")
    return shown, drawn if charts else None


def measure(browser: Browser, site: str, address: str, content: str, charts: int) -> list[Any]:
    page = browser.new_page(base_url=site, viewport={"width": 1440, "height": 1000})
    replies = []
    page.on("response", lambda reply: replies.append(reply) if "/api/" in reply.url else None)
    first = time_load(page, address, content, charts)[0]
    shown, drawn = zip(
        *(time_load(page, address, content, charts) for _ in range(LOADS)), strict=True
    )
    page.reload(wait_until="networkidle")
    moves = [page.evaluate(TIME_A_MOVE, round) for round in SLIDER_ROUNDS] if charts else []
    with_query = {reply.url for reply in replies if reply.request.method == "GET"}
    largest = max(len(page.request.get(url).body()) for url in with_query)
    page.close()
    figures = [first, statistics.median(shown), statistics.median(drawn) if charts else None]
    figures += [statistics.median(moves), max(moves)] if moves else [None, None]
    return [address, *(figure and round(figure) for figure in figures), round(largest / 1024, 1)]


@click.command(help=__doc__)
@click.option("--data", type=click.Path(path_type=Path), required=True, help="A data folder.")
@click.option("--port", default=8599)
def main(data: Path, port: int) -> None:
    with serving(data, port) as site:
        store(site)
    # A new server, so that nothing is left in its memory from storing the run.
    with serving(data, port) as site, sync_playwright() as playwright:
        [run, *_] = call(site, "runs/?search=Full+size&status=done")["results"]
        tab = f"{run['url']}?tab="
        pages = [
            ("/", "tbody tr", 0),
            ("/runs/", "tbody tr", 0),
            (f"{tab}overview", ".findings", 3),
            (f"{tab}roles", ".tree tbody tr", 1),
            (f"{tab}roles&role=org-5/team-7", ".tree tbody tr", 1),
            (f"{tab}quota", "tbody tr", 2),
            (f"{tab}rounds", ".stats", 3),
            (f"{tab}why", ".tab-panel :is(.answer, .job)", 0),
            (f"{tab}profile", ".tab-panel :is(.answer, .job)", 0),
            (f"/scenarios/{run['scenario']}/", "tbody tr", 0),
        ]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        rows = []
        for each in pages:
            rows.append(measure(browser, site, *each))
            wait_for_the_queue(site)
    columns = ["first visit", "content", "charts", "slider", "slowest move"]
    print_table(["page", *(f"{name} ms" for name in columns), "largest reply KB"], rows)


if __name__ == "__main__":
    main()
