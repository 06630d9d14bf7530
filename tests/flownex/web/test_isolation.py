"""Every page, API route and socket, tried by every kind of visitor. `route_table.py` says who gets in."""

import re
from contextlib import contextmanager
from copy import deepcopy
from uuid import uuid4

import pytest
from asgiref.sync import async_to_sync
from django.db import transaction
from django.test import Client

from audit.models import Event
from tenants.keys import create_api_key
from tenants.members import add_member
from tenants.models import User
from tenants.scope import tenant_scope
from tests.flownex.web import route_table as table
from tests.flownex.web.route_table import QUERY
from tests.flownex.web.visiting import signed_in, socket
from tests.graphs.reports.stored import store_task

PART = re.compile(r"<(?:(\w+):)?(\w+)>")
ADMITTED = (200, 201, 202, 204, 302, 400, 409, 422)  # an empty form may be refused, but by its own view
ERASE_TASK = "DELETE", "api/v1/audit/tasks/<uuidstr:task_id>"  # only an admin's id is even looked up


@pytest.fixture
def cast(owner, teammate, admin, outsider):
    """Being an admin elsewhere must count for nothing here, so the colleague is one."""
    colleague = add_member(tenant=owner.tenant, email="colleague@example.com", role="analyst")
    add_member(tenant=outsider.tenant, email=colleague.user.email, role="admin")
    operator = add_member(tenant=outsider.tenant, email="operator@example.com", role="analyst")
    User.objects.filter(pk=operator.user_id).update(is_instance_admin=True)
    members = {"analyst": owner, "colleague": colleague, "reviewer": teammate, "admin": admin}
    return members | {"operator": operator, "outsider": outsider}


class Addresses:
    """A route filled in with the case's objects, and with ids that name nothing."""

    def __init__(self, route, case):
        self.route, self.parts = route, {name: kind for kind, name in PART.findall(route)}
        unknown = self.parts.keys() - table.VALUES.keys() - {"tenant"}
        assert not unknown, f"Add {unknown} to VALUES in route_table.py."
        with tenant_scope(case.task.tenant_id):
            self.values = {name: table.VALUES[name](case) for name in self.parts if name != "tenant"}
        self.ids = {name: self.values[name] for name in self.parts if name.endswith("_id")}

    def real(self, tenant="acme", **changes):
        values = {"tenant": tenant, **self.values, **changes}
        return "/" + PART.sub(lambda part: str(values[part[2]]), self.route) + QUERY

    def missing(self, tenant="nobody"):
        return self.real(
            tenant, **{name: 10**9 if self.parts[name] == "int" else uuid4() for name in self.ids}
        )

    def foreign(self):
        """The object under its own tenant's address, and under the outsider's."""
        return [self.real(), self.real("other")] if self.ids and "tenant" in self.parts else [self.real()]


def allowed_for(method, route):
    allowed = table.look_up(table.RULES, method, route)
    assert allowed is not None, f"Add {route} to RULES in route_table.py."
    return allowed


def refusal_for(name, allowed, route):
    """404 where the visitor must not learn that the thing exists, and 403 where their role falls short."""
    if allowed is table.OPERATOR:
        return 403
    if name not in table.MEMBERS:
        return 404 if PART.search(route) else 403
    private = any(allowed is kind for kind in (table.OWNER, table.OWNER_AND_ADMINS, table.OWNER_IF_REVIEWER))
    return 404 if private and name != "analyst" else 403


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def send(client, method, url, body=None, **headers):
    """The answer, with whatever the request changed undone. A refused request must have recorded nothing."""
    options = {"data": body(), "headers": headers} if callable(body) else {"headers": headers}
    if isinstance(body, dict | list):
        options |= {"data": body, "content_type": "application/json"}
    with undone():
        events = Event.objects.count()
        response = getattr(client, method.lower())(url, **options)
        assert response.status_code not in (401, 403, 404) or Event.objects.count() == events
    return response


def to_sign_in(response):
    return response.status_code == 302 and response.url.startswith("/account/sign-in/")


def tells_secrets(response):
    return b"SECRET" in response.getvalue()


def first_message(client, path, **options):
    async def listen():
        async with socket(client, path, **options) as connection:
            return connection and await connection.receive_from(10)

    return async_to_sync(listen)()


def test_a_page_admits_only_those_in_the_table(case, cast, subtests):
    visitors = {"anonymous": Client(), **{name: signed_in(member) for name, member in cast.items()}}
    cookies = {visitor: visitor.cookies for visitor in visitors.values()}
    missing = send(signed_in(cast["outsider"]), "GET", "/t/nobody/").content

    for route in table.PAGES:
        for visitor in visitors.values():
            visitor.cookies = deepcopy(cookies[visitor])  # the last route may have signed them out
        with subtests.test(route), undone():
            try_page(route, Addresses(route, case), visitors, missing)


def try_page(route, at, visitors, missing):
    for name, visitor in visitors.items():
        admitted = False
        for method in ("GET", "POST"):
            allowed, who = allowed_for(method, route), f"{method} as {name}"
            if allowed is table.PUBLIC:
                answer = send(visitor, method, at.real())
                assert answer.status_code < 500 and not tells_secrets(answer), who
            elif name == "anonymous":
                answer = send(visitor, method, at.real())
                assert to_sign_in(answer) and answer.content == b"", who
            elif name not in allowed:
                for url in at.foreign() if name == "outsider" else [at.real()]:
                    answer = send(visitor, method, url)
                    assert answer.status_code in (refusal_for(name, allowed, route), 405), who
                    assert answer.status_code != 404 or answer.content == missing, who
                    assert not tells_secrets(answer), who
            elif not admitted:
                answer = send(visitor, method, at.real())
                admitted = answer.status_code in ADMITTED and not to_sign_in(answer)
                assert admitted or (method, answer.status_code) == ("GET", 405), who
                assert name == "analyst" or not tells_secrets(answer), who


def test_an_api_route_admits_only_those_in_the_table(case, cast, client, subtests):
    keys = {name: create_api_key(member=member) for name, member in cast.items()}
    browser = signed_in(cast["admin"])

    for method, route in table.API:
        with subtests.test(f"{method} {route}"), undone():
            try_route(method, route, Addresses(route, case), keys, client, browser)


def try_route(method, route, at, keys, client, browser):
    allowed = allowed_for(method, route)
    body = table.look_up(table.BODIES, method, route, None if method == "GET" else {})
    if allowed is table.PUBLIC:
        assert not tells_secrets(send(client, method, at.real()))
        return
    for stranger, headers in ((client, {"Authorization": "Bearer fnx_wrong"}), (browser, {})):
        assert send(stranger, method, at.real(), body, **headers).status_code == 401
    assert send(client, method, at.real(), body).status_code == 401

    for name, secret in keys.items():
        key = {"Authorization": f"Bearer {secret}"}
        if name in allowed:
            answer = send(client, method, at.real(), body, **key)
            assert answer.status_code in ADMITTED, name
            assert name == "analyst" or not tells_secrets(answer), name
            continue
        for accept in ("application/json", "text/event-stream"):
            answer = send(client, method, at.real(), body, Accept=accept, **key)
            role_first = name == "operator" and (method, route) == ERASE_TASK
            assert answer.status_code == (403 if role_first else refusal_for(name, allowed, route)), name
            if answer.status_code == 404 or role_first:
                assert answer.text == send(client, method, at.missing(), body, **key).text, name


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("route", table.SOCKETS)
def test_a_socket_admits_only_those_in_the_table_and_only_from_our_own_pages(case, cast, client, route):
    at, allowed = Addresses(route, case), allowed_for("SOCKET", route)

    assert first_message(client, at.real()) is None
    for name, member in cast.items():
        for url in at.foreign() if name == "outsider" else [at.real()]:
            message = first_message(signed_in(member), url)
            assert (message is not None) == (name in allowed), name
            assert name == "analyst" or "SECRET" not in (message or ""), name
    insider = signed_in(cast[min(allowed)])
    for origin in ("https://example.com", "http://localhost:9000", "null", None):
        assert first_message(insider, at.real(), origin=origin) is None
    assert first_message(insider, "/elsewhere/") is None


def test_only_admins_are_shown_the_way_to_the_console(analyst, teammate, administrator):
    shown = [
        "/t/acme/agents/" in one.get("/t/acme/").text for one in (analyst, signed_in(teammate), administrator)
    ]
    assert shown == [False, False, True]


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
