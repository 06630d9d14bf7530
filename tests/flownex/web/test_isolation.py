"""Every route in the URL configuration, by everyone who must get nothing from it."""

import re
from uuid import uuid4

import pytest
from asgiref.sync import async_to_sync
from django.test import Client
from django.urls import URLResolver, get_resolver

from flownex.web.sockets import routes
from tenants.members import add_member
from tenants.scope import tenant_scope
from tests.flownex.web.visiting import signed_in, socket
from tests.graphs.reports.stored import store_task

# These show nothing of a tenant, and test_accounts.py covers them. The API has keys, and tests of its own.
OPEN = ("healthz", "metrics", "setup/", "welcome/", "account/sign-in/", "account/inactive/", "api/v1/")
QUERY = "?path=nodes/costs/handoff.json"


def patterns(entries, prefix=""):
    for entry in entries:
        route = prefix + str(entry.pattern)
        yield from patterns(entry.url_patterns, route) if isinstance(entry, URLResolver) else [route]


PAGES = [route for route in patterns(get_resolver().url_patterns) if not route.startswith(OPEN)]
TENANT_PAGES = [route for route in PAGES if "tenant" in route]
ADMIN_PAGES = [route for route in TENANT_PAGES if re.search(r"tenant>/(agents|health|settings)/", route)]
SOCKETS = list(patterns(routes))
PRIVATE = re.compile("task_id|collection_id|document_id|version_id")


def address(route, case, **changes):
    values = {"tenant": "acme", "task_id": case.task.pk, "node_id": case.failed.pk, **changes}
    values.setdefault("profile_id", case.profile.pk)
    values["claim_id"] = case.quote.claim_id
    values |= {"version_id": case.shelved.pk, "document_id": case.shelved.document_id, "page": 1}
    values["collection_id"] = case.shelved.document.collection_id
    return "/" + re.sub(r"<\w+:(\w+)>", lambda name: str(values[name[1]]), route) + QUERY


def foreign_addresses(route, case):
    """The object under its own tenant's address, and under the outsider's."""
    return [address(route, case, tenant=code) for code in ("acme", "other")[: 1 + ("<uuid:" in route)]]


def first_message(client, path, **options):
    async def listen():
        async with socket(client, path, **options) as connection:
            return connection and await connection.receive_from(10)

    return async_to_sync(listen)()


@pytest.mark.parametrize("route", PAGES)
def test_an_anonymous_visitor_is_sent_to_sign_in(case, client, route):
    for response in (client.get(address(route, case)), client.post(address(route, case))):
        assert (response.status_code, response.content) == (302, b"")
        assert response.url.startswith("/account/sign-in/")


@pytest.mark.parametrize("route", TENANT_PAGES)
def test_another_tenants_member_gets_the_page_of_a_missing_object(
    case, analyst, administrator, outsider, route
):
    insider = administrator if route in ADMIN_PAGES else analyst
    method = "post" if insider.get(address(route, case)).status_code == 405 else "get"
    intruder = signed_in(outsider)
    missing = getattr(intruder, method)(address(route, case, tenant="nobody", task_id=uuid4()))

    for url in foreign_addresses(route, case):
        response = getattr(intruder, method)(url)
        assert (response.status_code, response.content) == (404, missing.content)
        assert intruder.post(url).status_code in (404, 405)
    assert getattr(insider, method)(address(route, case)).status_code in (200, 302)


@pytest.mark.parametrize("route", ADMIN_PAGES)
def test_only_an_admin_of_this_tenant_opens_an_admin_page(case, owner, teammate, outsider, route):
    add_member(tenant=owner.tenant, email=outsider.user.email, role="analyst")

    for member in (owner, teammate, outsider):
        visitor = signed_in(member)
        assert visitor.get(address(route, case)).status_code == 403
        assert visitor.post(address(route, case), {"max_tokens": "1"}).status_code in (403, 405)
        assert "/t/acme/agents/" not in visitor.get("/t/acme/").text


@pytest.mark.parametrize("route", [route for route in TENANT_PAGES if PRIVATE.search(route)])
def test_what_is_private_is_missing_for_every_other_role(case, owner, teammate, admin, route):
    colleague = add_member(tenant=owner.tenant, email="colleague@example.com", role="analyst")

    for member in (colleague, teammate, admin):
        visitor = signed_in(member)
        answers = {send(address(route, case)).status_code for send in (visitor.get, visitor.post)}
        assert answers - {405} == {404}


def test_no_list_or_search_shows_what_is_private(case, teammate, administrator):
    for visitor in (signed_in(teammate), administrator):
        for page in ("", "new/", "inbox/", "library/", "library/?q=alert"):
            assert "SECRET" not in visitor.get(f"/t/acme/{page}").text


def test_a_selection_cannot_reach_into_another_task(case, outsider):
    with tenant_scope(outsider.tenant_id):
        url = f"/t/other/tasks/{store_task().pk}/"
    intruder, checkpoint = signed_in(outsider), f"checkpoint={case.task.root_checkpoint_id}"

    for query in (f"?citation={case.quote.pk}", "?node=costs", f"{QUERY}&tab=files&{checkpoint}"):
        assert "SECRET" not in intruder.get(url + query).text
    assert intruder.get(f"{url}file{QUERY}&{checkpoint}").status_code == 404
    assert intruder.post(f"{url}nodes/{case.failed.pk}/skip/").status_code == 404


def test_one_person_keeps_two_tenants_apart(case, owner, analyst, outsider):
    add_member(tenant=outsider.tenant, email=owner.user.email, role="analyst")

    other = analyst.get("/t/other/").text
    assert 'href="/t/acme/"' in other
    assert "SECRET" not in other
    assert "SECRET" in analyst.get("/t/acme/").text
    assert analyst.get(f"/t/other/tasks/{case.task.pk}/").status_code == 404


def test_a_post_from_another_site_is_refused(case, owner):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner.user)

    response = client.post(case.url + "resume/")
    assert response.status_code == 403
    assert "The form has expired" in response.text


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("route", SOCKETS)
def test_only_a_member_on_our_own_page_opens_a_socket(case, analyst, teammate, outsider, client, route):
    assert "SECRET" in first_message(analyst, address(route, case))
    assert "SECRET" not in (first_message(signed_in(teammate), address(route, case)) or "")

    assert first_message(client, address(route, case)) is None
    for url in foreign_addresses(route, case):
        assert first_message(signed_in(outsider), url) is None
    for origin in ("https://example.com", "http://localhost:9000", "null", None):
        assert first_message(analyst, address(route, case), origin=origin) is None
    assert first_message(analyst, "/elsewhere/") is None
