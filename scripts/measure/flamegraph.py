"""How long a very large profile takes to upload, to show and to zoom, on a running server.

Usage: python scripts/measure/flamegraph.py SERVER_URL
"""

import json
import random
import shutil
import subprocess
import sys
import time
from statistics import median
from typing import Any
from urllib.parse import urljoin

from playwright.sync_api import Response, sync_playwright

from allocator.profiling import Stacks, to_folded
from allocator.statistics import percentile

# Zooms and pans on every frame for two seconds, and gives the time between frames.
GESTURE = """async () => {
  const canvas = document.querySelector(".flame-scroller canvas");
  const gaps = [];
  for (let step = 0, last = performance.now(); step < 120; step++) {
    const turn = step < 40 ? {ctrlKey: true, deltaY: -8} : {deltaX: 12};
    canvas.dispatchEvent(new WheelEvent("wheel", {...turn, clientX: 500, cancelable: true}));
    await new Promise(requestAnimationFrame);
    gaps.push(-last + (last = performance.now()));
  }
  return gaps;
}"""


def large_profile() -> bytes:
    """100,000 distinct stacks in a random tree, a twentieth of them below a trunk 1,000 deep."""
    rng, stacks = random.Random(0), Stacks()
    trunk = [f"deep::level_{depth}" for depth in range(990)]
    for number in range(100_000):
        path = [f"pkg{depth}::f{int(rng.paretovariate(1))}" for depth in range(9)]
        above = trunk if number % 20 == 0 else []
        stacks.add([*above, *path, f"leaf_{number}"], rng.randint(1, 9))
    return "".join(to_folded(stacks)).encode()


def upload(server: str, content: bytes) -> Any:
    """With curl: Playwright takes minutes to hand over a file of this size."""
    started = time.perf_counter()
    command = ["curl", "-sSf", "-F", "file=@-;filename=large", urljoin(server, "/api/v1/profiles/")]
    reply = subprocess.run(command, input=content, stdout=subprocess.PIPE, check=True)
    print(f"upload of {len(content) / 1e6:.0f} MB: {time.perf_counter() - started:.1f} s")
    return json.loads(reply.stdout)


def measure_page(server: str) -> None:
    stored = upload(server, large_profile())
    replies: list[Response] = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=server, viewport={"width": 1920, "height": 1080})
        page.on("response", lambda reply: replies.append(reply))
        for label, query in [("first", ""), ("again", ""), ("bottom-up", "?view=bottom-up")]:
            started = time.perf_counter()
            page.goto(stored["url"] + query)
            page.wait_for_selector(".flame[data-rows]", timeout=0)
            shown = time.perf_counter() - started
            page.wait_for_selector(".call-node", timeout=0)
            largest = max(int(r.headers.get("content-length", 0)) for r in replies if r.ok)
            gaps = page.evaluate(GESTURE)
            print(
                f"{label}: shown in {shown:.2f} s; largest reply {largest / 1e3:.0f} kB; "
                f"frames {median(gaps):.1f} ms, 95th percentile {percentile(gaps, 0.95):.1f} ms"
            )
        page.request.delete(f"/api/v1/profiles/{stored['id']}/")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    measure_page(sys.argv[1])
