"""A real server, spoken to as a proxy that ends TLS would speak to it."""

import re
import subprocess
import sys
from pathlib import Path

from tests.conftest import PASSWORD

FORWARDED = {"Host": "flownex.example", "X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.1"}
ROOT = Path(__file__).parents[3]


def production():
    """The settings of the manual's production set-up."""
    line = re.search(r"^(FLOWNEX_.*) flownex serve$", (ROOT / "docs/deployment.md").read_text(), re.M)[1]
    return dict(setting.split("=") for setting in line.replace("example.com", "example").split())


def test_djangos_deployment_check_is_clean_in_production(product):
    invocation = product.invocation(**production())
    invocation["args"] = [sys.executable, ROOT / "manage.py", "check", "--deploy"]

    done = subprocess.run(**invocation, capture_output=True, text=True)
    assert done.stdout == "System check identified no issues (0 silenced).\n", done.stderr


def test_forms_work_behind_a_proxy_and_cookies_stay_on_tls(product):
    server = product.serve(**production())
    link = re.search(r"https://flownex\.example(/setup/\S+)", server.output)[1]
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
    assert "max-age=31536000" in response.headers["Strict-Transport-Security"]
    assert server.request("GET", "/").headers["Location"].startswith("https://")
    assert server.request("POST", link, headers=FORWARDED).status_code == 403
    assert "/setup/…" in server.output
    assert server.output.count(link) == 1
    assert server.request("GET", "/", headers={"Host": "other.example"}).status_code == 400
