import os
import shutil
import subprocess
from contextlib import suppress

import pytest

from tests.support.model_server import ModelServer
from tests.support.product import GOAL, Product
from tests.support.visitor import signed_in

CAUSE = "disk is full"


@pytest.fixture
def disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=60m", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("Mounting a small disk needs root on Linux")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk, *, leaving):
    with (disk / "filler").open("ab", buffering=0) as filler, suppress(OSError):
        while (excess := shutil.disk_usage(disk).free - leaving) > 0:
            filler.write(bytes(min(excess, 1 << 20)))


def test_a_full_disk_refuses_uploads_and_holds_work_until_there_is_room(product, disk, documents):
    key, home = product.api_key(), disk / "home"
    shutil.copytree(product.home, home)
    settings = {"TMPDIR": str(disk), "FLOWNEX_MIN_FREE_MB": "20", "FLOWNEX_LEASE_SECONDS": "3"}
    with (
        ModelServer() as model,
        Product(home, FLOWNEX_MODEL="scripted", OPENAI_BASE_URL=model.url, **settings) as product,
    ):
        server = product.serve()
        api = server.api(key)
        with signed_in(product, server.url) as browser:

            def assert_uploads_are_refused():
                file, goal = ("more.txt", os.urandom(20_000).hex()), {"goal": GOAL}
                by_api = api.request("POST", "/tasks", data=goal, files={"files": file})
                assert (by_api.status_code, CAUSE in by_api.json()["detail"]) == (507, True)
                assert CAUSE in browser.post("/t/acme/new/", data=goal, files={"source": file}).text
                assert CAUSE in server.request("GET", "/healthz").text

            model.delay = 0.5
            task = api.create_task(GOAL, documents.iterdir())
            server.wait_until(lambda: model.requests, "a model call")

            fill(disk, leaving=10_000_000)
            paused = api.wait_until_stopped(task["id"])
            assert (paused["status"], CAUSE in paused["problem"]) == ("paused", True)
            assert_uploads_are_refused()

            asked = len(model.requests)
            (disk / "filler").unlink()
            server.wait_until(lambda: len(model.requests) > asked, "the task to go on")

            fill(disk, leaving=0)
            large = api.request("POST", "/tasks", files={"files": ("large.txt", bytes(8_000_000))})
            assert (large.status_code, CAUSE in large.text) == (507, True)
            assert_uploads_are_refused()
            browser.get(f"/t/acme/tasks/{task['id']}/").raise_for_status()
            assert "No space left" in product.run("backup", disk / "saved.zip").stderr

            model.delay = 0
            (disk / "filler").unlink()
            server.wait_until(lambda: api.task(task["id"])["status"] == "completed", "the task's end")

        assert {node["status"] for node in api.task(task["id"])["nodes"]} == {"completed"}
        assert api.request("GET", "/tasks").json()["count"] == 1
        assert not list(disk.glob("**/.partial-*"))
