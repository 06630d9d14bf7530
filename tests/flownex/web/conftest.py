"""A finished task whose every text is hostile, and a client that is signed in as its owner."""

from types import SimpleNamespace

import pytest
from django.core.cache import cache

from agents.models import Profile
from agents.profiles import ensure_profiles
from agents.protocol import CheckItem, Handoff, Review
from agfs import spaces
from graphs.changes import changing
from knowledge.documents import create_collection
from tenants.members import add_member
from tenants.scope import tenant_scope
from tests.flownex.web.visiting import HOSTILE, signed_in
from tests.graphs.reports.stored import store_claim, store_node, store_report, store_source, store_task
from tests.support.files import make_pdf
from tests.support.library import upload
from tests.support.product import product  # noqa: F401  (a fixture)


@pytest.fixture(autouse=True)
def _forget_failed_sign_ins():
    cache.clear()


@pytest.fixture
def analyst(owner):
    return signed_in(owner)


@pytest.fixture
def admin(tenant):
    return add_member(tenant=tenant, email="admin@example.com", role="admin")


@pytest.fixture
def administrator(admin):
    return signed_in(admin)


@pytest.fixture
def case(owner):
    with tenant_scope(owner.tenant_id):
        task = store_task(
            goal=HOSTILE, title=HOSTILE, status="failed", problem=HOSTILE, acceptance_criteria=[HOSTILE]
        )
        done = store_node(task, "costs", title=HOSTILE, intent=HOSTILE)
        failed = store_node(task, "rivals", title=HOSTILE, status="failed", problem=HOSTILE)
        store_node(task, "report", after=[done, failed], role="synthesizer", status="pending", critical=True)
        source = store_source(task, HOSTILE)
        store_source(task, "scan.pdf", problem=HOSTILE)
        quoted = store_claim(done, HOSTILE, source, HOSTILE, reason=HOSTILE)
        result = {"columns": [HOSTILE], "rows": [[HOSTILE], [4321]]}
        figure = store_claim(done, "Costs are 4,321.", source, query=HOSTILE, result=result)
        store_claim(done, "Perhaps steel is late.", source, verdict="weak", reason=HOSTILE)
        store_claim(done, "Steel is free.", source, verdict="rejected", reason=HOSTILE)
        missing = [{"title": HOSTILE, "reason": HOSTILE}]
        store_report(task, {HOSTILE: [[quoted, figure, HOSTILE]]}, title=HOSTILE, missing=missing)
        _write_files(task)
        ensure_profiles()
        with changing(task.pk) as change:
            change.record("tool_denied", HOSTILE, node=done, agent=HOSTILE, data={"tool": HOSTILE})
        return SimpleNamespace(
            task=task,
            shelved=_shelve(owner),
            profile=Profile.objects.get(name="researcher"),
            done=done,
            failed=failed,
            quote=quoted.citations.get(),
            figure=figure.citations.get(),
            url=f"/t/acme/tasks/{task.pk}/",
        )


def _shelve(owner):
    """A version in the owner's private collection, stored as a reading would leave it."""
    version = upload(f"{HOSTILE}.pdf", make_pdf("SECRET"), create_collection(name=HOSTILE, owner=owner))
    version.status, version.due_at, version.warnings = "ready", None, [HOSTILE]
    version.save()
    version.passages.create(position=0, kind="prose", page=1, locator=HOSTILE, heading=HOSTILE, text=HOSTILE)
    return version


def _write_files(task):
    ends = {"from": "costs", "to": ["report"], "input_files": [], "output_files": []}
    handoff = Handoff.model_validate({**ends, "reason": HOSTILE, "risks": [HOSTILE]})
    review = Review(checklist=[CheckItem(item=HOSTILE, result="failed", note=HOSTILE)])
    files = {
        "handoff.json": handoff.model_dump_json(by_alias=True),
        "review.json": review.model_dump_json(),
        "笔记.html": HOSTILE,
    }
    staged = [spaces.stage(f"nodes/costs/{name}", text.encode()) for name, text in files.items()]
    spaces.commit(base=task.root_checkpoint, author="costs", files=staged)
