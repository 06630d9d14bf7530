import pytest
from django.test import Client

from flownex.web.accounts.setup import create_first_admin, first_admin_link, password_link
from tenants.members import add_member, ensure_tenant, memberships
from tenants.models import User
from tenants.refusal import Refusal
from tests.conftest import PASSWORD

pytestmark = pytest.mark.django_db

ADMIN = {"email": "Ada@Example.com", "password": PASSWORD, "organisation": "Northbank"}


def test_the_first_link_makes_one_admin_of_the_local_tenant(client):
    local, link = ensure_tenant(code="local"), first_admin_link("http://testserver/")

    assert "Northbank" in client.post(link, ADMIN, follow=True).text
    [member] = memberships(User.objects.get(email="ada@example.com", is_instance_admin=True))
    assert (member.tenant, member.role) == (local, "admin")

    assert first_admin_link("http://testserver") is None
    assert Client().post(link, ADMIN | {"email": "eve@example.com"}).status_code == 404
    with pytest.raises(Refusal, match="already has an admin"):
        create_first_admin(**ADMIN | {"email": "eve@example.com"})


def test_an_altered_link_or_a_weak_password_makes_no_admin(client):
    link = first_admin_link("")

    assert client.post(link.replace("first:", "first:x"), ADMIN).status_code == 404
    page = client.post(link, ADMIN | {"password": "short"}).text
    assert "too short" in page
    assert 'value="Northbank"' in page
    assert not User.objects.exists()


def test_a_password_link_works_once(client, tenant):
    link = password_link(add_member(tenant=tenant, email="new@example.com", role="analyst").user, "")

    assert client.post(link, {"password": PASSWORD}, follow=True).redirect_chain[-1][0] == "/t/acme/"
    assert Client().post(link, {"password": "another long phrase"}).status_code == 404
    assert User.objects.get().check_password(PASSWORD)


def test_a_member_signs_in_changes_the_password_and_signs_out(client, owner):
    assert client.post("/account/sign-in/", {"login": "OWNER@example.com", "password": PASSWORD}).url == "/"

    change = {"oldpassword": PASSWORD, "password1": "another long phrase", "password2": "another long phrase"}
    assert "Password successfully changed" in client.post("/account/password/", change, follow=True).text
    client.post("/account/sign-out/")
    assert client.get("/t/acme/").status_code == 302


def test_guessing_a_password_is_stopped(client, owner):
    for _guess in range(5):
        client.post("/account/sign-in/", {"login": owner.user.email, "password": "wrong"})

    page = client.post("/account/sign-in/", {"login": owner.user.email, "password": PASSWORD})
    assert "Too many failed login attempts" in page.text


def test_a_switched_off_account_is_told_so(client, owner):
    User.objects.update(is_active=False)

    page = client.post("/account/sign-in/", {"login": owner.user.email, "password": PASSWORD}, follow=True)
    assert "This account is switched off" in page.text


def test_health_needs_no_sign_in(client):
    assert client.get("/healthz").text == "ok\n"
