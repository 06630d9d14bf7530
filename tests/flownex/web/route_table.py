"""Who may use each route. The routes come from the URL configuration, so a new one is tried by itself.

It needs a line here only for a new kind of id (`VALUES`), a body that the API insists on (`BODIES`), or
access that differs from its area's (`RULES`).
"""

import atexit
import re
import socket
from functools import cache

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import URLResolver, get_resolver

from agents.mcp.models import McpServer
from agents.models import ModelEndpoint, Skill
from flownex.api import api
from flownex.web.live import sockets
from graphs.models import OutsideCall, SavedPlaybook, Standard
from tenants.models import ApiKey, Invitation, Member
from tests.support.projects import project_of

# The analyst owns the case's task and collection, and shares them with nobody.
PUBLIC = {"anonymous", "analyst", "colleague", "reviewer", "admin", "operator", "outsider"}
SIGNED_IN = PUBLIC - {"anonymous"}
MEMBERS = {"analyst", "colleague", "reviewer", "admin"}
REVIEWERS = {"reviewer", "admin"}
ADMINS = {"admin"}
OPERATOR = {"operator"}  # the instance's administrator, who is no member of this tenant
OWNER = {"analyst"}  # for everyone else, it is missing
OWNER_AND_ADMINS = {"analyst", "admin"}
OWNER_IF_REVIEWER = set()  # the analyst sees it and is refused, and for everyone else it is missing

# The first pattern that is found in "METHOD route" decides. The method of a socket is SOCKET.
RULES = [
    (r" (healthz|metrics|setup/.*|welcome/.*|join/.*|api/v1/|api/v1/openapi.json)$", PUBLIC),
    (r" account/(sign-in|inactive|language)/", PUBLIC),
    (r" (account/.*)?$", SIGNED_IN),
    (r" tenants/", OPERATOR),
    (r"/keys/<int:key_id>/", OWNER_AND_ADMINS),
    (r"tenant>/(agents|health|settings|members|permissions|audit)/", ADMINS),
    (r"tenant>/inbox/bulk/", REVIEWERS),
    (r"api/v1/(decisions|inbox/assignments)$", REVIEWERS | {"outsider"}),  # an admin, in their own tenant
    (r"api/v1/audit/tasks/", ADMINS),
    (r"api/v1/audit", ADMINS | {"outsider"}),
    (r"api/v1/playbooks/", ADMINS),  # and whoever saved it, which here is nobody
    (r"api/v1/.*/decision$", OWNER_IF_REVIEWER),
    (r"(task|node|claim|sentence|collection|project|document|version)_id>", OWNER),
    (r" t/<slug:tenant>/", MEMBERS),
    (r" api/v1/", SIGNED_IN),  # a key names no tenant, and works in its own
]

# What stands for each part of an address. It is called with the case's tenant in scope, and may make rows.
VALUES = {
    "agent_role": lambda case: "researcher",
    "call_id": lambda case: OutsideCall.objects.create(node=case.failed, state="asked", fence=1).pk,
    "attempt_id": lambda case: case.quote.claim.attempt_id,
    "claim_id": lambda case: case.quote.claim_id,
    "collection_id": lambda case: case.shelved.document.collection_id,
    "document_id": lambda case: case.shelved.document_id,
    "endpoint_id": lambda case: ModelEndpoint.objects.get_or_create(url=_own_address(), model="m")[0].pk,
    "invitation_id": lambda case: _invitation(case).pk,
    "key_id": lambda case: ApiKey.objects.create(member=_owner(case), digest="made-up").pk,
    "member_id": lambda case: _owner(case).pk,
    "node_id": lambda case: case.failed.pk,
    "number": lambda case: 1,
    "page": lambda case: 1,
    "playbook_id": lambda case: SavedPlaybook.objects.get_or_create(name="Ours", content={})[0].pk,
    "profile_id": lambda case: case.profile.pk,
    "project_id": lambda case: project_of(case).pk,
    "provider_id": lambda case: "acme",
    "server_id": lambda case: McpServer.objects.get_or_create(name="crm", url=_own_address())[0].pk,
    "skill_id": lambda case: Skill.objects.get_or_create(name="Ours")[0].pk,
    "standard_id": lambda case: Standard.objects.create(name="Rules", use="policy", file_name="a.md").pk,
    "sentence_id": lambda case: case.quote.claim.sentences.get().pk,
    "task_id": lambda case: case.task.pk,
    "tenant_id": lambda case: case.task.tenant_id,
    "token": lambda case: "made-up",
    "tool_name": lambda case: "search",
    "user_id": lambda case: case.task.creator_id,
    "version_id": lambda case: case.shelved.pk,
}

QUERY = "?path=nodes/costs/handoff.json"

# Valid bodies, so that only access decides the answer. A function gives a multipart form; the rest is JSON.
BODIES = [
    (r"POST .*/decisions$", {"decisions": [{"id": "0" * 32, "decision": "approve"}]}),
    (r"POST .*/assignments$", {"items": ["0" * 32], "to": None}),
    (r"POST .*/decision$", {"decision": "approve"}),
    (r"POST .*collection_id>/documents$", lambda: {"files": SimpleUploadedFile("a.md", b"Some notes.")}),
    (r"POST .*project_id>/files$", lambda: {"files": SimpleUploadedFile("a.md", b"Some notes.")}),
    (r"POST .*/reports$", {"base": 1, "sections": []}),
    (r"POST .*/refresh/schedule$", {"every_days": None}),
    (r"POST .*document_id>/versions$", lambda: {"file": SimpleUploadedFile("a.md", b"Some notes.")}),
    (r"POST .*/files/restore$", {"path": "nodes/costs/handoff.json"}),
    (r"PATCH .*/plan$", {"edits": [{"op": "add", "title": "Steel"}]}),
    (
        r"POST .*/(plan/\w+|follow-ups|feedback)$",
        {"request": "Add steel", "answers": [], "name": "New", "goal": "Why?", "comment": "Good."},
    ),
    (r"PUT ", {"audience": "private"}),
    (r"PATCH ", {"standing": "draft"}),
]


@cache
def _own_address():
    """For rows that name a service: a port that this process holds, and answers nothing on."""
    held = socket.socket()
    held.bind(("127.0.0.1", 0))
    atexit.register(held.close)
    return f"http://127.0.0.1:{held.getsockname()[1]}/v1"


def _owner(case):
    return Member.objects.get(user=case.task.creator_id)


def _invitation(case):
    return Invitation.objects.create(email="new@example.com", role="analyst", expires_at=case.task.created_at)


def look_up(table, method, route, default=None):
    return next((value for pattern, value in table if re.search(pattern, f"{method} {route}")), default)


def _routes(entries, prefix=""):
    for entry in entries:
        route = prefix + str(entry.pattern)
        yield from _routes(entry.url_patterns, route) if isinstance(entry, URLResolver) else [route]


def _api_methods(route):
    path = "/" + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", route)
    return [method.upper() for method in _OPERATIONS.get(path, ["get"])]


_ALL = list(dict.fromkeys(_routes(get_resolver().url_patterns)))
_OPERATIONS = api.get_openapi_schema()["paths"]
PAGES = [route for route in _ALL if not route.startswith("api/")]
API = [(method, route) for route in _ALL if route not in PAGES for method in _api_methods(route)]
SOCKETS = list(_routes(sockets.routes))
