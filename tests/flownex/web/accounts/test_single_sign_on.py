"""Against a real OpenID Connect provider on loopback."""

import html
import re
from types import SimpleNamespace

import httpx2
import pytest
from django.db import OperationalError
from django.test import Client

from flownex.web.live.passes import Pass, still_valid
from tenants.members import add_member
from tenants.models import Identity, Provider, User
from tenants.scope import across_tenants
from tests.conftest import PASSWORD
from tests.flownex.web.accounts.steps import NEW_PASSWORD, events, invite, turn_on_two_factor
from tests.flownex.web.visiting import signed_in
from tests.support.oidc_provider import CLIENT_ID, CLIENT_SECRET, oidc_provider

SET_UP = "/t/acme/members/single-sign-on/"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    back = "http://testserver/account/sign-in/sso/acme/"
    with oidc_provider(tmp_path_factory.mktemp("provider"), back) as issuer:
        form = {"issuer": issuer, "client_id": CLIENT_ID, "secret": CLIENT_SECRET}
        yield SimpleNamespace(form=form, host=issuer.split("/")[2])


@pytest.fixture
def provider(server, administrator, settings):
    settings.FLOWNEX_PRIVATE_HOSTS = [server.host]
    assert administrator.post(SET_UP, server.form).status_code == 302

    def callback(leaving, subject, **claims):
        """Be `subject` at the provider that this page leads to. Returns where it sends the browser."""
        address = html.unescape(re.search(r'class="button primary" href="([^"]+)"', leaving.text)[1])
        with httpx2.Client(trust_env=False, verify=False, timeout=60) as browser:
            form = browser.get(address).next_request.url
            signed = browser.post(form, data={"name": subject, **claims})
            return browser.send(signed.next_request).headers["Location"]

    return callback


def sign_on(provider, subject, **claims):
    client = Client()
    leaving = client.post("/account/sign-in/sso/", {"organisation": " ACME "})
    return client, client.get(provider(leaving, subject, **claims))


def connect(provider, client, subject):
    return client.get(provider(client.post("/t/acme/single-sign-on/"), subject))


def test_a_member_connects_and_then_signs_in(provider, analyst, owner):
    assert connect(provider, analyst, "u1").url == "/account/"
    client, arrival = sign_on(provider, "u1")

    assert arrival.url == "/t/acme/"
    assert client.get("/t/acme/").context["member"] == owner
    assert events(owner.tenant_id)[-1] == ("identity_connected", owner.user.email)


def test_an_invited_person_joins_by_the_link_or_by_a_verified_address(provider, administrator, client):
    link = invite(administrator, "one@example.com")
    assert client.get(provider(client.post(link, {"provider": ""}), "u1")).url == "/t/acme/"

    invite(administrator, "two@example.com", "reviewer")
    assert sign_on(provider, "u2", email="two@example.com", verified=False)[1].status_code == 400
    joined, _arrival = sign_on(provider, "u2", email="Two@example.com", verified=True)
    assert joined.get("/t/acme/").context["member"].role == "reviewer"
    assert not User.objects.get(email="two@example.com").has_usable_password()


def test_naming_an_address_opens_no_account(provider, administrator, owner, outsider):
    link = invite(administrator, outsider.user.email)

    for email in (owner.user.email, outsider.user.email, "stranger@example.com"):
        client, arrival = sign_on(provider, "u1", email=email, verified=True)
        assert "not connected to a member" in arrival.text
        assert client.get("/account/").status_code == 302
    assert "Refresh" not in Client().post(link, {"provider": ""})
    assert not across_tenants(Identity).exists()


def test_it_opens_one_tenant_and_changes_no_account(provider, owner, outsider):
    add_member(tenant=outsider.tenant, email=owner.user.email, role="admin")
    add_member(tenant=owner.tenant, email=owner.user.email, role="admin")
    User.objects.filter(pk=owner.user_id).update(is_instance_admin=True)
    whole = signed_in(owner)
    connect(provider, whole, "u1")
    whole.post("/tenants/new/", {"name": "Third", "code": "third", "email": "t@example.com"})
    third = whole.get("/tenants/").context["rows"][-1][0]
    client, _arrival = sign_on(provider, "u1")

    for page, refusal in (("/t/other/", 404), ("/t/other/keys/", 404), ("/tenants/", 403)):
        assert (whole.get(page).status_code, client.get(page).status_code) == (200, refusal)
    assert "/t/other/" not in client.get("/t/acme/").text
    assert not client.get("/t/acme/health/").context["operator"]
    change = {"oldpassword": PASSWORD, "password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
    for page in ("/account/password/", "/account/two-factor/on/", "/t/acme/single-sign-on/"):
        assert client.post(page, change).url == "/account/"
    boss = signed_in(add_member(tenant=third, email="t@example.com", role="admin"))
    assert "Sign out" in client.post(invite(boss, owner.user.email, tenant="third")).text
    assert whole.get("/t/third/").status_code == 404


def test_the_second_factor_is_still_asked_for_and_widens_nothing(provider, analyst, owner, outsider):
    add_member(tenant=outsider.tenant, email=owner.user.email, role="analyst")
    _key, codes = turn_on_two_factor(analyst)
    connect(provider, analyst, "u1")
    client, arrival = sign_on(provider, "u1")

    assert client.get("/t/acme/").status_code == 302
    client.post(arrival.url, {"code": codes[0]})
    assert (client.get("/t/acme/").status_code, client.get("/t/other/").status_code) == (200, 404)


def test_a_sign_in_that_fails_halfway_opens_nothing(provider, analyst, owner, outsider, monkeypatch):
    def locked(*arguments, **options):
        raise OperationalError("database is locked")

    add_member(tenant=outsider.tenant, email=owner.user.email, role="analyst")
    connect(provider, analyst, "u1")
    monkeypatch.setattr(User, "save", locked)  # of the time of the last sign-in
    client, arrival = sign_on(provider, "u1")

    assert (arrival.status_code, client.get("/t/other/").status_code) == (400, 302)


def test_turning_it_off_ends_its_sessions_and_sockets(provider, administrator, analyst, owner):
    connect(provider, analyst, "u1")
    client, _arrival = sign_on(provider, "u1")
    identity = across_tenants(Identity).get().pk
    passes = {Pass(client.session.session_key, owner.pk, owner.role, owner.user.password, identity)}
    assert still_valid(passes)

    administrator.post(SET_UP, {"remove": ""})
    assert (client.get("/t/acme/").status_code, still_valid(passes)) == (404, set())
    assert "has no single sign-on" in Client().post("/account/sign-in/sso/", {"organisation": "acme"}).text


def test_an_answer_works_once_and_only_in_the_browser_that_asked(provider, analyst, teammate, client):
    connect(provider, analyst, "u1")
    assert "connected to another member" in connect(provider, signed_in(teammate), "u1").text
    back = provider(client.post("/account/sign-in/sso/", {"organisation": "acme"}), "u1")

    assert [visitor.get(back).status_code for visitor in (Client(), client, client)] == [400, 302, 400]


def test_a_wrong_secret_or_a_withdrawn_host_is_named(provider, server, administrator, analyst, settings):
    administrator.post(SET_UP, server.form | {"secret": "wrong"})
    assert "check its client secret" in connect(provider, analyst, "u1").text

    settings.FLOWNEX_PRIVATE_HOSTS = []
    assert "private network" in administrator.post(SET_UP, server.form).text
    assert "must start with https" in analyst.post("/t/acme/single-sign-on/").text
    across_tenants(Provider).update(issuer=f"https://{server.host}")
    assert "private network" in analyst.post("/t/acme/single-sign-on/").text


def test_another_issuer_gets_neither_the_secret_nor_the_members(
    provider, server, administrator, analyst, settings
):
    connect(provider, analyst, "u1")
    discovery = server.form["issuer"].rstrip("/") + "/.well-known/openid-configuration"
    assert administrator.post(SET_UP, server.form | {"issuer": discovery, "secret": ""}).status_code == 302
    assert across_tenants(Identity).exists()
    assert "does not describe" in administrator.post(SET_UP, server.form | {"issuer": discovery + "x"}).text

    settings.FLOWNEX_PRIVATE_HOSTS = ["localhost"]  # under that name, the provider is another issuer
    form = server.form | {"issuer": server.form["issuer"].replace("127.0.0.1", "localhost")}
    assert "Enter the client secret" in administrator.post(SET_UP, form | {"secret": ""}).text
    administrator.post(SET_UP, form)
    assert not across_tenants(Identity).exists()
