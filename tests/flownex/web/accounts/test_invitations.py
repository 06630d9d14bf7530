import pytest
from django.test import Client
from django.utils import timezone

from tenants.members import add_member, memberships
from tenants.models import Invitation, Tenant, User
from tenants.scope import across_tenants
from tests.conftest import PASSWORD
from tests.flownex.web.accounts.steps import NEW_PASSWORD, events, invite, shown, with_password
from tests.flownex.web.visiting import signed_in


def test_a_link_makes_one_member_in_its_role(administrator, tenant, client):
    link = invite(administrator, " New@Example.com", "reviewer")
    assert link.split("/")[-2] not in administrator.get("/t/acme/members/").text
    assert not User.objects.filter(email="new@example.com").exists()

    assert "too short" in client.post(link, {"password": "short"}).text
    assert client.post(link, {"password": PASSWORD}).url == "/t/acme/"
    assert client.get("/t/acme/").context["member"].role == "reviewer"
    assert Client().post(link, {"password": NEW_PASSWORD}).status_code == 404
    assert events(tenant.pk)[-2:] == [
        ("member_invited", "admin@example.com"),
        ("member_added", "new@example.com"),
    ]


def test_an_invitation_never_opens_an_account_that_is_in_use(administrator, outsider, client):
    link = invite(administrator, outsider.user.email)

    for visitor in (client, administrator):
        assert visitor.post(link, {"password": NEW_PASSWORD}).status_code == 200
    assert len(memberships(outsider.user)) == 1
    assert User.objects.get(pk=outsider.user_id).check_password(PASSWORD)

    assert signed_in(outsider).post(link).url == "/t/acme/"
    assert [member.role for member in memberships(outsider.user)] == ["admin", "analyst"]


@pytest.mark.parametrize("end", ["withdrawn", "replaced", "expired", "suspended", "demoted", "removed"])
def test_an_invitation_ends(administrator, admin, tenant, client, end):
    link, other = (
        invite(administrator, "new@example.com"),
        add_member(tenant=tenant, email="b@example.com", role="admin"),
    )
    rows = across_tenants(Invitation)
    assert client.get(link).status_code == 200
    {
        "withdrawn": lambda: administrator.post(f"/t/acme/members/invitations/{rows.get().pk}/withdraw/"),
        "replaced": lambda: invite(administrator, "new@example.com"),
        "expired": lambda: rows.update(expires_at=timezone.now()),
        "suspended": lambda: Tenant.objects.update(suspended_at=timezone.now()),
        "demoted": lambda: signed_in(other).post(f"/t/acme/members/{admin.pk}/", {"role": "analyst"}),
        "removed": lambda: signed_in(other).post(f"/t/acme/members/{admin.pk}/remove/"),
    }[end]()
    assert client.post(link, {"password": PASSWORD}).status_code == 404


def test_a_member_is_not_invited_again(administrator, owner):
    page = administrator.post("/t/acme/members/invite/", {"email": "OWNER@example.com", "role": "admin"})
    assert "is already a member" in page.text
    assert 'value="OWNER@example.com"' in page.text


def test_with_email_only_the_invited_person_sees_the_link(administrator, tenant, letters, client):
    Tenant.objects.update(name="北方银行\n\nBcc: x@example.com")
    form = {"email": "new@example.com", "role": "analyst"}
    page = administrator.post("/t/acme/members/invite/", form, follow=True)

    [letter] = letters
    assert (letter.to, letter.subject) == (["new@example.com"], "Join 北方银行 Bcc: x@example.com on FlowNex")
    assert letter.link not in page.text
    assert client.post(letter.link, {"password": PASSWORD}).url == "/t/acme/"

    page = administrator.post("/t/acme/members/invite/", form | {"email": "unknown@example.com"})
    assert "did not take the invitation" in page.text
    assert shown(page, "link").startswith("https://flownex.example.com/join/")


def test_a_password_is_reset_by_email_and_no_account_is_revealed(owner, letters, client):
    before = with_password(owner.user.email)
    asked = [
        client.post("/account/sign-in/reset/", {"email": f"{name}@example.com"}) for name in ("x", "Owner")
    ]

    assert {answer.url for answer in asked} == {"/account/sign-in/reset/sent/"}
    [letter] = letters
    assert letter.to == [owner.user.email]
    client.post(letter.link, {"password": NEW_PASSWORD})
    assert (client.get("/t/acme/").status_code, before.get("/t/acme/").status_code) == (200, 302)
    assert Client().get(letter.link).status_code == 404
    answers = [Client().post("/account/sign-in/reset/", {"email": owner.user.email}) for _ in range(5)]
    assert answers[-1].status_code == 429


def test_an_admin_resets_only_an_account_that_opens_nothing_else(
    administrator, admin, owner, outsider, client
):
    assert "Ask your admin for a link" in client.get("/account/sign-in/reset/").text
    reset = f"/t/acme/members/{owner.pk}/reset/"
    link = shown(administrator.post(reset), "link")
    assert client.get(link).status_code == 200
    assert client.get(link.replace(f"/{admin.pk}.", "/")).status_code == 404

    User.objects.filter(pk=owner.user_id).update(is_instance_admin=True)
    assert client.get(link).status_code == 404
    User.objects.update(is_instance_admin=False)
    add_member(tenant=outsider.tenant, email=owner.user.email, role="analyst")
    assert client.get(link).status_code == 404
    for form in ({}, {"two_factor": ""}):
        assert "only the operator can reset it" in administrator.post(reset, form, follow=True).text


def test_an_admins_link_ends_with_their_role(administrator, admin, owner, tenant, client):
    link = shown(administrator.post(f"/t/acme/members/{owner.pk}/reset/"), "link")
    add_member(tenant=tenant, email="next@example.com", role="admin")

    assert administrator.post(f"/t/acme/members/{admin.pk}/", {"role": "reviewer"}).url == "/t/acme/"
    assert client.get(link).status_code == 404
