"""Real Redis and PostgreSQL servers that a test may stop and start."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
import redis

when_missing = pytest.skip


def wait_until(condition, seconds=60):
    """The condition's first true value."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, f"Still waiting after {seconds} s"
        time.sleep(min(0.03 + waited / 5, 0.5))  # Asking takes the processor from the work.
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def find_program(title, *names, folders=()):
    """Where a program is installed. Without it, the test is skipped."""
    path = os.pathsep.join([os.environ["PATH"], *map(str, folders)])
    found = next(filter(None, (shutil.which(name, path=path) for name in names)), None)
    return found or when_missing(f"{title} is not installed")


def new_database(server_url):
    """The address of an empty database beside the one at `server_url`."""
    name = f"offerscope_test_{uuid.uuid4().hex[:12]}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server_url.rpartition('/')[0]}/{name}"


def drop_database(server_url, url):
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")


class Redis:
    """Keeps nothing on disk, so a restart loses every message."""

    def __init__(self):
        self.program = find_program("Redis", "redis-server")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis(port=self.port, host="127.0.0.1", retry=None)

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen([self.program, *options], stdout=subprocess.DEVNULL)
        wait_until(self.answers)

    def answers(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False

    def stop(self):
        self.process.kill()
        self.process.wait()


class Postgres:
    def __init__(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        self.programs = Path(find_program("PostgreSQL", "initdb", folders=debian)).resolve().parent
        self.folder = Path(tempfile.mkdtemp(prefix="offerscope-postgres-"))
        self.user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self.user:
            shutil.chown(self.folder, self.user)
        self.port = free_port()
        self.url = f"postgres://offerscope@127.0.0.1:{self.port}/postgres"
        self.call("initdb", "-U", "offerscope", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")

    def call(self, program, *arguments):
        command = [self.programs / program, "-D", self.folder, *arguments]
        subprocess.run(command, user=self.user, cwd="/", check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -F"
        self.call("pg_ctl", "start", "--wait", "-o", options, "-l", self.folder / "log")

    def stop(self):
        self.call("pg_ctl", "stop", "--wait", "--mode=immediate")

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)

    def new_database(self):
        return new_database(self.url)


def run_on_postgres_and_redis(command):
    """Runs a command with DATABASE_URL and REDIS_URL naming servers that last as long as it."""
    with ExitStack() as running:
        database, broker = Postgres(), Redis()
        database.start()
        running.callback(database.remove)
        broker.start()
        running.callback(broker.stop)
        addresses = {"DATABASE_URL": database.url, "REDIS_URL": broker.url}
        return subprocess.call(command, env=os.environ | addresses)


if __name__ == "__main__":
    sys.exit(run_on_postgres_and_redis(sys.argv[1:]))
