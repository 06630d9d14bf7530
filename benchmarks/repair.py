"""The model calls that a repair or a refresh costs, on a task of 20 nodes in five independent branches.

    python -m benchmarks.repair

The model is the tests' scripted one, which words a section differently each time that it is asked. Each
change is made to a first pass of its own, in the largest branch. It exits with 1 if a change costs more
than a quarter of the first pass, if a section that it does not touch differs, or if a refresh with nothing
changed makes a call.
"""

import os
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from io import BytesIO
from typing import Any

import django

MOST_SHARE = 0.25
BRANCH = "cranes"
TOUCHED = {"Cranes", "Summary"}


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        for name in [name for name in os.environ if name.startswith(("FLOWNEX_", "OPENAI_"))]:
            del os.environ[name]
        os.environ.update(FLOWNEX_HOME=home, DATABASE_URL="", REDIS_URL="", FLOWNEX_MODEL="scripted")
        os.environ["DJANGO_SETTINGS_MODULE"] = "flownex.settings"
        django.setup()
        sys.exit(not run())


def run() -> bool:
    from django.conf import settings
    from django.core.management import call_command

    from graphs.repair.refresh import add_version, own_documents, refresh_task
    from graphs.review.arbitration import decide
    from graphs.review.choices import Choice
    from knowledge.ingest import read_version
    from tenants.members import add_member, ensure_tenant
    from tenants.scope import tenant_scope
    from tests.support import branches
    from tests.support.model_server import ModelServer

    call_command("migrate", verbosity=0)
    admin = add_member(tenant=ensure_tenant(code="benchmark"), email="admin@example.com", role="admin")

    def reject(task: Any) -> None:
        claim = task.claims.get(ref=f"{BRANCH}-a.1")  # both of the branch's Reasoners rest on it
        decide(member=admin, choice=Choice(subject=claim, decision="reject", reason="It is out of date."))

    def change_document(task: Any) -> None:
        document = next(each for each in own_documents(task) if each.name == f"{BRANCH}.md")
        stream = BytesIO(branches.document(BRANCH, first_cost=175).encode())
        read_version(
            add_version(task=task, document=document, name=document.name, stream=stream, actor=admin).pk
        )
        refresh_task(task=task, actor=admin.user)

    with ModelServer() as model, tenant_scope(admin.tenant_id):
        settings.OPENAI_BASE_URL = model.url
        met = [
            measure("Reject one claim", model, reject, MOST_SHARE, TOUCHED),
            measure("Change one document", model, change_document, MOST_SHARE, TOUCHED),
            measure(
                "Refresh, nothing changed", model, lambda task: refresh_task(task=task, actor=None), 0, set()
            ),
        ]
    return all(met)


def measure(name: str, model: Any, change: Callable[[Any], object], most: float, touched: set[str]) -> bool:
    from tests.support import branches
    from tests.support.tasks import finish

    model.requests.clear()
    task = branches.run(model)
    first, before = len(model.requests), branches.sections(task.reports.latest("version"))
    change(task)
    task = finish(task)
    again, after = model.requests[first:], branches.sections(task.reports.latest("version"))
    differing = {title for title in before | after if before.get(title) != after.get(title)}
    roles = ", ".join(f"{count} {role}" for role, count in Counter(asked.role for asked in again).items())
    print(
        f"{name}: {len(again)} of {first} calls ({len(again) / first:.0%}) on {task.nodes.count()} nodes; "
        f"{len(before) - len(differing)} of {len(before)} sections identical. {roles}"
    )
    took_effect = bool(differing) == bool(touched)
    return task.status == "completed" and len(again) <= most * first and differing <= touched and took_effect


if __name__ == "__main__":
    main()
