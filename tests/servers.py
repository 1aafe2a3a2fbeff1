"""Real Offerscope processes, and a small client for their API."""

import json
import os
import re
import subprocess
import sys
import urllib.error
import urllib.request
import uuid
from contextlib import suppress
from pathlib import Path

import psutil

from tests.commands import environment
from tests.services import wait_until

OFFERSCOPE = str(Path(sys.executable).with_name("offerscope"))
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Process:
    """A long-running `offerscope` command on a data folder."""

    def __init__(self, data, *arguments, **settings):
        self.data = Path(data)
        self.command = [OFFERSCOPE, *map(str, arguments), "--data", str(data)]
        self.settings = settings
        self.log_file = self.data.parent / f"{arguments[0]}-{uuid.uuid4().hex[:8]}.log"

    def start(self):
        with self.log_file.open("w") as log:
            self.process = subprocess.Popen(
                self.command, env=environment(**self.settings), stdout=log, stderr=log
            )
        wait_until(lambda: "is ready" in self.log or self.process.poll() is not None, 120)
        assert self.process.poll() is None, self.log
        return self

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    @property
    def log(self):
        return self.log_file.read_text()

    def family(self):
        """The command's process, then all its descendants."""
        top = psutil.Process(self.process.pid)
        return [top, *top.children(recursive=True)]

    def forked(self):
        """The request processes, among the other grandchildren of the command."""
        return [p for child in self.family()[0].children() for p in child.children()]

    def celery(self):
        """The Celery worker, then the processes that perform jobs."""
        (worker,) = [p for p in self.family()[0].children() if os.getsid(p.pid) == p.pid]
        return [worker, *worker.children()]

    def kill(self):
        for member in self.family():
            with suppress(psutil.NoSuchProcess):
                member.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        self.process.wait(60)


class Server(Process):
    check = staticmethod(lambda *reply: None)  # Under pytest, against the OpenAPI schema.

    def __init__(self, data, *options, **settings):
        super().__init__(data, "serve", "--port", 0, *options, **settings)
        self.headers = {}

    def start(self):
        super().start()
        self.url = re.search(r"ready at (\S+)/", self.log)[1]
        return self

    def request(self, path, body=None, headers=None, method=None):
        """The status and body of any reply. A path without a leading slash is under /api/v1/."""
        address = self.url + (path if path.startswith("/") else f"/api/v1/{path}")
        headers = {"Content-Type": "application/json", **self.headers, **(headers or {})}
        asked = urllib.request.Request(address, body, headers, method=method)
        try:
            reply = DIRECT.open(asked, timeout=120)
        except urllib.error.HTTPError as refusal:
            reply = refusal
        with reply:
            content = reply.read()
        fault = self.check(
            asked.get_method(), address, reply.status, reply.headers, lambda: content
        )
        assert not fault, fault
        return reply.status, content

    def static_prefix(self):
        return re.search(r"/static/\w+/", self.request("/login/")[1].decode())[0]

    def json(self, path, body=None, headers=None):
        status, reply = self.request(path, body, headers)
        assert status < 400, (status, reply)
        return json.loads(reply)

    def get(self, path):
        return self.json(path)

    def post(self, path, data=None):
        return self.json(path, json.dumps(data or {}).encode())

    def upload(self, *sources):
        """Imports files (paths) or a scenario's text, and returns the scenario's id."""
        return self.post_files("scenarios/", *sources)["id"]

    def post_files(self, path, *sources):
        body, boundary = b"", uuid.uuid4().hex
        for source in sources:
            is_file = isinstance(source, Path)
            name = source.name if is_file else "scenario.yaml"
            head = f'Content-Disposition: form-data; name="file"; filename="{name}"'
            content = source.read_bytes() if is_file else source.encode()
            body += f"--{boundary}\r\n{head}\r\n\r\n".encode() + content + b"\r\n"
        headers = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
        return self.json(path, body + f"--{boundary}--".encode(), headers)

    def wait(self, job, until=("done", "failed", "cancelled"), seconds=120):
        wait_until(lambda: self.get(f"jobs/{job}/")["status"] in until, seconds)
        return self.get(f"jobs/{job}/")

    def run(self, scenario, **options):
        run = self.post("runs/", {"scenario": scenario, **options})["id"]
        self.wait(run)
        return self.get(f"runs/{run}/")
