import pytest
from django.test import Client

from flownex.web.accounts.setup import password_link
from tenants.models import User
from tests.flownex.web.accounts.steps import (
    NEW_PASSWORD,
    app_code,
    events,
    turn_on_two_factor,
    with_password,
)

CODE = "/account/sign-in/code/"


@pytest.fixture
def factor(analyst):
    return turn_on_two_factor(analyst)


def is_in(client):
    return client.get("/t/acme/").status_code == 200


def test_a_password_is_not_enough_and_each_code_works_once(owner, analyst, factor):
    key, recovery = factor
    assert recovery[0] not in analyst.get("/account/two-factor/codes/").text

    for code in (app_code(key, ahead=1), recovery[0]):
        for works in (True, False):
            client = with_password(owner.user.email)
            assert not is_in(client)
            client.post(CODE, {"code": code})
            assert is_in(client) == works


def test_guessing_a_code_is_stopped(owner, factor):
    client = with_password(owner.user.email)
    for guess in range(6):
        client.post(CODE, {"code": f"wrong{guess}"})

    assert "Too many failed" in client.post(CODE, {"code": factor[1][0]}).text
    assert not is_in(client)


def test_a_password_link_does_not_pass_the_second_factor(owner, factor, client):
    link = password_link(User.objects.get(pk=owner.user_id), "")

    assert client.post(link, {"password": NEW_PASSWORD}).url == CODE
    assert not is_in(client)


def test_a_factor_whose_key_is_lost_lets_nobody_in(owner, factor, settings):
    settings.SECRET_KEY = "another"
    client = with_password(owner.user.email)

    for key in ("", factor[0]):
        client.post(CODE, {"code": app_code(key, ahead=1)})
    assert not is_in(client)


def test_changing_it_asks_for_the_password_and_is_recorded(transactional_db, owner, analyst, administrator):
    assert analyst.get("/account/two-factor/on/").url.startswith("/account/confirm/")
    turn_on_two_factor(analyst)
    analyst.post("/account/two-factor/off/")
    turn_on_two_factor(analyst)
    administrator.post(f"/t/acme/members/{owner.pk}/reset/", {"two_factor": ""})

    own = [("two_factor_on", owner.user.email), ("two_factor_off", owner.user.email)]
    assert events(owner.tenant_id)[-4:] == [*own, own[0], ("two_factor_off", "admin@example.com")]
    assert is_in(with_password(owner.user.email))
    assert not is_in(Client())
