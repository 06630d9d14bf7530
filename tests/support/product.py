"""Run the real `flownex` command, its server and its worker, as processes on a scratch data folder.

with Product(tmp_path / "home", FLOWNEX_LEASE_SECONDS="2") as product:
    key = product.api_key()
    server = product.serve()
    task = server.api(key).create_task("Summarise", [path])
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from uuid import uuid4

import httpx2
import pytest

from tests.support.forking import Fork
from tests.support.servers import free_port

COMMAND = (sys.executable, "-m", "flownex")
GOAL = "Summarise the harbour project."  # suits `documents`
_INHERITED = ("PATH", "HOME", "LANG", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR")


def wait_for(condition, what, seconds=90):
    """Poll until `condition()` gives something true, and return that."""
    deadline, pause = time.monotonic() + seconds, 0.02
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Waited {seconds} s for {what() if callable(what) else what}")
        time.sleep(pause)
        pause = min(pause * 1.3, 0.25)  # asking a server takes the processor that it needs for the work
    return result


@pytest.fixture
def product(tmp_path, tmp_path_factory):
    """Its data folder is already set up, and has a first tenant."""
    migrated = _migrate(tmp_path_factory.getbasetemp() / "migrated")
    with Product(shutil.copytree(migrated, tmp_path / "home")) as product:
        yield product


@cache
def _migrate(home):
    with Product(home) as product:
        product.api_key("first@example.com", tenant="first")
    return home


@pytest.fixture
def documents(tmp_path):
    """A folder with a few things to quote and to compute, for tasks whose content is beside the point."""
    folder = tmp_path / "documents"
    folder.mkdir()
    (folder / "notes.md").write_text(
        "# Harbour project\n\n"
        "The harbour project will replace the old cranes before the winter season.\n\n"
        "The main risk to the harbour project is the late delivery of steel from the supplier.\n",
        "utf-8",
    )
    (folder / "costs.csv").write_text("Year,Item,Cost\n2024,Cranes,100\n2025,Cranes,150\n2025,Steel,70\n")
    return folder


class Product:
    """Keywords are environment variables: here for every process, or on a method for one."""

    forks = False  # the tests turn this on; benchmarks start each process from nothing

    def __init__(self, home, *, command=COMMAND, **environment):
        self.home = Path(home)
        self.environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self.environment |= {"FLOWNEX_HOME": str(home), **environment}
        self._command = command
        self._folder = tempfile.TemporaryDirectory(prefix="flownex-product-")
        self._processes = []

    def run(self, *arguments, **environment):
        """Run a command to its end. Returns `returncode`, `stdout` and `stderr`."""
        process = self._start(Process, arguments, environment, errors_apart=True)
        status = process.popen.wait(180)
        return subprocess.CompletedProcess(arguments, status, process.output, process.errors)

    def start(self, *arguments, **environment):
        """Start a command in the background."""
        return self._start(Process, arguments, environment)

    def serve(self, port=None, **environment):
        """Start the server, and wait until it is ready."""
        port = port or free_port()
        server = self._start(Server, ("serve", "--port", port), environment)
        server.port, server.url = port, f"http://127.0.0.1:{port}"
        server.wait_until(server.is_ready, "/healthz")
        return server

    def worker(self, **environment):
        worker = self.start("worker", **environment)
        worker.wait_until(lambda: "is ready" in worker.output, "the worker")
        return worker

    def api_key(self, email="owner@example.com", *, tenant="acme", role="analyst"):
        done = self.run("adduser", email, "--tenant", tenant, "--role", role, "--api-key")
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def invocation(self, *arguments, **environment):
        """The keywords for `subprocess`."""
        return {
            "args": [*self._command, *map(str, arguments)],
            "env": self.environment | environment,
            "cwd": self._folder.name,
            "stdin": subprocess.DEVNULL,
        }

    def _start(self, kind, arguments, environment, *, errors_apart=False):
        log = Path(self._folder.name, f".{uuid4()}.log")
        errors = log.with_suffix(".errors") if errors_apart else log
        call = self.invocation(*arguments, **environment)
        with log.open("ab") as stdout, errors.open("ab") as stderr:
            if self.forks and self._command == COMMAND:
                words = call["args"][len(COMMAND) :]
                popen = Fork(words, env=call["env"], cwd=call["cwd"], stdout=log, stderr=errors)
            else:
                popen = subprocess.Popen(**call, stdout=stdout, stderr=stderr)
        self._processes.append(process := kind(popen, log, errors))
        return process

    def __enter__(self):
        return self

    def __exit__(self, *_exception):
        for process in self._processes:
            process.kill()
        self._folder.cleanup()


class Process:
    def __init__(self, popen, log, errors):
        self.popen, self._log, self._errors = popen, log, errors

    @property
    def output(self):
        """Standard output so far, and for a command in the background, standard error with it."""
        return self._log.read_text("utf-8", "replace")

    @property
    def errors(self):
        return self._errors.read_text("utf-8", "replace")

    def wait_until(self, condition, what):
        def met():
            result = condition()
            assert result or self.popen.poll() is None, f"It ended before {what}:\n{self.output}"
            return result

        return wait_for(met, lambda: f"{what}:\n{self.output}")

    def stop(self, sent=signal.SIGTERM):
        """Returns the exit status."""
        self.popen.send_signal(sent)
        return self.popen.wait(60)

    def kill(self):
        self.popen.kill()
        self.popen.wait(60)


class Server(Process):
    port = url = None

    def is_ready(self):
        with suppress(httpx2.TransportError):
            return self.request("GET", "/healthz").status_code == 200
        return False

    def request(self, method, path, **options):
        # With no TLS in play, `verify=False` only spares loading the certificates each time.
        return httpx2.request(method, self.url + path, trust_env=False, verify=False, timeout=60, **options)

    def api(self, key):
        return Api(self, key)


class Api:
    """Paths are those below /api/v1."""

    def __init__(self, server, key):
        self.server, self.headers = server, {"Authorization": f"Bearer {key}"}

    def request(self, method, path, *, headers=None, **options):
        return self.server.request(
            method, f"/api/v1{path}", headers=self.headers | (headers or {}), **options
        )

    def create_task(self, goal, paths):
        files = [("files", (path.name, path.read_bytes())) for path in paths]
        response = self.request("POST", "/tasks", data={"goal": goal}, files=files)
        assert response.status_code == 201, response.text
        return response.json()

    def task(self, task_id):
        return self.request("GET", f"/tasks/{task_id}").raise_for_status().json()

    def wait_until_stopped(self, task_id):
        def stopped():
            task = self.task(task_id)
            return task["status"] in ("completed", "failed", "cancelled", "paused") and task

        self.server.wait_until(stopped, "the task's end")
        return self.check_replay(task_id)

    def check_replay(self, task_id):
        """The log must give what the rows hold. Returns the task. One that still moves is asked again."""
        seen = {}

        def agree():
            task = self.task(task_id)
            then = self.request("GET", f"/tasks/{task_id}/replay").raise_for_status().json()
            claims = {claim["id"]: claim["verdict"] for claim in task["claims"]}
            # The task also lists withdrawn claims that its report, or an inference, still rests on.
            held = {claim["id"] for claim in task["claims"] if claim["in_report"]}
            held |= {premise for claim in task["claims"] for premise in claim["premises"]}
            if task["status"] != "completed":
                claims = {pk: claims[pk] for pk in claims.keys() - (held - then["claims"].keys())}
            seen["stored"] = (*_graph(task), claims, task["report"] and task["report"]["version"])
            seen["replayed"] = (*_graph(then), then["claims"], then["report_version"])
            return seen["stored"] == seen["replayed"] and task

        return wait_for(agree, lambda: f"the log to give the stored state: {seen}")


def _graph(task):
    return task["status"], {
        node["id"]: (node["status"], sorted(node["depends_on"])) for node in task["nodes"]
    }
