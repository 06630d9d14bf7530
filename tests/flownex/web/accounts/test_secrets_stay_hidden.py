"""Plant secrets, use them, and look for them everywhere."""

import logging

from django.apps import apps

from agents.models import ModelEndpoint
from agents.web.options import secret_name
from graphs.exports.feishu import app as feishu
from graphs.models import TaskGraph
from tenants.keys import create_api_key, digest
from tenants.models import Secret, User
from tenants.providers import save_provider
from tenants.scope import across_tenants
from tenants.secrets import store_secret
from tests.flownex.web import route_table as table
from tests.flownex.web.accounts.steps import invite, turn_on_two_factor
from tests.flownex.web.accounts.test_tenants import exported
from tests.flownex.web.visiting import signed_in
from tests.support import tasks
from tests.support.model_server import ModelServer, Raw

MODEL_KEY = "sk-planted-model-key-0123456789"


def test_no_secret_is_in_a_page_log_event_prompt_export_or_table(working, owner, settings, caplog):
    caplog.set_level(logging.INFO)
    settings.FLOWNEX_PRIVATE_HOSTS = ["127.0.0.1"]
    User.objects.update(is_instance_admin=True)
    owner.role = "admin"
    owner.save()
    admin, api_key = signed_in(owner), create_api_key(member=owner)
    app_key, recovery_codes = turn_on_two_factor(admin)
    save_provider(issuer="https://issuer.example", client_id="id", secret="planted-client", actor=owner.user)
    store_secret(secret_name("tavily"), "planted-search-key")
    store_secret(feishu.SECRET, "planted-app-secret")
    token = invite(admin, "new@example.com").split("/")[-2]
    planted = [MODEL_KEY, "planted-", app_key, *recovery_codes, api_key, token]

    with ModelServer() as model:
        form = {"url": model.url, "model": "scripted", "key": MODEL_KEY, "context_tokens": 32_000}
        pages = [admin.post("/t/acme/agents/models/new/", form | {"model": ""})]  # refused, and shown again
        admin.post("/t/acme/agents/models/new/", form | {"is_default": "on"})
        assert tasks.finish(tasks.start()).status == "completed"
        assert model.requests[0].headers["Authorization"] == f"Bearer {MODEL_KEY}"
        # Providers repeat a key when they refuse it.
        model.script["*"] = lambda asked: Raw(401, {"error": {"message": f"Incorrect key: {MODEL_KEY}"}})
        assert tasks.finish(tasks.start()).status == "paused"
        endpoint = f"/t/acme/agents/models/{ModelEndpoint.objects.get().pk}/"
        pages += [admin.post(f"{endpoint}test/", follow=True), admin.get(endpoint)]

    plain = [route.replace("<slug:tenant>", "acme") for route in table.PAGES]
    pages += [admin.get(f"/{route}") for route in plain if "<" not in route]
    for task in TaskGraph.objects.all():
        pages += [admin.get(f"/t/acme/tasks/{task.pk}/?tab={tab}") for tab in ("graph", "events")]
    archive = exported(admin, working)
    places = {
        "pages": [page.getvalue() for page in pages],
        "log": caplog.text,
        "prompts": [asked.body for asked in model.requests],
        "export": [archive.read(name) for name in archive.namelist()],
        "tables": [list(across_tenants(model).values_list()) for model in apps.get_models()],
    }

    for name, place in places.items():
        assert [secret for secret in planted if secret in str(place)] == [], name
    hidden = [
        *Secret.objects.values_list("sealed", flat=True),
        digest(api_key),
        digest(token),
        owner.user.password,
    ]
    assert [value for value in hidden if value in str(places["export"])] == []
    assert all(value in str(places["tables"]) for value in hidden)
