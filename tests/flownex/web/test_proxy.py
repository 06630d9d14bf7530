"""A real server, spoken to as a proxy that ends TLS would speak to it."""

import re

from tests.conftest import PASSWORD

FORWARDED = {"Host": "flownex.example", "X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.1"}


def test_forms_work_behind_a_proxy_and_cookies_stay_on_tls(product):
    server = product.serve(FLOWNEX_HOSTS="flownex.example", FLOWNEX_TLS_PROXIES="1")
    link = re.search(r"/setup/\S+", server.output)[0]
    token = server.request("GET", link, headers=FORWARDED).cookies["flownex_csrf"]
    browser = {
        "Origin": "https://flownex.example",
        "Cookie": f"flownex_csrf={token}",
        "X-CSRFToken": token,
    }
    form = {"email": "ada@example.com", "password": PASSWORD, "organisation": "Northbank"}
    response = server.request("POST", link, headers=FORWARDED | browser, data=form)

    assert response.status_code == 302
    assert {(cookie.name, cookie.secure) for cookie in response.cookies.jar} == {
        ("flownex_csrf", True),
        ("flownex_session", True),
    }
    assert server.request("GET", "/", headers={"Host": "other.example"}).status_code == 400
