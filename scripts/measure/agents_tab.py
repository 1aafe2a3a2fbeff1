"""How soon the Agents tab shows a run of 10,000 agents, how fast it plays, and its largest reply.

python scripts/measure/agents_tab.py [JOBS [FOLDER]]

The run has a million jobs, unless JOBS says otherwise, and takes minutes to make. With FOLDER as
the data folder it is made only once.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

OFFERSCOPE = str(Path(sys.executable).with_name("offerscope"))
PLAY_SECONDS = 8

COUNT_FRAMES = """() => {
  window.frames_painted = 0;
  const changes = { attributeFilter: ["data-round"], subtree: true };
  new MutationObserver(() => window.frames_painted++).observe(document.body, changes);
}"""


def scenario(jobs: int) -> str:
    """Twenty teams keep the cluster about four fifths full for ten hours."""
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
    tasks: [{entry("cpus:12;mem:16384", 15_000)}, {entry("cpus:14;mem:65536;gpus:1", 6_000)}]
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


def measure(page: Page, run: int) -> None:
    sizes = [0]
    page.on("response", lambda reply: sizes.append(int(reply.headers.get("content-length", 0))))
    page.goto(f"/runs/{run}/?tab=roles")
    page.locator("[data-round]").wait_for()
    sizes.clear()
    started = time.perf_counter()
    page.get_by_role("link", name="Agents", exact=True).click()
    page.locator("canvas.agent-grid").wait_for()
    print(f"Shown {time.perf_counter() - started:.2f} s after its tab was clicked")
    page.goto(f"/runs/{run}/?tab=agents&round=1")
    page.locator("[data-round]").wait_for()
    page.evaluate(COUNT_FRAMES)
    page.get_by_role("button", name="Play").click()
    page.wait_for_timeout(PLAY_SECONDS * 1000)
    print(f"Plays {page.evaluate('window.frames_painted') / PLAY_SECONDS:.1f} rounds a second")
    print(f"Largest reply: {max(sizes) / 1024:,.0f} KB")


def main(jobs: str = "1000000", folder: str = "") -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        command = [OFFERSCOPE, "serve", "--port=0", "--concurrency=1", "--data", folder or scratch]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(base_url=server.stdout.readline().split()[-1])
                page.set_default_timeout(120_000)
                measure(page, stored_run(page, int(jobs)))
            finally:
                server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
