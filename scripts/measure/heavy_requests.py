"""Whether Home and health/ answer, and the web process stays small, under twelve heavy requests.

python scripts/measure/heavy_requests.py [SECONDS]

Starts a server of its own on the loopback address, and stops it after that long (45 s).
"""

import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlsplit

import orjson
import psutil

from allocator import limits

OFFERSCOPE = str(Path(sys.executable).with_name("offerscope"))
SLOWEST_SECONDS, MOST_MEGABYTES = 2, 1024

Request = Callable[[], tuple[int, bytes]]

FULL_CLUSTER = f"""
duration: 2s
agents: [{{name: n, count: {limits.MAX_AGENTS}, resources: "cpus:8;mem:32768"}}]
frameworks:
  - name: f
    count: {limits.MAX_FRAMEWORKS}
    tasks: [{{count: 7, resources: "cpus:1;mem:1024", running_on: [n]}}]
"""
RANDOM_TASKS = """
agents: [{name: n, resources: "cpus:8;mem:32768"}]
frameworks:
  - name: f
    count: 1000
    tasks: [{count: 5000, resources: "cpus:1", size: {distribution: uniform, min: 1, max: 100}}]
"""


class Client:
    def __init__(self, address: str) -> None:
        self.address = address

    def send(self, path: str, parts: Iterable[bytes] = (), type: str = "") -> tuple[int, bytes]:
        body = list(parts)
        headers = {"Content-Type": type, "Content-Length": str(sum(map(len, body)))}
        connection = HTTPConnection(self.address)
        connection.request("POST" if body else "GET", path, body, headers if body else {})
        reply = connection.getresponse()
        return reply.status, reply.read()

    def text(self, route: str, scenario: str) -> tuple[int, bytes]:
        return self.send(f"/api/v1/{route}", [orjson.dumps({"text": scenario})], "application/json")

    def trace(self, millions: int, padding: int) -> tuple[int, bytes]:
        """Uploads a CSV of so many million tasks."""
        head = b'--part\r\nContent-Disposition: form-data; name="file"; filename="jobs.csv"\r\n\r\n'
        head += b"arrival,duration,cpus,mem,user,comment\n"
        rows = b"".join(
            b"%d,%d,1,1024,team%d,%s\n" % (n, 60 + n % 600, n % 50, b"x" * padding)
            for n in range(100_000)
        )
        parts = [head, *[rows] * (10 * millions), b"\r\n--part--\r\n"]
        return self.send("/api/v1/scenarios/", parts, "multipart/form-data; boundary=part")


def watch(client: Client, web: psutil.Process, seconds: float) -> bool:
    stored = RANDOM_TASKS, FULL_CLUSTER
    pages = [orjson.loads(client.text("scenarios/", text)[1])["id"] for text in stored]
    heavy: list[Request] = [
        *[lambda: client.text("scenarios/validate/", FULL_CLUSTER)] * 6,
        *[lambda: client.trace(5, padding=0)] * 2,
        *[lambda: client.trace(5, padding=75)] * 2,  # just under the largest upload
        lambda: client.send(f"/api/v1/scenarios/{pages[0]}/revisions/1/contents/"),
        lambda: client.send(f"/api/v1/scenarios/{pages[1]}/revisions/1/frameworks/?format=csv"),
    ]
    answered: Counter[int] = Counter()

    def repeat(number: int) -> None:
        with suppress(OSError, HTTPException):  # until the server stops
            while True:
                answered[heavy[number]()[0]] += 1

    for number in range(len(heavy)):
        threading.Thread(target=repeat, args=[number], daemon=True).start()
    light: dict[str, Request] = {
        "Home": lambda: client.send("/"),
        "health/": lambda: client.send("/api/v1/health/"),
        "a small check": lambda: client.text("scenarios/validate/", "{agents: [], frameworks: []}"),
    }
    times: dict[str, list[float]] = {name: [] for name in light}
    alone = family = 0.0
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        for name, ask in light.items():
            started = time.monotonic()
            assert ask()[0] == 200
            times[name].append(time.monotonic() - started)
        alone = max(alone, megabytes([web]))
        family = max(family, megabytes(web.children(recursive=True)))
        time.sleep(0.2)
    for name, each in times.items():
        print(f"{name:14} median {sorted(each)[len(each) // 2]:.3f} s, slowest {max(each):.3f} s")
    print(f"The web process peaked at {alone:,.0f} MB, and its children at {family:,.0f} MB.")
    print(f"Heavy requests answered, by status: {dict(answered)}")
    return max(times["Home"] + times["health/"]) < SLOWEST_SECONDS and alone < MOST_MEGABYTES


def megabytes(processes: list[psutil.Process]) -> float:
    used = 0
    for process in processes:
        with suppress(psutil.Error):
            used += process.memory_info().rss
    return used / 2**20


def main(seconds: str = "45") -> None:
    with tempfile.TemporaryDirectory() as data:
        command = [OFFERSCOPE, "serve", "--port=0", "--no-worker", f"--data={data}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                client = Client(urlsplit(server.stdout.readline().split()[-1]).netloc)
                served = watch(client, psutil.Process(server.pid), float(seconds))
            finally:
                server.terminate()
    sys.exit(not served)


if __name__ == "__main__":
    main(*sys.argv[1:])
