import pytest

from agents.sandbox.bounds import Bounds
from agents.sandbox.grants import grant_of, save_grant, stored_grants
from audit import log
from graphs.models import TaskGraph
from knowledge.documents import create_collection
from tenants.members import add_member
from tests.flownex.web.visiting import HOSTILE, signed_in
from tests.support.tasks import finish, node, start

PAGE = "/t/acme/permissions/"
SEARCH = f"{PAGE}grants/researcher/search/"


@pytest.fixture
def admin(working):
    return add_member(tenant=working, email="admin@example.com", role="admin")


@pytest.fixture
def client(admin):
    return signed_in(admin)


def stored(role="researcher", tool="search"):
    allowed, bounds = grant_of(stored_grants(role), tool)
    return allowed, bounds.stated()


def test_a_grant_is_limited_removed_and_restored_and_each_change_is_an_event(client, working):
    typed = {
        "collections": "uploads",
        "max-top": "10",
        "calls-0": "1,000",
        "seconds-0": "60",
        "per-0": "task",
    }
    typed["choices-document"] = " a, b.md \r\n\r\n纪要.md"
    limits = {
        "collections": ["uploads"],
        "ranges": {"top": {"max": 10}},
        "choices": {"document": ["a, b.md", "纪要.md"]},
        "rates": [{"calls": 1000, "per": "task"}],
    }
    client.post(SEARCH, typed | {"allowed": "on"})
    assert stored() == (True, limits)
    grid = client.get(PAGE).text
    assert all(words in grid for words in ("top ≤ 10", "1000 per 60 s in each task", "A task’s own uploads"))

    form = client.get(SEARCH).context["form"]
    untouched = {field.name: field.value() for field in form if field.value() and field.name != "allowed"}
    client.post(SEARCH, untouched)
    assert stored() == (False, limits)
    client.post(SEARCH, {"reset": ""})
    assert stored() == (True, {})

    events = [e.content for e in log.read(tenant_id=working.pk, task_id=None) if e.type.startswith("grant_")]
    assert [event["type"] for event in events] == ["grant_saved", "grant_revoked", "grant_reset"]
    assert (events[0]["agent"], events[0]["data"]["bounds"]) == ("admin@example.com", limits)


@pytest.mark.parametrize(
    ("tool", "typed", "cause"),
    [
        ("search", {"min-top": "9", "max-top": "3"}, "ends before it starts"),
        ("search", {"max-top": "nan"}, "Enter a number"),
        ("search", {"calls-0": "0"}, "greater than or equal to 1"),
        ("write_file", {"folders": "own/../inputs"}, "not a plain relative path"),
        ("write_file", {"folders": "notes"}, "A folder starts with"),
    ],
)
def test_a_bad_limit_is_named_and_what_was_typed_is_kept(client, tool, typed, cause):
    page = client.post(f"{PAGE}grants/researcher/{tool}/", typed)
    assert (page.status_code, stored(tool=tool)) == (400, (True, {}))
    assert all(text in page.text for text in (cause, *typed.values()))


@pytest.mark.parametrize("path", ["reasoner/search", "researcher/shell", "nobody/search"])
def test_no_form_grants_a_role_more_than_its_ceiling(client, path):
    assert client.post(f"{PAGE}grants/{path}/", {"allowed": "on"}).status_code == 404


def test_collections_can_be_set_for_a_whole_role_and_its_other_limits_stay(client):
    client.post(f"{PAGE}grants/researcher/read_document/", {"max-count": "9"})
    client.post(SEARCH, {"allowed": "on", "collections": "uploads", "whole_role": "on"})
    uploads = {"collections": ["uploads"]}
    assert stored(tool="list_sources") == stored(tool="search_each") == (True, uploads)
    assert stored(tool="read_document") == (False, uploads | {"ranges": {"count": {"max": 9}}})
    assert stored(role="reviewer") == stored(tool="write_file") == (True, {})


def test_anothers_private_collection_stays_unnamed_and_stays_in_the_limit(client, admin, working):
    analyst = add_member(tenant=working, email="analyst@example.com", role="analyst")
    private = create_collection(name="Merger plans")
    private.in_library, private.owner = True, analyst
    private.save()
    bounds = Bounds(collections=(str(private.pk),))
    save_grant(role="researcher", tool="search", allowed=True, bounds=bounds, actor=admin.user)
    assert "Merger" not in client.get(PAGE).text + client.get(SEARCH).text
    client.post(SEARCH, {"allowed": "on", "collections": private.pk})
    assert stored() == (True, bounds.stated())


@pytest.mark.parametrize(
    ("role", "tool", "arguments", "refuser"),
    [
        ("researcher", "search", '{"query": "cranes", "top": 5}', None),
        ("researcher", "search", '{"query": "cranes", "top": 11}', "tenant"),
        ("researcher", "search", '{"top": 5}', "arguments"),
        ("researcher", "sql", "", "role"),
        ("researcher", "fetch", '{"url": "https://www.bank.test/a"}', None),
        ("researcher", "fetch", '{"url": "https://mybank.test/a"}', "tenant"),
        ("reviewer", "search", "", "tenant"),
        ("reasoner", "read_file", '{"paths": ["nodes/input/claims.json"]}', None),
        ("reasoner", "read_file", '{"paths": ["nodes/other/claims.json"]}', "arguments"),
    ],
)
def test_the_explainer_names_who_refuses(client, role, tool, arguments, refuser):
    client.post(SEARCH, {"allowed": "on", "max-top": "10"})
    client.post(f"{PAGE}grants/reviewer/search/", {})
    client.post(f"{PAGE}grants/researcher/fetch/", {"allowed": "on", "domains": "a.test，*.Bank.test"})
    page = client.get(f"{PAGE}explain/", {"role": role, "tool": tool, "arguments": arguments})
    refusers = [point.subject for point in page.context["explanation"].points if not point.passed]
    assert refusers == ([refuser] if refuser else [])
    assert ("would be refused" if refuser else "would be allowed") in page.text


@pytest.mark.parametrize("arguments", ["top=5", "[1]", '{"\\ud800": 1}', "[" * 3000])
def test_the_explainer_refuses_what_is_no_json_object(client, arguments):
    asked = {"role": "researcher", "tool": "search", "arguments": arguments}
    assert client.get(f"{PAGE}explain/", asked).status_code == 400


def test_a_denial_shows_with_its_details_only_to_those_who_may_open_its_task(client, model, working):
    client.post(SEARCH, {})
    model.script["researcher"] = lambda asked: {"calls": [{"tool": HOSTILE}][: not asked.brief["errors"][3:]]}
    task = finish(start())
    facts, why = node(task, "facts"), "It is not granted."
    page = client.get(f"{PAGE}?page=2").text + client.get(PAGE).text
    assert (f"search: {why}" in page, f"node={facts.pk}" in page, HOSTILE in page) == (True, True, False)
    assert why in client.get(f"/t/acme/tasks/{task.pk}/?tab=graph&node=facts").text
    asked = {"role": "researcher", "tool": "search", "node": facts.pk}
    assert "would be refused" in client.get(f"{PAGE}explain/", asked).text

    analyst = add_member(tenant=working, email="analyst@example.com", role="analyst")
    TaskGraph.objects.update(creator=analyst.user)
    task.help_requests.all().delete()
    page = client.get(PAGE).text
    assert ("Tool not granted" in page, why in page, str(task.pk) in page) == (True, False, False)
    assert client.get(f"{PAGE}explain/", asked).status_code == 404
