"""Throw-away PostgreSQL and Redis servers on free loopback ports, for tests and benchmarks."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest
from redis import Redis, RedisError

_PROGRAMS = {"redis": "redis-server"}


def find(name):
    """A program's path, or None. Debian keeps PostgreSQL's server programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: -float(path.parent.name))
    folders = os.pathsep.join([*os.get_exec_path(), *map(str, debian)])
    return shutil.which(_PROGRAMS.get(name, name), path=folders)


def require(name):
    """The path of a program such as "postgres", "redis" or "chromium". Without it: skip, or fail in CI."""
    path = find(name)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"{name} is not installed")
    return path


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


class Server:
    """A child process. After `stop()`, `start()` brings it back at the same `url`."""

    def __init__(self, *, url, command, folder, ping, account):
        self.url = url
        self._command, self._folder, self._ping, self._account = command, folder, ping, account
        self._process = None

    def start(self):
        if self._process is not None:
            return
        log = self._folder / "server.log"
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                self._command, cwd=self._folder, stdout=output, stderr=output, **self._account
            )
        deadline = time.monotonic() + 60
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                self._ping(self.url)
            except (psycopg.OperationalError, RedisError):
                time.sleep(0.05)
            else:
                return
        self.stop()
        raise RuntimeError(f"{self._command[0]} did not start:\n{log.read_text()}")

    def stop(self):
        if self._process is not None:
            # On SIGTERM, PostgreSQL would wait for its clients to leave.
            self._process.send_signal(signal.SIGINT)
            self._process.wait(60)
            self._process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_exception):
        self.stop()


@contextmanager
def postgres():
    """An empty database, whose rows outlive `stop()` and `start()`."""
    program, port = Path(require("postgres")).resolve(), free_port()
    with tempfile.TemporaryDirectory(prefix="flownex-postgres-") as name:
        folder, account = Path(name), _unprivileged_account()
        if account:
            shutil.chown(folder, account["user"])
        initdb = [program.with_name("initdb"), "--pgdata=data", "--username=flownex", "--auth=trust"]
        initdb += ["--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run(initdb, cwd=folder, check=True, stdout=subprocess.DEVNULL, **account)
        with Server(
            url=f"postgresql://flownex@127.0.0.1:{port}/postgres",
            command=[program, "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", "", "-c", "fsync=off"],
            folder=folder,
            ping=lambda url: psycopg.connect(url, connect_timeout=5).close(),
            account=account,
        ) as server:
            yield server


@contextmanager
def redis():
    """A Redis that saves nothing, so `stop()` loses every message."""
    program, port = require("redis"), free_port()
    with (
        tempfile.TemporaryDirectory(prefix="flownex-redis-") as name,
        Server(
            url=f"redis://127.0.0.1:{port}/0",
            command=[program, "--bind", "127.0.0.1", "--port", str(port), "--save", ""],
            folder=Path(name),
            ping=_ping_redis,
            account={},
        ) as server,
    ):
        yield server


def _ping_redis(url):
    with Redis.from_url(url, socket_timeout=5) as client:
        client.ping()


def _unprivileged_account():
    """PostgreSQL refuses to run as root."""
    if os.name != "posix" or os.geteuid() != 0:
        return {}
    import pwd

    users = {user.pw_name: user for user in pwd.getpwall()}
    user = users.get("postgres") or users["nobody"]
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
