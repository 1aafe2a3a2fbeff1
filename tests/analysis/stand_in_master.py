"""A leading master and a standby on loopback, which answer as Mesos does and keep their state.

It uses nothing of Offerscope's, so that it can disagree with Offerscope's model of a master.
"""

import json
import os
import subprocess
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import unquote


class Leader:
    """An agent has `free`, `static` (by role) and `active`. A quota is (guarantees, limits)."""

    def __init__(self, version, agents, quota=None, running=None):
        self.version = tuple(map(int, version.split(".")[:2]))
        self.agents, self.quota, self.running = agents, dict(quota or {}), running or {}
        self.weights = {}

    def answer(self, method, path, body):
        if (method, path) == ("PUT", "/weights") and self.version >= (1, 0):
            self.weights |= {entry["role"]: entry["weight"] for entry in body}
            return 200, ""
        if (method, path) == ("POST", "/api/v1") and self.version >= (1, 0):
            return self.update(body["update_quota"])
        if (method, path) == ("POST", "/quota") and self.version >= (0, 27):
            return self.create(body)
        if method == "DELETE" and path.startswith("/quota/") and self.version >= (0, 27):
            removed = self.quota.pop(unquote(path[len("/quota/") :]), None)
            return (200, "") if removed else (400, "the role has no quota set")
        return 404, ""

    def create(self, body):
        role = body["role"]
        amounts = {each["name"]: each["scalar"]["value"] for each in body["guarantee"]}
        if not amounts or role in self.quota or not self.may_have_quota(role):
            return 400, "invalid request"
        wanted = self.quota | {role: ({n: a for n, a in amounts.items() if a}, amounts)}
        if not body.get("force") and not self.has_room(wanted):
            return 409, "not enough cluster capacity"
        self.quota = wanted
        return 200, ""

    def update(self, call):
        if self.version < (1, 9):
            return 400, "unknown call"
        wanted = dict(self.quota)
        for config in call["quota_configs"]:
            role = config["role"]
            low, high = (
                {name: scalar["value"] for name, scalar in config[side].items()}
                for side in ("guarantees", "limits")
            )
            if not self.may_have_quota(role) or any(low.get(n, 0) > high[n] for n in high):
                return 400, "invalid config"
            if not call["force"] and any(self.consumed(role, n) > high[n] for n in high):
                return 400, "the role consumes more than that"
            wanted[role] = low, high
        if not call["force"] and not self.has_room(wanted):
            return 400, "the guarantees exceed cluster capacity"
        self.quota = {role: quota for role, quota in wanted.items() if quota != ({}, {})}
        return 200, ""

    def may_have_quota(self, role):
        return "/" not in role and (role != "*" or self.version >= (1, 10))

    def consumed(self, role, name):
        held = [*self.running.items(), *(r for a in self.agents for r in a["static"].items())]
        return sum(what.get(name, 0) for who, what in held if f"{who}/".startswith(f"{role}/"))

    def has_room(self, quota):
        if self.version < (1, 9):
            pools = [agent["free"] for agent in self.agents if agent["active"]]
        else:
            pools = [pool for a in self.agents for pool in (a["free"], *a["static"].values())]
        promises = [low for low, _ in quota.values()]
        return all(
            sum(low.get(name, 0) for low in promises) <= sum(pool.get(name, 0) for pool in pools)
            for name in set().union(*promises)
        )


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        pair, headers = self.server.pair, {}
        if self.server is pair.standby:
            status, text = 307, ""
            headers["Location"] = f"//127.0.0.1:{pair.leading.server_port}{self.path}"
        elif self.path == "/api/v1" and self.headers["Content-Type"] != "application/json":
            status, text = 415, ""
        else:
            status, text = pair.leader.answer(self.command, self.path, json.loads(sent or "null"))
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(text)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(text.encode())

    do_POST = do_PUT = do_DELETE = respond

    def log_message(self, *_):
        pass


class MasterPair:
    """Set `leader`, and `send` commands. They go to the standby."""

    def __init__(self):
        self.leader = None
        self.leading, self.standby = (HTTPServer(("127.0.0.1", 0), Handler) for _ in range(2))
        self.leading.pair = self.standby.pair = self

    def send(self, command):
        address = f"http://127.0.0.1:{self.standby.server_port}"
        environment = {"PATH": os.environ["PATH"], "MASTER": address}
        return subprocess.run(
            ["sh", "-c", command], env=environment, capture_output=True, text=True, timeout=60
        )


@contextmanager
def serving():
    pair = MasterPair()
    for server in (pair.leading, pair.standby):
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield pair
    for server in (pair.leading, pair.standby):
        server.shutdown()
        server.server_close()
