"""A tenant's own models. Each is a loopback stand-in, which the operator has allowed."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from agents.endpoint_changes import save_endpoint
from agents.models import ModelEndpoint, Profile
from agents.profiles import ensure_profiles, terms_of
from agents.verifier import choose_judge
from audit import log
from graphs import control
from graphs.models import TaskGraph
from tenants.models import Secret
from tenants.refusal import Refusal
from tenants.scope import tenant_scope
from tests.flownex.web.visiting import signed_in
from tests.support.asking import error
from tests.support.model_server import ModelServer, Text
from tests.support.tasks import NOTES, events, finish, start

pytestmark = pytest.mark.usefixtures("working")

AGENTS, KEY = "/t/acme/agents/", "sk-tenants-own"


@pytest.fixture
def own(settings, monkeypatch):
    settings.FLOWNEX_PRIVATE_HOSTS, settings.OPENAI_API_KEY = ["127.0.0.1"], "sk-operators"
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "sk-operators")
    with ModelServer() as server:
        yield server


@pytest.fixture
def second(own):
    with ModelServer() as server:
        yield server


def typed(server, **fields):
    return {"url": server.url, "model": "house", "context_tokens": "16,000", "is_default": "on"} | fields


def connect(client, server, **fields):
    assert client.post(f"{AGENTS}models/new/", typed(server, **fields)).status_code == 302
    return ModelEndpoint.objects.latest("pk")


def press_test(client, endpoint):
    return client.post(f"{AGENTS}models/{endpoint.pk}/test/", follow=True).text


def keys_sent(server):
    return {request.headers["Authorization"] for request in server.requests}


def test_a_model_is_connected_as_people_paste_it_and_tested(administrator, own, working):
    endpoint = connect(administrator, own, url=f" {own.url}/chat/completions/ ", key=f"Bearer {KEY}\n")
    page = press_test(administrator, endpoint)

    assert "The model house answered." in page and "Works" in page
    assert (endpoint.url, endpoint.name, keys_sent(own)) == (own.url, "house", {f"Bearer {KEY}"})
    trail = [event.content for event in log.read(tenant_id=working.pk, task_id=None)][-2:]
    assert [event["type"] for event in trail] == ["endpoint_saved", "endpoint_tested"]
    assert trail[0]["data"]["context_tokens"] == 16_000
    form = administrator.get(f"{AGENTS}models/{endpoint.pk}/").text
    assert KEY not in f"{page}{form}{trail}{list(Secret.objects.values())}"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (error(401, KEY), "refused the key"),
        (error(404), "no such model"),
        (Text("Hi!"), "did not send the JSON"),
    ],
)
def test_a_failed_test_names_its_cause(administrator, own, reply, cause):
    own.script["*"] = lambda asked: reply
    page = press_test(administrator, connect(administrator, own, key=KEY))
    assert cause in page and "Failed" in page and KEY not in page


def test_nothing_of_the_operators_account_is_sent_to_a_tenants_address(administrator, own, model, settings):
    settings.FLOWNEX_JUDGE_MODEL = settings.FLOWNEX_ARBITER_MODEL = "operators-judge"
    own.script["judge"] = lambda asked: Text("No idea.") if len(own.asked("judge")) <= 3 else None
    connect(administrator, own)
    assert finish(start()).status == "completed"
    assert own.asked("judge") and not model.requests
    assert not any("operators" in f"{request.headers}{request.body['model']}" for request in own.requests)


def test_a_stored_key_is_not_sent_to_a_changed_address(administrator, own, second):
    endpoint = connect(administrator, own, key=KEY)
    edit = f"{AGENTS}models/{endpoint.pk}/"
    assert administrator.post(edit, typed(own, model="newer")).status_code == 302
    refused = administrator.post(edit, typed(second))
    assert refused.status_code == 400 and "Enter the key again" in refused.text and second.url in refused.text
    press_test(administrator, endpoint)
    assert (keys_sent(own), second.requests) == ({f"Bearer {KEY}"}, [])

    administrator.post(edit, typed(second, forget_key="on"))
    press_test(administrator, endpoint)
    assert (keys_sent(second), Secret.objects.count()) == ({"Bearer none"}, 0)


def test_a_private_address_is_refused_when_typed_and_again_when_called(administrator, own, settings):
    endpoint = connect(administrator, own)
    settings.FLOWNEX_PRIVATE_HOSTS = []
    refused = administrator.post(f"{AGENTS}models/new/", typed(own, name="again", key=KEY))
    assert refused.status_code == 400 and "private network" in refused.text and KEY not in refused.text
    assert "private network" in press_test(administrator, endpoint)
    task = finish(start())
    assert (task.status, own.requests) == ("paused", []) and "private network" in task.problem


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "already has that name"),
        ({"name": "None"}, "reserved"),
        ({"name": "b", "chunk_tokens": "20000"}, "larger than the context window"),
        ({"name": "b", "key": "密钥"}, "Copy it again"),
        ({"name": "b", "url": "http://127.0.0.1/v1?api-version=1"}, "Leave out the part"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(administrator, own, fields, cause):
    connect(administrator, own)
    refused = administrator.post(f"{AGENTS}models/new/", typed(own, **fields))
    assert refused.status_code == 400 and cause in refused.text
    assert ModelEndpoint.objects.get().is_default


def test_each_profile_can_have_its_own_model_on_an_instance_that_has_none(administrator, own, second):
    connect(administrator, own, key=KEY)
    writer = connect(
        administrator, second, model="writer", key="sk-second", is_default="", chunk_tokens="900"
    )
    ensure_profiles()
    for role, more in (("synthesizer", {"endpoint": writer.pk}), ("planner", {"model": "clever"})):
        fields = {"max_steps": 40, "max_rework": 1, "priority": 0, **more}
        administrator.post(f"{AGENTS}profiles/{Profile.objects.get(name=role).pk}/", fields)

    task = finish(start())

    assert (task.status, task.engine) == ("completed", "model")
    assert [request.body["model"] for request in own.asked("planner")] == ["clever"]
    assert {request.body["model"] for request in own.asked("researcher")} == {"house"}
    assert second.asked("synthesizer") and not own.asked("synthesizer") and not second.asked("researcher")
    assert (keys_sent(own), keys_sent(second)) == ({f"Bearer {KEY}"}, {"Bearer sk-second"})
    assert "synthesizer" in administrator.post(f"{AGENTS}models/{writer.pk}/remove/", follow=True).text
    assert ModelEndpoint.objects.count() == 2


def test_an_analyst_chooses_among_the_models_or_none(administrator, analyst, own, model, settings):
    settings.FLOWNEX_JUDGE_MODEL = "operators-judge"
    assert 'name="model"' in analyst.get("/t/acme/new/").text
    connect(administrator, own, is_default="")
    for choice, server in (("house", own), ("", model), ("none", None)):
        own.requests.clear()
        model.requests.clear()
        task = finish(start(model=choice))
        assert (task.status, task.engine) == ("completed", "model" if server else "extractive")
        assert [each for each in (own, model) if each.requests] == ([server] if server else [])
    assert choose_judge(terms_of(Profile.objects.first(), engine="extractive", choice="none"), None) is None
    with pytest.raises(Refusal, match="Choose from: house, server, none"):
        start(model="another")


def test_the_choice_on_the_new_task_page_reaches_the_task(administrator, analyst, own, second):
    assert 'name="model"' not in analyst.get("/t/acme/new/").text
    connect(administrator, own)
    connect(administrator, second, name="Spare", is_default="")
    notes = SimpleUploadedFile("notes.md", NOTES.encode())
    analyst.post("/t/acme/new/", {"goal": "Costs?", "source": notes, "model": "Spare"})
    assert finish(TaskGraph.objects.get()).status == "completed"
    assert second.requests and not own.requests


def test_spent_credit_pauses_the_task_until_the_key_is_changed(administrator, admin, own):
    endpoint = connect(administrator, own, key=KEY)
    own.script["*"] = lambda asked: error(402) if KEY in asked.headers["Authorization"] else None
    task = finish(start())
    assert (task.status, task.pause_reason, len(own.requests)) == ("paused", "model", 1)
    assert "credit is spent" in task.problem and not events(task, "remedy")

    save_endpoint(endpoint=endpoint, key="sk-topped-up", actor=admin.user)
    control.resume_task(task=task, actor=admin.user)
    assert finish(task).status == "completed"


def test_removing_an_endpoint_erases_its_key_and_another_tenant_never_sees_it(administrator, outsider, own):
    endpoint = connect(administrator, own, key=KEY)
    with tenant_scope(outsider.tenant_id):
        assert "house" not in signed_in(outsider).get("/t/other/agents/").text
        assert start().engine == "extractive"
    administrator.post(f"{AGENTS}models/{endpoint.pk}/remove/")
    assert not (ModelEndpoint.objects.exists() or Secret.objects.exists())
    assert start().engine == "extractive"


def test_a_task_that_loses_its_endpoint_never_spends_a_key_that_the_operator_did_not_offer(
    administrator, own, second, settings
):
    settings.OPENAI_BASE_URL = second.url
    endpoint, task = connect(administrator, own), start()
    Profile.objects.update(model="costly")
    administrator.post(f"{AGENTS}models/{endpoint.pk}/remove/")
    assert "none is set up" in finish(task).problem
    assert second.requests == []


@pytest.mark.parametrize("reply", [Text("x" * 6_000), error(500, "x" * 6_000)])
def test_a_reply_past_the_cap_is_named(administrator, own, monkeypatch, reply):
    monkeypatch.setattr("tenants.outbound.clients.MOST_BYTES", 5_000)
    own.script["test"] = lambda asked: reply
    assert "larger than the limit of 5,000 bytes" in press_test(administrator, connect(administrator, own))
