"""How soon the Agents tab, the Jobs tab and a round's steps show a run of 10,000 agents.

python scripts/measure/agents_tab.py [JOBS [FOLDER]]

The run has a million jobs, unless JOBS says otherwise, and takes ten minutes to make. With FOLDER
as the data folder it is made only once. The server and the browser are new, so each first look is
with empty caches. Processor times are given too, since they hold on a busy machine.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import psutil
from playwright.sync_api import Page, Response, sync_playwright

OFFERSCOPE = str(Path(sys.executable).with_name("offerscope"))
PLAY_SECONDS = 8

COUNT_FRAMES = """() => {
  window.frames_painted = 0;
  const changes = { attributeFilter: ["data-round"], subtree: true };
  new MutationObserver(() => window.frames_painted++).observe(document.body, changes);
}"""
FRAMES_SO_FAR = "[performance.now(), window.frames_painted]"
PAINTED = """async ([wanted, unwanted]) => {
  const has = (selector) => document.querySelector(selector);
  while (!wanted.every(has) || unwanted.some(has)) await new Promise((go) => setTimeout(go, 15));
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
}"""
LOADING = [".table[aria-busy=true]"]
WHOLE_JOBS_TAB = (".lanes rect", "table[aria-label=Jobs]")
STEPS = ".steps-body > .stack > .note:last-child"
FIRST_OF_STEPS = f".steps-body .table:not([aria-busy]), {STEPS}"


def scenario(jobs: int) -> str:
    """Twenty teams keep the cluster busy for ten hours, so that some of their GPU jobs wait."""
    each = jobs // 40

    def entry(resources: str, running: int) -> str:
        gap = {"distribution": "exponential", "mean": 36_000 / each}
        lasts = {"distribution": "exponential", "mean": running * 36_000 / (20 * each)}
        return f"{{count: {each}, resources: '{resources}', every: {gap}, duration: {lasts}}}"

    return f"""
name: Ten thousand agents
allocator: {{mode: direct}}
duration: 10h
agents:
  - {{name: cpu, count: 8000, resources: "cpus:32;mem:131072", attributes: {{pool: batch}}}}
  - {{name: gpu, count: 2000, resources: "cpus:64;mem:524288;gpus:8", attributes: {{pool: ml}}}}
role_trees: [{{name: teams, levels: [{{name: team, count: 20}}]}}]
frameworks:
  - name: team
    count: 20
    role_tree: teams
    tasks: [{entry("cpus:12;mem:16384", 15_000)}, {entry("cpus:14;mem:65536;gpus:1", 8_000)}]
"""


def stored_run(page: Page, jobs: int) -> int:
    api = page.request
    if not api.get("/api/v1/runs/").json()["count"]:
        stored = api.post("/api/v1/scenarios/", data={"text": scenario(jobs)}).json()
        api.post("/api/v1/runs/", data={"scenario": stored["id"]})
    while (run := api.get("/api/v1/runs/").json()["results"][0])["status"] != "done":
        assert run["status"] in ("queued", "running"), run["error"]
        time.sleep(1)
    return int(run["id"])


class Stopwatch:
    """Wall time, and the processor time of the server's processes and of the browser's."""

    def __init__(self, server: int) -> None:
        self._server = psutil.Process(server)

    def processor_seconds(self) -> dict[psutil.Process, tuple[str, float]]:
        of_server, found = {self._server, *self._server.children(recursive=True)}, {}
        for each in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if each in of_server or "chrom" in each.name():
                    side = "server" if each in of_server else "browser"
                    found[each] = side, sum(each.cpu_times()[:2])
        return found

    @contextmanager
    def timing(self, label: str) -> Iterator[None]:
        before, started = self.processor_seconds(), time.perf_counter()
        yield
        wall, used = time.perf_counter() - started, {"server": 0.0, "browser": 0.0}
        for each, (side, seconds) in self.processor_seconds().items():
            used[side] += seconds - before.get(each, (side, 0))[1]
        print(f"{label:<44}{wall:8.2f}{used['server']:8.2f}{used['browser']:9.2f}", flush=True)


def wait_for(page: Page, selector: str) -> None:
    """Playwright's own waiting looks only twice a second, which is too coarse."""
    page.evaluate(PAINTED, [[selector], []])


def settle(page: Page, *selectors: str) -> None:
    """Waits until each selector matches, and nothing is still loading."""
    page.evaluate(PAINTED, [selectors, LOADING])


def click(page: Page, selector: str, text: str) -> None:
    """Without Playwright's checks, which would count as the browser's time."""
    page.locator(selector, has_text=text).first.dispatch_event("click")


def open_idle_tab(page: Page, run: int, query: str = "") -> None:
    """The run has no quota, so this tab opens none of what the others need."""
    page.goto(f"/runs/{run}/?tab=quota{query}")
    settle(page, ".tab-panel .answer")


def leave_tab(page: Page) -> None:
    click(page, ".tabs a", "Quota")
    settle(page, "[data-tab=quota] .answer")


def measure_agents(page: Page, run: int, watch: Stopwatch) -> None:
    time.sleep(5)  # until the server and the browser have finished starting
    with watch.timing("The run's page"):
        open_idle_tab(page, run)
    for label in ("Agents, first look", "Agents, again"):
        leave_tab(page)
        with watch.timing(label):
            click(page, ".tabs a", "Agents")
            wait_for(page, "[data-round] canvas")
        settle(page, "table[aria-label=Agents] tbody tr")
    page.goto(f"/runs/{run}/?tab=agents&round=1")
    settle(page, "table[aria-label=Agents] tbody tr")
    page.evaluate(COUNT_FRAMES)
    with watch.timing("Agents, playing"):
        click(page, "button[aria-label=Play]", "")
        started, first = page.evaluate(FRAMES_SO_FAR)
        page.wait_for_timeout(PLAY_SECONDS * 1000)
        ended, last = page.evaluate(FRAMES_SO_FAR)
    print(f"  {last - first} rounds, or {1000 * (last - first) / (ended - started):.1f} a second")


def measure_jobs(page: Page, run: int, watch: Stopwatch) -> None:
    open_idle_tab(page, run)
    for label in ("first look", "again"):
        leave_tab(page)
        with watch.timing(f"Jobs, {label}: charts and table"):
            with watch.timing(f"Jobs, {label}: its answer"):
                click(page, ".tabs a", "Jobs")
                wait_for(page, ".job-timeline")
            settle(page, *WHOLE_JOBS_TAB)

    @contextmanager
    def refreshing(label: str) -> Iterator[None]:
        with watch.timing(f"Jobs, {label}"):
            with page.expect_response(f"**/runs/{run}/jobs/*"):
                yield
            settle(page, *WHOLE_JOBS_TAB)

    for column in ("Job", "Role", "Arrived", "Waited", "At the end"):
        with refreshing(f"sorted by {column}"):
            click(page, "table[aria-label=Jobs] th button", column)
    with refreshing("searched"):
        page.get_by_placeholder("Search jobs").fill("team-3 500")
    with refreshing("the search cleared"):
        page.get_by_placeholder("Search jobs").fill("")
    with refreshing("running now"):
        click(page, ".segmented button", "Running now")
    with refreshing("of one role"):
        page.locator(".form-row select").first.select_option(index=3)
    with refreshing("on one agent"):
        page.get_by_placeholder("Any agent").fill("gpu-1")
        page.keyboard.press("Enter")


def measure_steps(page: Page, run: int, watch: Stopwatch) -> None:
    """Of an early round. A later one takes as long as the run took to reach it."""
    reruns = (f"/api/v1/runs/{run}/rounds/{round}/rerun/" for round in count(2))
    round = next(n for n, path in enumerate(reruns, 2) if not page.request.get(path).ok)
    for label in ("by repeating the run", "once stored"):
        open_idle_tab(page, run, f"&round={round}&step=1")
        with watch.timing(f"Steps of round {round}, {label}"):
            with watch.timing("Steps, what the recording has"):
                click(page, ".tabs a", "Rounds")
                wait_for(page, FIRST_OF_STEPS)
            wait_for(page, STEPS)


def measure(page: Page, run: int, watch: Stopwatch) -> None:
    sizes = [0]

    def note_size(reply: Response) -> None:
        if "/static/" not in reply.url:
            sizes.append(int(reply.headers.get("content-length", 0)))

    page.on("response", note_size)
    print(f"{'Seconds':<44}{'wall':>8}{'server':>8}{'browser':>9}")
    for part in (measure_agents, measure_jobs, measure_steps):
        part(page, run, watch)
    print(f"Largest reply, apart from scripts: {max(sizes) / 1024:,.0f} KB")


def main(jobs: str = "1000000", folder: str = "") -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        command = [OFFERSCOPE, "serve", "--port=0", "--concurrency=1", "--data", folder or scratch]
        unhurried = os.environ | {"OFFERSCOPE_JOB_SECONDS": "20000"}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=unhurried) as server:
            try:
                assert server.stdout
                browser = playwright.chromium.launch(
                    executable_path=shutil.which("chromium"),
                    args=["--disable-gpu"],  # or a machine without one would emulate it
                )
                page = browser.new_page(base_url=server.stdout.readline().split()[-1])
                page.set_default_timeout(600_000)
                measure(page, stored_run(page, int(jobs)), Stopwatch(server.pid))
            finally:
                server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
