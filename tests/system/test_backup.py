import html
import re
import shutil
import sqlite3
import sys
from contextlib import closing
from uuid import uuid4

from tests.support.model_server import ModelServer
from tests.support.product import GOAL, Product
from tests.support.servers import postgres, redis, s3
from tests.support.visitor import signed_in

VERIFY_CHAINS = """
from audit.log import verify
from graphs.models import TaskGraph
from tenants.models import Tenant
from tenants.scope import across_tenants
for task in across_tenants(TaskGraph):
    verify(task, tenant_id=task.tenant_id, task_id=task.pk)
    print("task")
for tenant in Tenant.objects.all():
    verify(tenant, tenant_id=tenant.pk, task_id=None)
"""


def manage(product, *arguments):
    command = (sys.executable, "-m", "django")
    with Product(product.home, command=command, **product.environment) as django:
        return succeed(django, *arguments, "--settings=flownex.settings", "--verbosity=0").stdout


def succeed(product, *arguments):
    done = product.run(*arguments)
    assert done.returncode == 0, done.stderr
    return done


def refusal(product, *arguments):
    done = product.run(*arguments)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    return line


def test_a_live_embedded_install_moves_into_a_cluster_and_its_work_goes_on(product, documents, tmp_path):
    key, archive = product.api_key(), tmp_path / "saved.zip"
    with postgres() as database, redis() as broker, s3() as bucket, ModelServer() as model:
        shared = {"FLOWNEX_MODEL": "scripted", "OPENAI_BASE_URL": model.url}
        embedded = product.serve(FLOWNEX_LEASE_SECONDS="5", **shared)
        api = embedded.api(key)
        finished = api.wait_until_stopped(api.create_task(GOAL, documents.iterdir())["id"])
        model.delay, asked = 600, len(model.requests)
        unfinished = api.create_task(GOAL, documents.iterdir())
        embedded.wait_until(lambda: len(model.requests) > asked, "a model call")
        assert str(product.home / "secret_key") in succeed(product, "backup", archive).stdout
        embedded.kill()
        model.delay = 0

        shared |= {"DATABASE_URL": database.url, "REDIS_URL": broker.url, **bucket.environment}
        shared["FLOWNEX_SECRET_KEY"] = (product.home / "secret_key").read_text()
        with Product(tmp_path / "cluster", **shared) as cluster:
            early = cluster.serve()
            assert f"Stop process {early.popen.pid}@" in refusal(cluster, "restore", archive)
            early.stop()
            succeed(cluster, "restore", archive)
            cluster.start("worker")
            server = cluster.serve()

            assert server.api(key).task(finished["id"]) == finished
            resumed = server.api(key).wait_until_stopped(unfinished["id"])
            assert resumed["status"] == "completed", resumed["problem"]
            assert any(cited["query"] for claim in resumed["claims"] for cited in claim["citations"])
            assert manage(cluster, "shell", "--command", VERIFY_CHAINS).split() == ["task", "task"]
            with signed_in(cluster, server.url) as browser:
                page = f"/t/acme/tasks/{finished['id']}/"
                ids = set(re.findall(r"citation=([0-9a-f-]{36})", browser.get(page).text))
                opened = [browser.get(page, params={"citation": one}).raise_for_status().text for one in ids]
            quotes = {cited["quote"] for claim in finished["claims"] for cited in claim["citations"]}
            assert quotes & set(re.findall(r"<mark[^>]*>(.*?)</mark>", html.unescape("".join(opened))))
            assert not (cluster.home / "blobs").exists()

            succeed(cluster, "backup", archive)
            with Product(tmp_path / "back", FLOWNEX_SECRET_KEY=shared["FLOWNEX_SECRET_KEY"]) as back:
                succeed(back, "restore", archive)
                assert "All 3 that the database names" in succeed(back, "doctor").stdout

            broker.stop()
            database.stop()
            down = server.request("GET", "/healthz")
            assert down.status_code == 503
            assert down.text == "The database does not answer.\nRedis does not answer.\n"


def test_an_upgrade_backs_up_first_and_that_old_backup_restores_into_this_release(tmp_path):
    with Product(tmp_path / "old") as old, Product(tmp_path / "new") as new:
        manage(old, "migrate", "knowledge")  # as if the control plane had come in a later release
        with closing(sqlite3.connect(old.home / "flownex.sqlite3")) as database, database:
            database.execute(
                "INSERT INTO tenants_tenant (id, code, name, created_at, event_count, event_head) "
                "VALUES (?, 'veteran', 'Veteran', '2026-01-01 00:00:00', 0, '')",
                [uuid4().hex],
            )
        assert "older than this FlowNex" in succeed(old, "doctor").stdout
        old.api_key()
        [archive] = (old.home / "backups").iterdir()

        assert "another secret key" in refusal(new, "restore", archive)
        shutil.copy(old.home / "secret_key", new.home)
        succeed(new, "restore", archive)

        with closing(sqlite3.connect(new.home / "flownex.sqlite3")) as database:
            assert database.execute("SELECT code FROM tenants_tenant").fetchall() == [("veteran",)]
        assert "It is up to date" in succeed(new, "doctor").stdout
        (new.home / "secret_key").unlink()
        assert "not the one that the database was set up with" in refusal(new, "serve", "--port", "0")
