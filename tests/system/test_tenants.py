"""What depends on PostgreSQL's locks and deferred references, which SQLite cannot show."""

import subprocess
import sys
from pathlib import Path

from tests.support.product import GOAL, Product
from tests.support.servers import postgres, redis

SCRIPT = """
import io, zipfile
from flownex.operations.tenant_data import delete_tenant, export_tenant, rows_of
from graphs.tenancy import suspend_tenant
from tenants.models import Tenant, User
from tests.support.tampering import attempts_refused
from tests.tenants.test_last_admin import leave_at_once

tenant, file = Tenant.objects.get(), io.BytesIO()
print(*leave_at_once(tenant))
actor = User.objects.create(email="operator@example.com", is_instance_admin=True)
suspend_tenant(tenant=tenant, actor=actor)
export_tenant(tenant=tenant, file=file, actor=actor)
print(b"harbour" in zipfile.ZipFile(file).read("tables/graphs.sentence.jsonl"))
changes = ("UPDATE audit_event SET seq = seq", "DELETE FROM audit_event", "TRUNCATE audit_event")
print(attempts_refused(*changes))
delete_tenant(tenant=tenant, actor=actor)
print(sum(rows.count() for rows in rows_of(tenant)), Tenant.objects.count())
"""


def test_the_last_admin_stays_and_a_tenant_is_exported_and_deleted(tmp_path, documents):
    with (
        postgres() as database,
        redis() as broker,
        Product(tmp_path / "home", DATABASE_URL=database.url, REDIS_URL=broker.url) as product,
    ):
        worker = product.worker()
        assert product.run("run", GOAL, documents).returncode == 0
        worker.stop()
        shell = [sys.executable, Path(__file__).parents[2] / "manage.py", "shell", "-v0", "-c", SCRIPT]
        done = subprocess.run(**product.invocation() | {"args": shell}, capture_output=True, text=True)

        assert done.stdout.split() == ["1", "1", "True", "True", "0", "0"], done.stderr
        assert not [path for path in (product.home / "blobs").rglob("*") if path.is_file()]
