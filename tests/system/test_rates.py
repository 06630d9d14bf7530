import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from tests.support.product import Product
from tests.support.servers import postgres, redis

# Each worker says when it is ready, and all start on the same word, so that they do race.
WORKER = """
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4
from flownex.cli.startup import database, load_django
load_django()
from django.db import connection
from agents.failures import Denied
from agents.sandbox.bounds import Rate
from agents.sandbox.rates import count_call
from agents.sandbox.tokens import Grant
from tenants.models import Tenant
from tenants.scope import tenant_scope

rates = [Rate(calls=70, seconds=3600), Rate(calls=90, seconds=7200), Rate(calls=25, seconds=3600, per="node")]

def calls(tenant):
    grant, made = Grant.model_construct(tenant_id=tenant.pk, node_id=uuid4(), role="researcher"), 0
    with tenant_scope(tenant.pk):
        for _ in range(30):
            try:
                count_call(grant, "search", rates)
                made += 1
            except Denied:
                pass
    connection.close()
    return f"{tenant.code}:{made}"

with database(), ThreadPoolExecutor(6) as threads:
    assert connection.vendor == "postgresql"
    tenants = list(Tenant.objects.filter(code__in=["one", "two"]))
    print("ready", flush=True)
    input()
    print(*threads.map(calls, tenants * 3))
"""


def test_workers_that_race_share_one_rate_and_tenants_do_not(tmp_path):
    with postgres() as database, redis() as broker, ExitStack() as stack:
        product = stack.enter_context(Product(tmp_path, DATABASE_URL=database.url, REDIS_URL=broker.url))
        for code in ("one", "two"):
            product.run("adduser", "a@example.com", "--tenant", code, "--role", "admin", "--api-key")
        pipes = {
            "stdin": subprocess.PIPE,
            "stdout": subprocess.PIPE,
            "text": True,
            "env": product.environment,
        }
        workers = [
            stack.enter_context(subprocess.Popen([sys.executable, "-c", WORKER], **pipes)) for _ in "abc"
        ]
        assert [worker.stdout.readline() for worker in workers] == ["ready\n"] * 3
        with ThreadPoolExecutor() as threads:
            printed = " ".join(threads.map(lambda worker: worker.communicate("\n", timeout=120)[0], workers))
    made = [word.split(":") for word in printed.split()]
    assert len(made) == 18
    assert max(int(count) for _, count in made) <= 25
    assert [sum(int(count) for code, count in made if code == each) for each in ("one", "two")] == [70, 70]
